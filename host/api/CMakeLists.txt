# The executable links these objects itself, so that it loads no library of its own at start.
add_library(gantry_api OBJECT gantry.cpp options.cpp tensors.cpp)
target_include_directories(gantry_api PUBLIC include)
target_compile_definitions(gantry_api PRIVATE
    GANTRY_BUILDING_LIBRARY GANTRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(gantry_api PUBLIC gantry_run deps::dlpack)

add_library(gantry SHARED)
add_library(gantry::gantry ALIAS gantry)
target_link_libraries(gantry PRIVATE gantry_api PUBLIC gantry::plugin-api)
target_include_directories(gantry SYSTEM INTERFACE
    $<BUILD_INTERFACE:${GANTRY_dlpack_INCLUDE_DIR}> $<INSTALL_INTERFACE:include/gantry>)
target_include_directories(gantry INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set_target_properties(gantry PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
gantry_link_own_runtime(gantry)
if(UNIX)
    target_link_options(gantry PRIVATE
        "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
endif()
