add_subdirectory(${PROJECT_SOURCE_DIR}/plugins/common common EXCLUDE_FROM_ALL)

gantry_test_suite(generator
    SOURCES random_kernels.cpp test_random.cpp test_schedules.cpp
    USES gantry::generator gantry_test_plugin)
