# Built only by scripts/fuzz, which compiles everything with Clang's sanitizers and coverage.

# gantry_fuzz_target(NAME LIBRARIES...) makes fuzz_NAME from NAME.cpp. Its seeds are in seeds/NAME.
add_custom_target(fuzzers)
function(gantry_fuzz_target name)
    add_executable(fuzz_${name} ${name}.cpp)
    target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${name})
endfunction()

gantry_fuzz_target(binary gantry_loader)
gantry_fuzz_target(manifest gantry_loader)
gantry_fuzz_target(job gantry_job)
gantry_fuzz_target(npy gantry_io)
gantry_fuzz_target(table gantry_io)
gantry_fuzz_target(program gantry_printing gantry_syntax)
