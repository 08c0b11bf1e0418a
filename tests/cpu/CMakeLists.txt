gantry_test_suite(cpu SOURCES random_kernels.cpp test_engine.cpp USES gantry_test_plugin)

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
elseif(CMAKE_CXX_FLAGS MATCHES "sanitize=.*address")
    message(STATUS "Skipping the tests under QEMU and ThreadSanitizer, which cannot run with ASan")
    return()
endif()

# The same binary on processors without AVX, and with AVX2 but nothing later.
find_program(GANTRY_QEMU qemu-x86_64)
foreach(model core2duo Haswell-noTSX)
    add_test(NAME cpu_on_${model}
        COMMAND qemu-x86_64 -cpu ${model} $<TARGET_FILE:test_cpu> --test-suite=portable)
    if(NOT GANTRY_QEMU)
        message(STATUS "Skipping the test on a ${model}: qemu-x86_64 was not found")
        set_tests_properties(cpu_on_${model} PROPERTIES DISABLED ON)
    endif()
endforeach()

# The plugin's system code, under ThreadSanitizer.
set(system ${PROJECT_SOURCE_DIR}/plugins/cpu/system)
add_executable(test_cpu_system test_system.cpp ${system}/linux.cpp ${system}/thread_pool.cpp)
target_include_directories(test_cpu_system PRIVATE ${PROJECT_SOURCE_DIR}/plugins/cpu)
target_link_libraries(test_cpu_system PRIVATE gantry_test_main)
target_compile_options(test_cpu_system PRIVATE -O0 -fsanitize=thread)
target_link_options(test_cpu_system PRIVATE -fsanitize=thread)
set_target_properties(test_cpu_system PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME cpu_system COMMAND test_cpu_system)
