# What the CUDA and OpenCL plugins have in common above their drivers.
add_subdirectory(.. common)

add_library(gantry_backend STATIC
    generated.cpp merge_sort.cpp portable.cpp scan.cpp source.cpp table.cpp tiled_matmul.cpp)
add_library(gantry::backend ALIAS gantry_backend)
target_link_libraries(gantry_backend PUBLIC gantry::generator)
