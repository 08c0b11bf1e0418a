cmake_minimum_required(VERSION 3.22)
project(embed_c LANGUAGES C)

find_package(gantry 0.1 REQUIRED)

add_executable(embed_c main.c)
target_link_libraries(embed_c PRIVATE gantry::gantry)
