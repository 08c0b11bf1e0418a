#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace gantry::io {

using Colour = std::array<std::uint8_t, 3>;
using Palette = std::array<Colour, 256>;

// Each may be followed by "_r" for its reverse.
std::vector<std::string_view> colormap_names();
bool is_colormap(std::string_view name);
Palette palette_of(std::string_view name);

}  // namespace gantry::io
