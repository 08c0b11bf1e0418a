# The kernel generator that the GPU plugins share. Each adds this folder to its own project.
add_library(gantry_generator INTERFACE)
add_library(gantry::generator ALIAS gantry_generator)
target_include_directories(gantry_generator INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gantry_generator INTERFACE gantry::plugin-api)
