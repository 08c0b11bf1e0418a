gantry_host_part(base SOURCES dtype.cpp host_array.cpp shape.cpp)
