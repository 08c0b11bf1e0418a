# The installed tree and its packages. Nothing in the tree names the place where it is installed.
include(CMakePackageConfigHelpers)

set(package_dir lib/cmake/gantry)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME core)

install(TARGETS gantry gantry_cli gantry_plugin_api EXPORT gantry_targets
    RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(DIRECTORY plugin-api/include/ host/api/include/ DESTINATION include)
# Users then need nothing else to include gantry.h. A copy of their own wins if it comes first.
install(FILES ${GANTRY_dlpack_INCLUDE_DIR}/dlpack/dlpack.h DESTINATION include/gantry/dlpack)
install(FILES host/job/job.schema.json DESTINATION share/gantry)
# Laid out as in the checkout, so that their links hold.
install(DIRECTORY docs examples DESTINATION share/doc/gantry PATTERN out EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/gantry)
include(${CMAKE_CURRENT_LIST_DIR}/Notices.cmake)

install(EXPORT gantry_targets NAMESPACE gantry:: FILE gantryTargets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(gantryConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/gantryConfig.cmake ${PROJECT_BINARY_DIR}/gantryConfigVersion.cmake
    DESTINATION ${package_dir})
install(DIRECTORY plugin-api/cmake/ DESTINATION ${package_dir})

configure_file(cmake/gantry.pc.in gantry.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/gantry.pc DESTINATION lib/pkgconfig)

function(gantry_install_plugin name component)
    if(TARGET plugin_${name})
        install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/gantry DESTINATION lib COMPONENT ${component}
            FILES_MATCHING REGEX "/gantry_${name}[0-9]*\\.(so|dll)$")
    endif()
endfunction()
gantry_install_plugin(cpu core)
gantry_install_plugin(cuda cuda)
gantry_install_plugin(opencl opencl)

if(NOT PROJECT_IS_TOP_LEVEL)
    return()
endif()

# One package for each component. The archives unpack into the same folder.
set(CPACK_GENERATOR TGZ DEB)
if(WIN32)
    set(CPACK_GENERATOR ZIP)
endif()
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Runs NumPy programs on CUDA, OpenCL or the CPU")
set(CPACK_PACKAGE_DESCRIPTION "A compute host that loads its devices as plugins.")
set(CPACK_PACKAGE_CONTACT "The Gantry project")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageOptions.cmake)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_CORE_PACKAGE_NAME gantry)
set(CPACK_DEBIAN_CORE_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_CUDA_PACKAGE_DEPENDS "gantry (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_OPENCL_PACKAGE_DEPENDS
    "gantry (= ${PROJECT_VERSION}), ocl-icd-libopencl1 | libopencl1")
include(CPack)
