gantry_test_suite(abi SOURCES test_layout.cpp USES gantry::plugin-api)
