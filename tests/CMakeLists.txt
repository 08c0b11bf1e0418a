gantry_dependency(doctest doctest/doctest.h)

add_library(gantry_test_main STATIC main.cpp)
target_link_libraries(gantry_test_main PUBLIC deps::doctest)
target_include_directories(gantry_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(gantry_test_main PUBLIC
    DOCTEST_CONFIG_SUPER_FAST_ASSERTS
    GANTRY_PLUGIN_DIR="${PROJECT_BINARY_DIR}/lib/gantry")

option(GANTRY_FUZZ "Build the fuzz targets; see scripts/fuzz" OFF)
if(GANTRY_FUZZ)
    add_subdirectory(fuzz)
endif()

# gantry_test_suite(NAME SOURCES ... USES ...) makes the doctest program test_NAME.
function(gantry_test_suite name)
    cmake_parse_arguments(SUITE "" "" "SOURCES;USES" ${ARGN})
    add_executable(test_${name} ${SUITE_SOURCES})
    target_link_libraries(test_${name} PRIVATE gantry_test_main ${SUITE_USES})
    # Optimising the tests themselves would only slow the build.
    target_compile_options(test_${name} PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
    set_target_properties(test_${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()
add_subdirectory(syntax)
add_subdirectory(conformance)
add_subdirectory(devices)
add_subdirectory(embedding)
add_subdirectory(plugins)
add_subdirectory(generator)
add_subdirectory(cpu)
