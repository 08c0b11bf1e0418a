cmake_minimum_required(VERSION 3.22)
project(gantry_opencl LANGUAGES CXX)

include(../../cmake/CompilerSettings.cmake)
find_package(OpenCL REQUIRED)
add_subdirectory(../../plugin-api plugin-api)
add_subdirectory(../common/backend backend)

gantry_add_plugin(opencl api.cpp compiler.cpp describe.cpp device.cpp drivers.cpp entry.cpp
    $<IF:$<BOOL:${WIN32}>,platforms_windows.cpp,platforms_posix.cpp>)
target_link_libraries(gantry_opencl PRIVATE gantry::backend OpenCL::OpenCL)
