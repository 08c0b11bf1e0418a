gantry_host_part(custom
    SOURCES call.cpp formula.cpp functions.cpp kernel.cpp offer.cpp signature.cpp
    USES gantry_devices gantry_library gantry_syntax)
