gantry_test_suite(embedding SOURCES api_test.cpp $<$<PLATFORM_ID:Linux>:leak_test.cpp>
    USES gantry::gantry Threads::Threads)
# Beside the library, which Windows looks for in the program's own folder.
if(WIN32)
    set_target_properties(test_embedding PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endif()
