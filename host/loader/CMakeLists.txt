gantry_host_part(loader
    SOURCES
        binary.cpp binary_file.cpp dependencies.cpp elf.cpp manifest.cpp names.cpp pe.cpp
        places.cpp plugin_loader.cpp resolver.cpp shared_library.cpp
        $<IF:$<BOOL:${WIN32}>,os_windows.cpp,os_posix.cpp>
    USES gantry_base ${CMAKE_DL_LIBS})
target_compile_definitions(gantry_loader PRIVATE BOOST_DLL_USE_STD_FS)
