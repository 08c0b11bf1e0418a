// The commonest operations on elements, for the operands on which Python and NumPy agree: no
// integer can overflow, and no divisor is zero.
#pragma once

#include <bit>

#include "lang/syntax/tree.hpp"
#include "lang/values/element.hpp"

namespace gantry::lang::library {
namespace plain {

template <typename Real>
bool compare(BinaryOperator op, Real x, Real y, Element& result) {
    bool holds = false;
    switch (op) {
        case BinaryOperator::equal: holds = x == y; break;
        case BinaryOperator::not_equal: holds = x != y; break;
        case BinaryOperator::less: holds = x < y; break;
        case BinaryOperator::less_equal: holds = x <= y; break;
        case BinaryOperator::greater: holds = x > y; break;
        case BinaryOperator::greater_equal: holds = x >= y; break;
        default: return false;
    }
    result.real.u = holds ? 1 : 0;
    result.dtype = DType::boolean;
    return true;
}

inline bool on_floats(BinaryOperator op, double x, double y, Element& result) {
    switch (op) {
        case BinaryOperator::add: result.real.f64 = x + y; break;
        case BinaryOperator::subtract: result.real.f64 = x - y; break;
        case BinaryOperator::multiply: result.real.f64 = x * y; break;
        case BinaryOperator::divide:
            if (y == 0) {
                return false;
            }
            result.real.f64 = x / y;
            break;
        default: return compare(op, x, y, result);
    }
    result.dtype = DType::float64;
    return true;
}

// Rounds down, for y > 0. A division takes as long as all the rest of a statement.
inline std::int64_t floor_quotient(std::int64_t x, std::int64_t y) {
    const auto divisor = static_cast<std::uint64_t>(y);
    return (divisor & (divisor - 1)) == 0 ? x >> std::countr_zero(divisor)
                                          : (x < 0 ? x - y + 1 : x) / y;
}

[[gnu::always_inline]] inline bool on_integers(BinaryOperator op, std::int64_t x, std::int64_t y,
                                               Element& result) {
    const auto give = [&](std::int64_t value) {
        result.real.i = value;
        return true;
    };
    switch (op) {
        case BinaryOperator::add: return give(x + y);
        case BinaryOperator::subtract: return give(x - y);
        case BinaryOperator::multiply:
            return (std::abs(x) | std::abs(y)) <= INT32_MAX && give(x * y);
        case BinaryOperator::floor_divide: return y > 0 && give(floor_quotient(x, y));
        case BinaryOperator::modulo: return y > 0 && give(x - (floor_quotient(x, y) * y));
        case BinaryOperator::bit_and: return give(x & y);
        case BinaryOperator::bit_or: return give(x | y);
        case BinaryOperator::bit_xor: return give(x ^ y);
        case BinaryOperator::divide:
            return on_floats(op, static_cast<double>(x), static_cast<double>(y), result);
        default: return compare(op, x, y, result);
    }
}

inline bool on_complex_numbers(BinaryOperator op, Element& a, const Element& b) {
    const auto give = [&](double real, double imaginary) {
        a.real.f64 = real;
        a.imaginary.f64 = imaginary;
        return true;
    };
    const double x = a.real.f64;
    const double y = a.imaginary.f64;
    switch (op) {
        case BinaryOperator::add: return give(x + b.real.f64, y + b.imaginary.f64);
        case BinaryOperator::subtract: return give(x - b.real.f64, y - b.imaginary.f64);
        case BinaryOperator::multiply:
            return give((x * b.real.f64) - (y * b.imaginary.f64),
                        (x * b.imaginary.f64) + (y * b.real.f64));
        default: return false;
    }
}

// One that a double holds exactly.
inline bool is_modest_integer(const Element& element) {
    constexpr std::uint64_t limit = std::uint64_t{1} << 53;
    return element.dtype == DType::int64 && element.real.u + limit <= 2 * limit;
}

}  // namespace plain

// Leaves the result in `a`, or gives false.
[[gnu::always_inline]] inline bool plain_arithmetic(BinaryOperator op, Element& a,
                                                    const Element& b) {
    const bool a_is_whole = plain::is_modest_integer(a);
    const bool b_is_whole = plain::is_modest_integer(b);
    const auto real = [](const Element& element, bool is_whole) {
        return is_whole ? static_cast<double>(element.real.i) : element.real.f64;
    };
    bool is_done = false;
    if (a_is_whole && b_is_whole) {
        is_done = plain::on_integers(op, a.real.i, b.real.i, a);
    } else if ((a_is_whole || a.dtype == DType::float64) &&
               (b_is_whole || b.dtype == DType::float64)) {
        is_done = plain::on_floats(op, real(a, a_is_whole), real(b, b_is_whole), a);
    } else if (a.dtype == DType::complex128 && b.dtype == DType::complex128) {
        is_done = plain::on_complex_numbers(op, a, b);
    }
    a.is_python = a.is_python && (b.is_python || !is_done);
    return is_done;
}

}  // namespace gantry::lang::library
