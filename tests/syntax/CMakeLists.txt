gantry_test_suite(syntax SOURCES parser_test.cpp USES gantry_syntax)
