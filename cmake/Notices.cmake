# Installs the licences of the libraries whose code is in the binaries, as their packages state them.
set(notice_dir share/doc/gantry/notices)

# gantry_install_notice(VCPKG_PORT DEBIAN_PACKAGE)
function(gantry_install_notice port package)
    find_file(GANTRY_${port}_NOTICE NAMES share/${port}/copyright share/doc/${package}/copyright
        PATHS ${CMAKE_PREFIX_PATH} /usr NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
    if(GANTRY_${port}_NOTICE)
        install(FILES ${GANTRY_${port}_NOTICE} DESTINATION ${notice_dir} RENAME ${port}.txt)
    else()
        message(STATUS "Packages will lack the licence of ${port}; set GANTRY_${port}_NOTICE to its file")
    endif()
endfunction()

gantry_install_notice(asmjit libasmjit-dev)
gantry_install_notice(cli11 libcli11-dev)
gantry_install_notice(dlpack libdlpack-dev)
gantry_install_notice(fast-float libfast-float-dev)
gantry_install_notice(fmt libfmt-dev)
gantry_install_notice(libpng libpng-dev)
gantry_install_notice(minizip libminizip-dev)
gantry_install_notice(nlohmann-json nlohmann-json3-dev)
gantry_install_notice(xxhash libxxhash-dev)
gantry_install_notice(zlib zlib1g-dev)

# The toolkit states CUB's licence only at the top of each header.
if(GANTRY_NVCC AND NOT CMAKE_CROSSCOMPILING)
    cmake_path(GET GANTRY_NVCC PARENT_PATH nvcc_folder)
    find_file(GANTRY_CUB_HEADER cub/device/device_radix_sort.cuh HINTS ${nvcc_folder}/../include
        PATH_SUFFIXES cccl)
    if(GANTRY_CUB_HEADER)
        file(READ ${GANTRY_CUB_HEADER} header)
        string(REGEX REPLACE "\n#.*" "" notice "${header}")
        file(WRITE ${PROJECT_BINARY_DIR}/cub.txt "${notice}")
        install(FILES ${PROJECT_BINARY_DIR}/cub.txt DESTINATION ${notice_dir} COMPONENT cuda)
    endif()
endif()
