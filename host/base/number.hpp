#pragma once

#include <complex>
#include <cstdint>
#include <variant>

#include "base/dtype.hpp"

namespace gantry {

// A Python number. An int is held as uint64 only when it is too large for int64.
using Number = std::variant<bool, std::int64_t, std::uint64_t, double, std::complex<double>>;

// Calls `use` with an element of an array, as the alternative of Number that has the same value.
template <typename Use>
auto with_number(DType dtype, gantry_scalar real, gantry_scalar imaginary, const Use& use) {
    switch (dtype) {
        case DType::boolean: return use(real.u != 0);
        case DType::uint64: return real.i < 0 ? use(real.u) : use(real.i);
        case DType::float32: return use(double{real.f32});
        case DType::float64: return use(real.f64);
        case DType::complex64: return use(std::complex<double>(real.f32, imaginary.f32));
        case DType::complex128: return use(std::complex(real.f64, imaginary.f64));
        default: return use(real.i);
    }
}

inline Number number_from(DType dtype, gantry_scalar real, gantry_scalar imaginary = {}) {
    return with_number(dtype, real, imaginary, [](auto value) { return Number(value); });
}

inline double imaginary_of(const Number& number) {
    const auto* complex = std::get_if<std::complex<double>>(&number);
    return complex != nullptr ? complex->imag() : 0.0;
}

}  // namespace gantry
