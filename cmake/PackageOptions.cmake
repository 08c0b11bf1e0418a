# CPack reads this once for each generator. An archive has a folder at its top, and a .deb has none.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
    set(CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY ON)
endif()
