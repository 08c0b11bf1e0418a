set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS job.schema.json)
file(READ job.schema.json GANTRY_JOB_SCHEMA)
configure_file(schema.cpp.in schema.cpp @ONLY)

gantry_host_part(job
    SOURCES files.cpp job.cpp output_paths.cpp parse.cpp path_pattern.cpp
        ${CMAKE_CURRENT_BINARY_DIR}/schema.cpp
    USES gantry_devices gantry_io)
