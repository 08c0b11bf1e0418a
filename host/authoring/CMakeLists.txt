# The executable carries the templates, so that `gantry plugin new` needs no other file.
foreach(template CMakeLists.txt.in device.c functions.c)
    set(file ${PROJECT_SOURCE_DIR}/plugin-api/templates/${template})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    string(MAKE_C_IDENTIFIER ${template} variable)
    file(READ ${file} ${variable})
endforeach()
configure_file(templates.cpp.in templates.cpp @ONLY)

gantry_host_part(authoring
    SOURCES examination.cpp project.cpp ${CMAKE_CURRENT_BINARY_DIR}/templates.cpp
    USES gantry_conformance gantry_custom gantry_devices)
