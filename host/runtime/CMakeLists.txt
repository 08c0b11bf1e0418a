gantry_host_part(runtime SOURCES device.cpp USES gantry_base)
