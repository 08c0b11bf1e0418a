#include "io/colormap.hpp"

#include <algorithm>
#include <cmath>

namespace gantry::io {
namespace {

struct Colormap {
    std::string_view name;
    std::vector<std::uint32_t> stops;  // Evenly spaced.
};

// Samples of the maps that Matplotlib knows by these names.
const std::vector<Colormap>& colormaps() {
    static const std::vector<Colormap> maps = {
        {"gray", {0x000000, 0xffffff}},
        {"hot",
         {0x0b0000, 0x5c0000, 0xae0000, 0xff0000, 0xff5500, 0xffaa00, 0xffff00, 0xffff80,
          0xffffff}},
        {"viridis",
         {0x440154, 0x48186a, 0x472d7b, 0x424086, 0x3b528b, 0x33638d, 0x2c728e, 0x26818e, 0x21908c,
          0x1f9f88, 0x28ae80, 0x3ebc74, 0x5dc963, 0x82d34c, 0xabdc32, 0xd5e21a, 0xfde725}},
        {"plasma",
         {0x0d0887, 0x310596, 0x4c02a1, 0x6600a7, 0x7e03a8, 0x9511a2, 0xa92396, 0xbb3587, 0xcb4778,
          0xd9596a, 0xe66c5c, 0xf07f4f, 0xf89441, 0xfdab33, 0xfdc328, 0xf9dd25, 0xf0f921}},
        {"inferno",
         {0x000004, 0x0b0724, 0x210c4a, 0x3c0965, 0x57106d, 0x70196e, 0x89226a, 0xa32b61, 0xbb3755,
          0xd14644, 0xe35932, 0xf1711e, 0xf98d0a, 0xfcab0f, 0xf9ca32, 0xf2e865, 0xfcffa4}},
        {"magma",
         {0x000004, 0x0a0822, 0x1d1146, 0x36106a, 0x50127c, 0x691c81, 0x822681, 0x9c2e7f, 0xb63779,
          0xcf4170, 0xe65163, 0xf5695c, 0xfb8761, 0xfea571, 0xfec387, 0xfde0a2, 0xfcfdbf}},
        {"turbo",
         {0x30123b, 0x4040a1, 0x466be3, 0x4293ff, 0x29bbec, 0x18dcc3, 0x31f299, 0x6bfd64, 0xa3fd3c,
          0xcced34, 0xedd03a, 0xfdae35, 0xfb8022, 0xec520f, 0xd23105, 0xac1701, 0x7a0403}},
        {"coolwarm",
         {0x3b4cc0, 0x4d68d7, 0x6282ea, 0x779af7, 0x8db0fe, 0xa3c2ff, 0xb8d0f9, 0xccd9ee, 0xdddddd,
          0xecd3c5, 0xf5c4ad, 0xf7b194, 0xf49a7b, 0xec7f63, 0xde604d, 0xcb3e38, 0xb40426}},
    };
    return maps;
}

constexpr std::string_view reversed_ending = "_r";

auto find_colormap(std::string_view name) {
    if (name.ends_with(reversed_ending)) {
        name.remove_suffix(reversed_ending.size());
    }
    return std::ranges::find(colormaps(), name, &Colormap::name);
}

}  // namespace

std::vector<std::string_view> colormap_names() {
    std::vector<std::string_view> names(colormaps().size());
    std::ranges::transform(colormaps(), names.begin(), &Colormap::name);
    return names;
}

bool is_colormap(std::string_view name) { return find_colormap(name) != colormaps().end(); }

Palette palette_of(std::string_view name) {
    const std::vector<std::uint32_t>& stops = find_colormap(name)->stops;
    Palette palette{};
    for (std::size_t level = 0; level < palette.size(); ++level) {
        const double along = static_cast<double>(level * (stops.size() - 1)) / 255;
        const auto stop = std::min(static_cast<std::size_t>(along), stops.size() - 2);
        for (int channel = 0; channel < 3; ++channel) {
            const int shift = 16 - 8 * channel;
            palette[level][channel] = std::lround(std::lerp(
                stops[stop] >> shift & 0xff, stops[stop + 1] >> shift & 0xff, along - stop));
        }
    }
    if (name.ends_with(reversed_ending)) {
        std::ranges::reverse(palette);
    }
    return palette;
}

}  // namespace gantry::io
