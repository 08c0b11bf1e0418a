// NumPy's .npy format, versions 1 to 3.
#pragma once

#include "io/input_file.hpp"

namespace gantry::io {

struct NpyHeader {
    DType dtype = DType::float64;  // As the array is read: float32 if it is stored as float16.
    Shape shape;
    bool half = false;
    bool big_endian = false;
    bool fortran_order = false;
};

NpyHeader read_npy_header(ByteStream& stream);
HostArray read_npy(ByteStream& stream);

// What comes before the elements.
std::string npy_header(const HostArray& array);

}  // namespace gantry::io
