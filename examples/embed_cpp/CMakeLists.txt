cmake_minimum_required(VERSION 3.22)
project(embed_cpp LANGUAGES CXX)

find_package(gantry 0.1 REQUIRED)

add_executable(embed_cpp main.cpp)
target_link_libraries(embed_cpp PRIVATE gantry::gantry)
target_compile_features(embed_cpp PRIVATE cxx_std_17)
