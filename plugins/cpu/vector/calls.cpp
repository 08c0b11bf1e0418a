#include "vector/calls.hpp"

#include <immintrin.h>

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <string>

#include "gantry/evaluate.h"
#include "system/processor.hpp"

namespace gantry::cpu {
namespace {

constexpr std::array function_names{"exp",  "expm1", "log",  "log1p", "log2",  "log10",
                                    "sin",  "cos",   "tan",  "asin",  "acos",  "atan",
                                    "sinh", "cosh",  "tanh", "asinh", "acosh", "atanh",
                                    "erf",  "erfc",  "pow",  "atan2", "hypot"};

// The name that the x86-64 vector function ABI gives a function's AVX2 or AVX-512 form.
std::string vector_symbol(gantry_op op, gantry_type type, bool is_avx512) {
    return (is_avx512 ? "_ZGVeN" : "_ZGVdN") +
           std::to_string((is_avx512 ? 64 : 32) / gantry_type_bytes(type)) +
           (op >= GANTRY_OP_POW ? "vv_" : "v_") + function_names[op - GANTRY_OP_EXP] +
           (type == GANTRY_FLOAT32 ? "f" : "");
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

// GCC 12 warns of its own forms that take no mask.
constexpr __mmask8 all_lanes = 0xff;

// Reading the halves apart lets them come straight from the stores that have just written them.
[[gnu::target("avx512f")]] __m512d joined(const void* registers, std::int64_t low,
                                          std::int64_t high) {
    const auto* const halves = static_cast<const __m256d*>(registers);
    return _mm512_maskz_insertf64x4(all_lanes, _mm512_castpd256_pd512(halves[low]), halves[high],
                                    1);
}

// A last odd register is paired with itself, so that a result does not depend on its lane.
template <int PerRegister>
[[gnu::target("avx512f")]] void each_pair(std::uintptr_t context, void* a, const void* b,
                                          std::int64_t lanes) {
    const auto function = std::bit_cast<__m512d (*)(__m512d, __m512d)>(context);
    auto* const values = static_cast<__m256d*>(a);
    for (std::int64_t low = 0; low * PerRegister < lanes; low += 2) {
        const std::int64_t high = (low + 1) * PerRegister < lanes ? low + 1 : low;
        const __m512d results = function(joined(a, low, high), joined(b, low, high));
        values[low] = _mm512_maskz_extractf64x4_pd(all_lanes, results, 0);
        values[high] = _mm512_maskz_extractf64x4_pd(all_lanes, results, 1);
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
    const bool is_avx512 = instruction_set() == InstructionSet::avx512;
    if (void* const function = math(vector_symbol(op, type, is_avx512).c_str())) {
        const auto context = std::bit_cast<std::uintptr_t>(function);
        return is_avx512 ? Call{is_single ? each_pair<8> : each_pair<4>, context}
                         : Call{is_single ? each_register<8> : each_register<4>, context};
    }
    return {is_single ? each_lane<GANTRY_FLOAT32> : each_lane<GANTRY_FLOAT64>, op};
}

}  // namespace gantry::cpu
