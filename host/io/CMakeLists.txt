gantry_host_part(io
    SOURCES array_file.cpp colormap.cpp draft.cpp elements.cpp input_file.cpp memory.cpp npy.cpp
        npz.cpp picture.cpp png.cpp $<IF:$<PLATFORM_ID:Windows>,system_windows.cpp,system_posix.cpp>
        table/layout.cpp table/numbers.cpp table/read.cpp table/rows.cpp table/write.cpp
    USES gantry_base deps::fast_float deps::minizip deps::png deps::zlib)
