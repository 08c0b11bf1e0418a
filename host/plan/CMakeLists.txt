gantry_host_part(plan
    SOURCES access.cpp emitter.cpp fusion.cpp group_kernel.cpp kernel_builder.cpp plan.cpp
        planner.cpp recompute.cpp repeated_kernel.cpp request.cpp schedule.cpp space.cpp tidy.cpp
    USES gantry_graph)
