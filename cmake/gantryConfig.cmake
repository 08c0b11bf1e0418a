# Gives gantry::gantry, gantry::cli, gantry::plugin-api and gantry_add_plugin().
include(${CMAKE_CURRENT_LIST_DIR}/gantryTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/GantryAddPlugin.cmake)
