gantry_host_part(devices
    SOURCES
        config.cpp diagnosis.cpp host_services.cpp kernel_cache.cpp matches.cpp plugin.cpp
        registry.cpp selector.cpp trial.cpp
    USES gantry_loader gantry_runtime deps::xxhash)
set_source_files_properties(diagnosis.cpp PROPERTIES
    COMPILE_DEFINITIONS GANTRY_VERSION="${PROJECT_VERSION}")
