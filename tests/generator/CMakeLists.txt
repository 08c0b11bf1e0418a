add_subdirectory(${PROJECT_SOURCE_DIR}/plugins/common common EXCLUDE_FROM_ALL)

gantry_test_suite(generator
    SOURCES random_kernels.cpp test_random.cpp test_schedules.cpp
    USES gantry::generator gantry_test_plugin)

# PoCL 3.1's compiler, LLVM 15, crashes on some of the schedules for GPUs if it targets AVX-512.
set_tests_properties(generator PROPERTIES
    ENVIRONMENT "POCL_LLVM_CPU_NAME=haswell;POCL_KERNELLIB_NAME=avx2")
