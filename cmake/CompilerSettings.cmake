# Shared by the host and by the project of each built-in plugin.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(MSVC)
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:/W4;/utf-8;/fp:precise;/bigobj;/Zc:preprocessor>")
    add_compile_definitions(_CRT_SECURE_NO_WARNINGS NOMINMAX)
else()
    # Intel's compiler would otherwise reorder arithmetic, and need its own libraries at run time.
    if(CMAKE_CXX_COMPILER_ID STREQUAL IntelLLVM)
        add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-fp-model=precise;-Wno-overriding-option>")
        add_link_options(-static-intel)
    endif()
    # Contraction into fused multiply-adds would change results from one machine to the next.
    add_compile_options(
        "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-ffp-contract=off>")
endif()
