// From an array of any real type to pixels.
#pragma once

#include <optional>
#include <string>

#include "base/host_array.hpp"

namespace gantry::io {

struct PictureStyle {
    std::string colormap;                            // Empty for none.
    std::optional<std::pair<double, double>> range;  // The values for black and for white.
    std::optional<int> bits;                         // 8 or 16.
};

// Refuses an array that is no picture. Messages start with `name`.
void check_picture(DType dtype, const Shape& shape, const PictureStyle& style,
                   const std::string& name);

// uint8 or uint16, shaped (height, width) or (height, width, channels).
HostArray pixels_of(const HostArray& array, const PictureStyle& style);

}  // namespace gantry::io
