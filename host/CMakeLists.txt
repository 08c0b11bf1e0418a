# Files are compiled in batches, which is three times quicker, so the names in a folder's unnamed
# namespaces must not clash.
option(GANTRY_UNITY_BUILD "Compile the host's files in batches" ON)
set(CMAKE_UNITY_BUILD ${GANTRY_UNITY_BUILD})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)

# gantry_host_part(NAME SOURCES ... USES ...) makes the static library gantry_NAME from one folder.
function(gantry_host_part name)
    cmake_parse_arguments(PART "" "" "SOURCES;USES" ${ARGN})
    add_library(gantry_${name} STATIC ${PART_SOURCES})
    target_include_directories(gantry_${name} PUBLIC ${PROJECT_SOURCE_DIR}/host)
    target_link_libraries(gantry_${name} PUBLIC gantry::plugin-api ${PART_USES})
endfunction()

# The target carries its own C++ runtime: it starts sooner, and no other copy can clash with it.
function(gantry_link_own_runtime target)
    if(MINGW)
        target_link_options(${target} PRIVATE -static)
    elseif(UNIX)
        target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
    endif()
endfunction()

# A folder uses only those above it.
add_subdirectory(base)
add_subdirectory(runtime)
add_subdirectory(loader)
add_subdirectory(devices)
add_subdirectory(conformance)
add_subdirectory(graph)
add_subdirectory(plan)
add_subdirectory(lang/syntax)
add_subdirectory(lang/printing)
add_subdirectory(lang/values)
add_subdirectory(lang/library)
add_subdirectory(lang/interpreter)
add_subdirectory(engine)
add_subdirectory(custom)
add_subdirectory(authoring)
add_subdirectory(io)
add_subdirectory(job)
add_subdirectory(run)
add_subdirectory(api)
add_subdirectory(cli)
