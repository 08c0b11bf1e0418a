gantry_host_part(run
    SOURCES
        bound_arrays.cpp failure.cpp files.cpp journal.cpp lane.cpp monitor.cpp prepared_job.cpp
        report.cpp seat.cpp setup.cpp sweep.cpp task.cpp
    USES gantry_custom gantry_engine gantry_job gantry_printing gantry_syntax deps::xxhash)
