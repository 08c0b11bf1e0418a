gantry_host_part(conformance
    SOURCES
        case.cpp
        compare.cpp
        kernel_builder.cpp
        loop_cases.cpp
        operation_cases.cpp
        reduction_cases.cpp
        view_cases.cpp
    USES gantry_runtime)
