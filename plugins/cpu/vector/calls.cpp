#include "vector/calls.hpp"

#include <immintrin.h>

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <string>

#include "gantry/evaluate.h"

namespace gantry::cpu {
namespace {

constexpr std::array function_names{"exp",  "expm1", "log",  "log1p", "log2",  "log10",
                                    "sin",  "cos",   "tan",  "asin",  "acos",  "atan",
                                    "sinh", "cosh",  "tanh", "asinh", "acosh", "atanh",
                                    "erf",  "erfc",  "pow",  "atan2", "hypot"};

// The name that the x86-64 vector function ABI gives a function's AVX2 form.
std::string vector_symbol(gantry_op op, gantry_type type) {
    const bool is_single = type == GANTRY_FLOAT32;
    return std::string(is_single ? "_ZGVdN8" : "_ZGVdN4") + (op >= GANTRY_OP_POW ? "vv_" : "v_") +
           function_names[op - GANTRY_OP_EXP] + (is_single ? "f" : "");
}

// All forms take and return their vectors in the same registers.
template <int PerRegister>
[[gnu::target("avx2")]] void each_register(std::uintptr_t context, void* a, const void* b,
                                           std::int64_t lanes) {
    const auto function = std::bit_cast<__m256 (*)(__m256, __m256)>(context);
    auto* const values = static_cast<__m256*>(a);
    for (std::int64_t at = 0; at * PerRegister < lanes; ++at) {
        values[at] = function(values[at], static_cast<const __m256*>(b)[at]);
    }
}

// Code without AVX is slow on some processors until the registers' upper halves are cleared.
[[gnu::target("avx2")]] void leave_avx() { _mm256_zeroupper(); }

template <gantry_type Type>
void each_lane(std::uintptr_t op, void* a, const void* b, std::int64_t lanes) {
    leave_avx();
    for (std::int64_t lane = 0; lane < lanes; ++lane) {
        const gantry_scalar x = gantry_load(Type, a, lane);
        gantry_store(Type, a, lane,
                     gantry_evaluate(op, Type, Type, x, gantry_load(Type, b, lane), x));
    }
}

// Idle lanes may hold any divisor.
template <typename Integer>
void divide_lanes(std::uintptr_t op, void* a, const void* b, std::int64_t lanes) {
    auto* const values = static_cast<Integer*>(a);
    for (std::int64_t lane = 0; lane < lanes; ++lane) {
        const Integer divisor = static_cast<const Integer*>(b)[lane];
        const bool overflows = std::is_signed_v<Integer> && divisor == static_cast<Integer>(-1) &&
                               values[lane] == std::numeric_limits<Integer>::min();
        if (divisor != 0 && !overflows) {
            values[lane] = op == GANTRY_OP_DIVIDE ? values[lane] / divisor : values[lane] % divisor;
        }
    }
}

// While the quotient is a float's exact integer, one fused step gives the exact remainder. The
// division can only have rounded the quotient up, which shows as a negative remainder.
template <typename Float>
[[gnu::target("avx2,fma")]] void float_remainders(std::uintptr_t /*context*/, void* a,
                                                  const void* b, std::int64_t lanes) {
    auto* const values = static_cast<Float*>(a);
    for (std::int64_t lane = 0; lane < lanes; ++lane) {
        const Float size = std::abs(values[lane]);
        const Float divisor = std::abs(static_cast<const Float*>(b)[lane]);
        const Float quotient = std::trunc(size / divisor);
        const Float rest = std::fma(-quotient, divisor, size);
        const bool is_exact = quotient < 1 / std::numeric_limits<Float>::epsilon() && rest >= 0;
        values[lane] =
            is_exact ? std::copysign(rest, values[lane]) : std::fmod(values[lane], divisor);
    }
}

}  // namespace

Call call_for(gantry_op op, gantry_type type, const MathLibrary& math) {
    if (gantry_type_is_float(type) == 0) {
        return {type == GANTRY_INT64 ? divide_lanes<std::int64_t> : divide_lanes<std::uint64_t>,
                op};
    }
    const bool is_single = type == GANTRY_FLOAT32;
    if (op == GANTRY_OP_REMAINDER) {
        return {is_single ? float_remainders<float> : float_remainders<double>, 0};
    }
    if (void* const function = math(vector_symbol(op, type).c_str()); function != nullptr) {
        return {is_single ? each_register<8> : each_register<4>,
                std::bit_cast<std::uintptr_t>(function)};
    }
    return {is_single ? each_lane<GANTRY_FLOAT32> : each_lane<GANTRY_FLOAT64>, op};
}

}  // namespace gantry::cpu
