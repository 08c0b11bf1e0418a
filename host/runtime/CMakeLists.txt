gantry_host_part(runtime SOURCES device.cpp program.cpp USES gantry_base)
