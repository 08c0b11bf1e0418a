#include "lang/printing/number_text.hpp"

#include <cmath>

#include "base/text.hpp"
#include "gantry/evaluate.h"

namespace gantry::lang {
namespace {

constexpr std::size_t longest_float = 350;

// A whole number gets no ".0".
std::string float_text(double value, DType type) {
    if (std::isnan(value)) {
        return "nan";
    }
    const double size = std::abs(value);
    const bool is_plain =
        size == 0 || (size >= 1e-4 && size < (type == DType::float32 ? 1e6 : 1e16));
    return shortest_digits(value, type,
                           is_plain ? std::chars_format::fixed : std::chars_format::scientific);
}

std::string complex_text(std::complex<double> value, DType type) {
    std::string imaginary = float_text(value.imag(), type) + 'j';
    if (value.real() == 0 && !std::signbit(value.real())) {
        return imaginary;
    }
    return text('(', float_text(value.real(), type), imaginary[0] == '-' ? "" : "+", imaginary,
                ')');
}

}  // namespace

std::string shortest_digits(double value, DType type, std::chars_format format) {
    char digits[longest_float];
    char* const last = std::end(digits);
    return {digits, type == DType::float32
                        ? std::to_chars(digits, last, static_cast<float>(value), format).ptr
                        : std::to_chars(digits, last, value, format).ptr};
}

std::string rounded_digits(double value, std::chars_format format, int precision) {
    std::string digits(longest_float + precision, ' ');
    char* const first = digits.data();
    digits.resize(std::to_chars(first, first + digits.size(), value, format, precision).ptr -
                  first);
    return digits;
}

std::string number_text(const Number& number, DType float_type) {
    if (const auto* value = std::get_if<bool>(&number)) {
        return *value ? "True" : "False";
    }
    if (const auto* value = std::get_if<double>(&number)) {
        const std::string digits = float_text(*value, float_type);
        return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
    }
    if (const auto* value = std::get_if<std::complex<double>>(&number)) {
        return complex_text(*value, float_type);
    }
    return std::visit([](auto integer) { return text(integer); }, number);
}

Number element_at(const HostArray& array, std::int64_t position) {
    const gantry_type type = abi_type(real_type(array.dtype));
    const auto load = [&](std::int64_t at) { return gantry_load(type, array.data.get(), at); };
    return is_complex(array.dtype)
               ? number_from(array.dtype, load(2 * position), load((2 * position) + 1))
               : number_from(array.dtype, load(position));
}

}  // namespace gantry::lang
