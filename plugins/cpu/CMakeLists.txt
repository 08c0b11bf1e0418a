cmake_minimum_required(VERSION 3.22)
project(gantry_cpu LANGUAGES CXX)

include(../../cmake/CompilerSettings.cmake)
add_subdirectory(../../plugin-api plugin-api)
find_package(Threads REQUIRED)

# A folder uses only those above it.
gantry_add_plugin(cpu
    system/$<IF:$<BOOL:${WIN32}>,windows,linux>.cpp
    system/processor.cpp
    system/thread_pool.cpp
    core/kernel.cpp
    interpreter/interpreter.cpp
    interpreter/operations.cpp
    interpreter/tile.cpp
    plugin.cpp)
target_include_directories(gantry_cpu PRIVATE .)
target_link_libraries(gantry_cpu PRIVATE Threads::Threads)
