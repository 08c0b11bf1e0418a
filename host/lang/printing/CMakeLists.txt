gantry_host_part(printing SOURCES array_text.cpp format_spec.cpp number_text.cpp USES gantry_base)
