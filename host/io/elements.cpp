#include "io/elements.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <cmath>
#include <limits>
#include <utility>

#include "base/error.hpp"
#include "io/memory.hpp"

namespace gantry::io {
namespace {

// `From` is one of the 64-bit types, or complex.
template <typename To, typename From>
bool fits(From value) {
    using Limits = std::numeric_limits<To>;
    if constexpr (!std::is_integral_v<To>) {
        return true;
    } else if constexpr (std::is_floating_point_v<From>) {
        return value == std::trunc(value) && value >= static_cast<double>(Limits::min()) &&
               value < static_cast<double>(Limits::max()) + 1;
    } else {
        return std::cmp_greater_equal(value, +Limits::min()) &&
               std::cmp_less_equal(value, +Limits::max());
    }
}

template <typename To, typename From>
void convert(std::span<From> from, std::span<To> to, DType dtype, const std::string& name) {
    if constexpr (is_complex_element<From> && !is_complex_element<To>) {
        refuse(name, ": holds complex numbers, which ", dtype, " cannot; remove \"dtype\"");
    } else {
        using Wide = std::conditional_t<
            std::is_integral_v<From>,
            std::conditional_t<std::is_signed_v<From>, std::int64_t, std::uint64_t>,
            std::conditional_t<is_complex_element<From>, From, double>>;
        const auto odd = std::ranges::find_if_not(from, fits<To, Wide>);
        if (odd != from.end()) {
            refuse(name, ": element ", odd - from.begin(), " is ", static_cast<Wide>(*odd),
                   ", which ", dtype, " cannot hold; choose another \"dtype\"");
        }
        std::ranges::transform(from, to.begin(), [](From value) { return static_cast<To>(value); });
    }
}

template <typename Word>
void swap_words(const HostArray& array) {
    for (Word& word : array.elements<Word>()) {
        boost::endian::endian_reverse_inplace(word);
    }
}

// Swaps the first and last axes tile by tile, once for each position along those between.
template <typename Element>
void transpose(const Element* from, Element* to, const Shape& shape) {
    constexpr std::int64_t tile = 32;
    const std::int64_t rows = shape.front();
    const std::int64_t columns = shape.back();
    const std::int64_t planes = element_count(shape) / (rows * columns);
    for (std::int64_t plane = 0; plane < planes; ++plane) {
        std::int64_t mirrored = 0;
        std::int64_t rest = plane;
        for (std::size_t axis = shape.size() - 2; axis > 0; --axis) {
            mirrored = mirrored * shape[axis] + rest % shape[axis];
            rest /= shape[axis];
        }
        for (std::int64_t top = 0; top < rows; top += tile) {
            const std::int64_t bottom = std::min(top + tile, rows);
            for (std::int64_t column = 0; column < columns; ++column) {
                for (std::int64_t row = top; row < bottom; ++row) {
                    to[(column * planes + mirrored) * rows + row] =
                        from[(row * planes + plane) * columns + column];
                }
            }
        }
    }
}

float widen(std::uint16_t half) {
    constexpr std::uint32_t half_infinity = 0x7c00;
    const std::uint32_t magnitude = half & 0x7fffU;
    // The product moves the exponent's bias from 15 to 127, for subnormals too.
    const float value = magnitude >= half_infinity
                            ? std::bit_cast<float>(magnitude << 13 | 0x7f800000U)
                            : std::bit_cast<float>(magnitude << 13) * 0x1p112F;
    return half == magnitude ? value : -value;
}

}  // namespace

HostArray converted(HostArray array, DType dtype, const std::string& name) {
    if (array.dtype == dtype) {
        return array;
    }
    HostArray result = allocate_for(name, dtype, array.shape);
    visit_elements(array, [&](auto from) {
        visit_elements(result, [&](auto to) { convert(from, to, dtype, name); });
    });
    return result;
}

void swap_bytes(const HostArray& array) {
    switch (byte_size(real_type(array.dtype))) {
        case 2: swap_words<std::uint16_t>(array); break;
        case 4: swap_words<std::uint32_t>(array); break;
        case 8: swap_words<std::uint64_t>(array); break;
        default: break;
    }
}

HostArray transposed(const HostArray& array, const std::string& name) {
    const Shape shape(array.shape.rbegin(), array.shape.rend());
    if (shape.size() < 2 || array.size() == 0) {
        return {array.dtype, shape, array.data};
    }
    HostArray result = allocate_for(name, array.dtype, shape);
    visit_elements(array, [&]<typename Element>(std::span<Element> from) {
        transpose(from.data(), result.elements<Element>().data(), array.shape);
    });
    return result;
}

HostArray widened_halves(const HostArray& halves, const std::string& name) {
    HostArray result = allocate_for(name, DType::float32, halves.shape);
    std::ranges::transform(halves.elements<std::uint16_t>(), result.elements<float>().begin(),
                           widen);
    return result;
}

}  // namespace gantry::io
