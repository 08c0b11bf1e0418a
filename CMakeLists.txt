cmake_minimum_required(VERSION 3.22)
project(gantry VERSION 0.1.0 LANGUAGES C CXX)

option(GANTRY_BUILD_TESTS "Build the test suites" ${PROJECT_IS_TOP_LEVEL})

include(cmake/CompilerSettings.cmake)
include(cmake/Dependencies.cmake)

# The build tree is laid out as an installation is, so that plugins are found the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_subdirectory(plugin-api)
add_subdirectory(host)
add_subdirectory(plugins)
include(cmake/Install.cmake)

if(NOT PROJECT_IS_TOP_LEVEL)
    # A project that links the library needs the plugins too.
    add_dependencies(gantry gantry_plugins)
endif()

if(GANTRY_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
