# The host's libraries. All are header-only or linked statically, so that the executable starts
# quickly and runs on a machine that has none of them.

# gantry_dependency(NAME HEADER [LIBRARY...]) makes deps::NAME from a header and, if any names are
# given, the first library of those names that exists, a static one if possible.
function(gantry_dependency name header)
    find_path(GANTRY_${name}_INCLUDE_DIR ${header} REQUIRED)
    add_library(deps::${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(deps::${name} INTERFACE ${GANTRY_${name}_INCLUDE_DIR})
    if(ARGN)
        list(PREPEND CMAKE_FIND_LIBRARY_SUFFIXES ${CMAKE_STATIC_LIBRARY_SUFFIX})
        find_library(GANTRY_${name}_LIBRARY NAMES ${ARGN} REQUIRED)
        target_link_libraries(deps::${name} INTERFACE ${GANTRY_${name}_LIBRARY})
    endif()
endfunction()

find_package(Threads REQUIRED)

gantry_dependency(boost boost/version.hpp)
gantry_dependency(cli11 CLI/CLI.hpp)
gantry_dependency(dlpack dlpack/dlpack.h)
gantry_dependency(json nlohmann/json.hpp)
gantry_dependency(xxhash xxhash.h)
