add_executable(gantry_cli
    bench.cpp check.cpp command_line.cpp commands.cpp comparison.cpp device_pages.cpp init.cpp
    machine.cpp main.cpp $<IF:$<PLATFORM_ID:Windows>,process_windows.cpp,process_posix.cpp>
    plugin.cpp ranks.cpp records.cpp run.cpp supervisor.cpp terminal.cpp verify.cpp worker.cpp)
add_executable(gantry::cli ALIAS gantry_cli)
set_target_properties(gantry_cli PROPERTIES OUTPUT_NAME gantry EXPORT_NAME cli)
target_link_libraries(gantry_cli PRIVATE gantry_api gantry_authoring deps::cli11 deps::fmt)
gantry_link_own_runtime(gantry_cli)
if(WIN32)
    target_sources(gantry_cli PRIVATE $<IF:$<BOOL:${MSVC}>,gantry.manifest,gantry.rc>)
endif()
# Parsing flags takes no time, but optimising CLI11 does.
set_source_files_properties(command_line.cpp PROPERTIES
    COMPILE_OPTIONS $<$<NOT:$<BOOL:${MSVC}>>:-O1>)
