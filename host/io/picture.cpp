#include "io/picture.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.hpp"
#include "io/colormap.hpp"
#include "io/elements.hpp"

namespace gantry::io {
namespace {

using Range = std::pair<double, double>;

template <typename Element>
Range finite_range(std::span<Element> elements) {
    if constexpr (std::is_same_v<Element, bool>) {
        return {0, 1};
    }
    Range range{INFINITY, -INFINITY};
    for (const double value : elements) {
        if (std::isfinite(value)) {
            range = {std::min(range.first, value), std::max(range.second, value)};
        }
    }
    return range.first <= range.second ? range : Range{0, 1};
}

// NaN comes out black.
template <typename Element, typename Level>
void scale(std::span<Element> elements, std::span<Level> levels, Range range) {
    constexpr double white = std::numeric_limits<Level>::max();
    const double low = range.first;
    const double factor = white / (range.second == low ? 1 : range.second - low);
    std::ranges::transform(elements, levels.begin(), [&](double value) {
        const double level = (value - low) * factor;
        return static_cast<Level>(std::lrint(level > 0 ? std::min(level, white) : 0));
    });
}

HostArray scaled(const HostArray& array, DType dtype, const std::optional<Range>& wanted) {
    HostArray levels = HostArray::allocate(dtype, array.shape);
    visit_elements(array, [&]<typename Element>(std::span<Element> elements) {
        if constexpr (!is_complex_element<Element>) {
            const Range range = wanted ? *wanted : finite_range(elements);
            if (dtype == DType::uint8) {
                scale(elements, levels.elements<std::uint8_t>(), range);
            } else {
                scale(elements, levels.elements<std::uint16_t>(), range);
            }
        }
    });
    return levels;
}

}  // namespace

void check_picture(DType dtype, const Shape& shape, const PictureStyle& style,
                   const std::string& name) {
    if (is_complex(dtype)) {
        refuse(name, ": a picture cannot show complex numbers; write np.abs() of them");
    }
    const std::int64_t channels = shape.size() == 3 ? shape[2] : 1;
    if (shape.size() < 2 || shape.size() > 3 || channels > 4 || element_count(shape) == 0 ||
        std::max(shape[0], shape[1]) > INT32_MAX) {
        refuse(name, ": a picture is shaped (height, width) or (height, width, 1 to 4), not ",
               shape_text(shape));
    }
    if (channels > 1 && !style.colormap.empty()) {
        refuse(name, ": a colormap needs an array shaped (height, width), not ", shape_text(shape));
    }
}

HostArray pixels_of(const HostArray& array, const PictureStyle& style) {
    if (!style.colormap.empty()) {
        const Palette palette = palette_of(style.colormap);
        const HostArray levels = scaled(array, DType::uint8, style.range);
        HostArray pixels = HostArray::allocate(DType::uint8, {array.shape[0], array.shape[1], 3});
        std::ranges::transform(levels.elements<std::uint8_t>(), pixels.elements<Colour>().begin(),
                               [&](std::uint8_t level) { return palette[level]; });
        return pixels;
    }
    const bool deep = style.bits ? *style.bits == 16 : array.dtype == DType::uint16;
    const DType dtype = deep ? DType::uint16 : DType::uint8;
    return array.dtype == dtype && !style.range ? array : scaled(array, dtype, style.range);
}

}  // namespace gantry::io
