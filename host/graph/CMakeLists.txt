gantry_host_part(graph
    SOURCES build.cpp layout.cpp loop.cpp node.cpp peek.cpp walk.cpp widen.cpp
    USES gantry_runtime)
