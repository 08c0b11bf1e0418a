gantry_host_part(library
    SOURCES indexing.cpp picking.cpp selection.cpp
    USES gantry_values)
