cmake_minimum_required(VERSION 3.22)
project(gantry_plugin_api LANGUAGES NONE)

add_library(gantry_plugin_api INTERFACE)
add_library(gantry::plugin-api ALIAS gantry_plugin_api)
set_target_properties(gantry_plugin_api PROPERTIES EXPORT_NAME plugin-api)
target_include_directories(gantry_plugin_api INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

include(cmake/GantryAddPlugin.cmake)
