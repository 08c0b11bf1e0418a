find_package(Threads REQUIRED)

gantry_host_part(runtime
    SOURCES device.cpp kernel.cpp kernel_library.cpp program.cpp vector_kernel.cpp
    USES gantry_base Threads::Threads)
