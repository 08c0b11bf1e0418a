cmake_minimum_required(VERSION 3.22)
project(gantry_cuda LANGUAGES CXX)

option(GANTRY_CUDA_NVCC "Build with nvcc; without it, long rows sort by merging instead of CUB" ON)
option(GANTRY_CUDA_STATIC_RUNTIME "Link cudart statically" OFF)

include(../../cmake/CompilerSettings.cmake)
add_subdirectory(../../plugin-api plugin-api)
add_subdirectory(../common/backend backend)

if(GANTRY_CUDA_NVCC)
    # Only CUB's sort is compiled ahead, and each architecture costs as much again. Newer GPUs
    # compile the PTX; older ones use the merge sort.
    set(CMAKE_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "What CUB's sort is compiled for")
    set(CMAKE_CUDA_RUNTIME_LIBRARY None)
    enable_language(CUDA)
    set(CMAKE_CUDA_STANDARD 20)
    set(CMAKE_CUDA_EXTENSIONS OFF)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20) # Unknown to CMake before 3.25.2.
endif()

# A cross-compiler has no toolkit to find: it gives these three instead.
if(NOT GANTRY_CUDART_LIBRARY)
    find_package(CUDAToolkit 12 REQUIRED)
    set(GANTRY_CUDA_MAJOR ${CUDAToolkit_VERSION_MAJOR})
    set(GANTRY_CUDA_INCLUDE_DIRS ${CUDAToolkit_INCLUDE_DIRS})
    set(GANTRY_CUDART_LIBRARY CUDA::cudart$<$<BOOL:${GANTRY_CUDA_STATIC_RUNTIME}>:_static>)
endif()
find_package(Threads REQUIRED)

set(plugin gantry_cuda${GANTRY_CUDA_MAJOR})
gantry_add_plugin(cuda${GANTRY_CUDA_MAJOR}
    api.cpp capture.cpp compiler.cpp device.cpp entry.cpp fft.cpp gpus.cpp matmul.cpp
    source.cpp transfer.cpp)
target_include_directories(${plugin} SYSTEM PRIVATE ${GANTRY_CUDA_INCLUDE_DIRS})
target_link_libraries(${plugin} PRIVATE gantry::backend ${GANTRY_CUDART_LIBRARY} Threads::Threads)
target_compile_definitions(${plugin} PRIVATE
    GANTRY_CUDA_MAJOR=${GANTRY_CUDA_MAJOR}
    GANTRY_CUDA_NVCC=$<BOOL:${GANTRY_CUDA_NVCC}>)
set_source_files_properties(entry.cpp PROPERTIES
    COMPILE_DEFINITIONS GANTRY_CUDA_STATIC_RUNTIME=$<BOOL:${GANTRY_CUDA_STATIC_RUNTIME}>)

if(GANTRY_CUDA_NVCC)
    target_sources(${plugin} PRIVATE radix_sort.cu)
    # So that the manifest names nvcc as the toolchain.
    set_source_files_properties(entry.cpp PROPERTIES LANGUAGE CUDA)
endif()
