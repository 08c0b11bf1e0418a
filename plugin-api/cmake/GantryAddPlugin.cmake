# gantry_add_plugin(NAME sources...) makes the target gantry_NAME: a library that exports one
# symbol and carries its own hidden C++ runtime, so that it cannot clash with the host's.
function(gantry_add_plugin name)
    set(target gantry_${name})
    add_library(${target} MODULE ${ARGN})
    target_link_libraries(${target} PRIVATE gantry::plugin-api)
    set_target_properties(${target} PROPERTIES
        PREFIX ""
        C_VISIBILITY_PRESET hidden
        CXX_VISIBILITY_PRESET hidden
        CUDA_VISIBILITY_PRESET hidden
        SKIP_BUILD_RPATH ON
        MSVC_RUNTIME_LIBRARY "MultiThreaded$<$<CONFIG:Debug>:Debug>")
    if(MINGW)
        target_link_options(${target} PRIVATE -static)
    elseif(UNIX)
        target_link_options(${target} PRIVATE
            "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map"
            "LINKER:--gc-sections"
            "$<$<LINK_LANGUAGE:CXX,CUDA>:-static-libstdc++;-static-libgcc>")
    endif()
endfunction()
