cmake_minimum_required(VERSION 3.22)
set(CMAKE_CUDA_ARCHITECTURES "75;90" CACHE STRING "The GPUs to compile for")
project(gantry_collatz LANGUAGES CXX CUDA)

find_package(gantry REQUIRED)

# cudart is linked statically, as nvcc does by default, so the manifest lists no libraries.
gantry_add_plugin(collatz plugin.cu)
