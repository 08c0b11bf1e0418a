gantry_host_part(conformance
    SOURCES
        case.cpp
        checks.cpp
        compare.cpp
        extension_checks.cpp
        kernel_builder.cpp
        loop_cases.cpp
        operation_cases.cpp
        reduction_cases.cpp
        rule_checks.cpp
        view_cases.cpp
    USES gantry_runtime)
