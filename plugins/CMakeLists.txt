# Each plugin is a project of its own, configured apart from the host with its own compiler.
include(ExternalProject)

add_custom_target(gantry_plugins)

function(gantry_build_plugin name)
    string(TOUPPER ${name} upper_name)
    set(GANTRY_${upper_name}_CMAKE_ARGS "" CACHE STRING
        "Extra CMake arguments for the ${name} plugin, such as another compiler")
    ExternalProject_Add(plugin_${name}
        SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/${name}
        BINARY_DIR ${CMAKE_CURRENT_BINARY_DIR}/${name}
        CMAKE_ARGS
            -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}
            -DCMAKE_TOOLCHAIN_FILE=${CMAKE_TOOLCHAIN_FILE}
            -DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}
            -DCMAKE_CUDA_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}
            -DCMAKE_LIBRARY_OUTPUT_DIRECTORY=${PROJECT_BINARY_DIR}/lib/gantry
            --no-warn-unused-cli
            ${ARGN}
            ${GANTRY_${upper_name}_CMAKE_ARGS}
        BUILD_ALWAYS ON
        USES_TERMINAL_BUILD ON
        INSTALL_COMMAND "")
    add_dependencies(gantry_plugins plugin_${name})
endfunction()

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
    gantry_build_plugin(opencl)
else()
    message(STATUS "Skipping the OpenCL plugin: OpenCL's headers and loader were not found")
endif()
gantry_build_plugin(cpu)

find_program(GANTRY_NVCC nvcc HINTS ENV CUDA_PATH ENV CUDA_HOME PATHS /usr/local/cuda
    PATH_SUFFIXES bin DOC "The nvcc that builds the CUDA plugin")
if(GANTRY_NVCC AND NOT CMAKE_CROSSCOMPILING)
    gantry_build_plugin(cuda -DCMAKE_CUDA_COMPILER=${GANTRY_NVCC})
elseif(GANTRY_CUDA_CMAKE_ARGS MATCHES "GANTRY_CUDA_NVCC=OFF")
    gantry_build_plugin(cuda)
else()
    message(STATUS "Skipping the CUDA plugin: nvcc was not found; set CUDA_HOME or GANTRY_NVCC")
endif()
