# The host's libraries. For the executable all are header-only or static, so that it starts quickly
# and runs on a machine that has none of them.

# gantry_dependency(NAME HEADER [LIBRARY...]) makes deps::NAME from a header and, if any names are
# given, the first library of those names that exists.
function(gantry_dependency name header)
    find_path(GANTRY_${name}_INCLUDE_DIR ${header} REQUIRED)
    add_library(deps::${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(deps::${name} INTERFACE ${GANTRY_${name}_INCLUDE_DIR})
    if(ARGN)
        find_library(GANTRY_${name}_LIBRARY NAMES ${ARGN} REQUIRED)
        list(PREPEND CMAKE_FIND_LIBRARY_SUFFIXES ${CMAKE_STATIC_LIBRARY_SUFFIX})
        find_library(GANTRY_${name}_STATIC_LIBRARY NAMES ${ARGN} REQUIRED)
        # Distributions compile their static libraries for programs, not for shared libraries.
        set(for_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
        target_link_libraries(deps::${name} INTERFACE
            "$<IF:${for_program},${GANTRY_${name}_STATIC_LIBRARY},${GANTRY_${name}_LIBRARY}>")
    endif()
endfunction()

find_package(Threads REQUIRED)

gantry_dependency(boost boost/version.hpp)
gantry_dependency(cli11 CLI/CLI.hpp)
gantry_dependency(dlpack dlpack/dlpack.h)
gantry_dependency(fast_float fast_float/fast_float.h)
gantry_dependency(fmt fmt/core.h)
gantry_dependency(json nlohmann/json.hpp)
gantry_dependency(xxhash xxhash.h)
# Few machines have minizip, and its static library suits a shared one too.
gantry_dependency(minizip minizip/unzip.h libminizip.a minizip)
gantry_dependency(png png.h png16 libpng16)
gantry_dependency(zlib zlib.h z zlib)
target_link_libraries(deps::minizip INTERFACE deps::zlib)
target_link_libraries(deps::png INTERFACE deps::zlib)
