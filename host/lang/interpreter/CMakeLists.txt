gantry_host_part(interpreter
    SOURCES expressions.cpp function.cpp liveness.cpp loops.cpp masked.cpp on_host.cpp
        statements.cpp validate.cpp variables.cpp visit.cpp
    USES gantry_library)
