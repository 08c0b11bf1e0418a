# The kernel generator that the GPU plugins share. Each adds this folder to its own project.
add_library(gantry_generator STATIC
    generator/accumulator.cpp
    generator/dialect.cpp
    generator/elementwise.cpp
    generator/evaluate.cpp
    generator/form.cpp
    generator/function.cpp
    generator/generate.cpp
    generator/memory.cpp
    generator/operations.cpp
    generator/points.cpp
    generator/quick_rounding.cpp
    generator/reduction.cpp
    generator/reduction_plan.cpp
    generator/stencil/estimate.cpp
    generator/stencil/passes.cpp
    generator/stencil/patch_graph.cpp
    generator/stencil/pipeline.cpp
    generator/stencil/stencil.cpp
    generator/stencil/tile.cpp
    generator/stencil/tiling.cpp
    generator/tallying.cpp
    generator/transposing.cpp
    generator/writer.cpp)
add_library(gantry::generator ALIAS gantry_generator)
target_include_directories(gantry_generator PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gantry_generator PUBLIC gantry::plugin-api)
# Each project compiles it again, and as one unit that takes a third of the time.
set_target_properties(gantry_generator PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
