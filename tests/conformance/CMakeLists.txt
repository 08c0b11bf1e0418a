# Opens a plugin file directly, for the suites that test plugins below the host.
add_library(gantry_test_plugin STATIC open_plugin.cpp)
target_link_libraries(gantry_test_plugin PUBLIC gantry_conformance gantry_test_main gantry_devices)

gantry_test_suite(conformance SOURCES test_kernels.cpp USES gantry_test_plugin)
