#pragma once

#include "io/draft.hpp"
#include "io/input_file.hpp"

namespace gantry::io {

// The stored integers, except that a palette's entries stand in for its indices.
HostArray read_png(ByteStream& stream);

// `pixels` is as pixels_of() gives it.
void write_png(Draft& draft, const HostArray& pixels);

}  // namespace gantry::io
