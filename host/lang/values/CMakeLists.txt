gantry_host_part(values
    SOURCES appends.cpp array.cpp conversion.cpp element.cpp scalar.cpp session.cpp storage.cpp
        tape.cpp trace.cpp value.cpp
    USES gantry_graph gantry_syntax)
