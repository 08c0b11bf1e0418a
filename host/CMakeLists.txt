# gantry_host_part(NAME SOURCES ... USES ...) makes the static library gantry_NAME from one folder.
function(gantry_host_part name)
    cmake_parse_arguments(PART "" "" "SOURCES;USES" ${ARGN})
    add_library(gantry_${name} STATIC ${PART_SOURCES})
    target_include_directories(gantry_${name} PUBLIC ${PROJECT_SOURCE_DIR}/host)
    target_link_libraries(gantry_${name} PUBLIC gantry::plugin-api ${PART_USES})
endfunction()

# A folder uses only those above it.
add_subdirectory(base)
add_subdirectory(runtime)
add_subdirectory(loader)
add_subdirectory(devices)
add_subdirectory(conformance)
add_subdirectory(lang/syntax)
add_subdirectory(lang/printing)
