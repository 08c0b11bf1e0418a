// The elements of a host array, whatever their type.
#pragma once

#include <complex>
#include <string>

#include "base/host_array.hpp"

namespace gantry::io {

template <typename Element>
constexpr bool is_complex_element = !std::is_arithmetic_v<Element>;

// Calls `action` with a span of the elements.
template <typename Action>
decltype(auto) visit_elements(const HostArray& array, Action action) {
    switch (array.dtype) {
        case DType::boolean: return action(array.elements<bool>());
        case DType::int8: return action(array.elements<std::int8_t>());
        case DType::int16: return action(array.elements<std::int16_t>());
        case DType::int32: return action(array.elements<std::int32_t>());
        case DType::int64: return action(array.elements<std::int64_t>());
        case DType::uint8: return action(array.elements<std::uint8_t>());
        case DType::uint16: return action(array.elements<std::uint16_t>());
        case DType::uint32: return action(array.elements<std::uint32_t>());
        case DType::uint64: return action(array.elements<std::uint64_t>());
        case DType::float32: return action(array.elements<float>());
        case DType::float64: return action(array.elements<double>());
        case DType::complex64: return action(array.elements<std::complex<float>>());
        default: return action(array.elements<std::complex<double>>());
    }
}

// Rounds to a float type, but refuses any other change of a value. Messages start with `name`.
HostArray converted(HostArray array, DType dtype, const std::string& name);

// From big-endian to little-endian, or back.
void swap_bytes(const HostArray& array);

// The array with the order of its axes reversed.
HostArray transposed(const HostArray& array, const std::string& name);

// To float32, from float16 held as uint16.
HostArray widened_halves(const HostArray& halves, const std::string& name);

}  // namespace gantry::io
