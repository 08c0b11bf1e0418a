gantry_test_suite(devices SOURCES kernel_cache_test.cpp loader_test.cpp USES gantry_devices)
