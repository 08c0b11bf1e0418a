gantry_host_part(graph
    SOURCES build.cpp changing.cpp fields.cpp formula.cpp layout.cpp loop.cpp node.cpp peek.cpp
        walk.cpp widen.cpp
    USES gantry_runtime)
