# What the CUDA and OpenCL plugins have in common above their drivers.
add_subdirectory(.. common)

add_library(gantry_backend STATIC generated.cpp merge_sort.cpp portable.cpp tiled_matmul.cpp scan.cpp source.cpp
    table.cpp)
add_library(gantry::backend ALIAS gantry_backend)
target_link_libraries(gantry_backend PUBLIC gantry::generator)
