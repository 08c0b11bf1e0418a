gantry_host_part(engine
    SOURCES device_backend.cpp execution.cpp executor.cpp forecast.cpp program_run.cpp replay.cpp
    USES gantry_interpreter gantry_plan)
