gantry_host_part(base
    SOURCES dtype.cpp host_array.cpp json.cpp nearest.cpp parallel.cpp path.cpp shape.cpp
    USES deps::boost deps::json Threads::Threads)
