// The commonest functions, written out in line. A call would cost every live register, and the
// library takes a slow path for results that underflow.
//
// Coefficients are minimax fits, lowest power first, over the range that each comment names.
#include <bit>
#include <cmath>
#include <numbers>
#include <span>

#include "vector/operations.hpp"

namespace gantry::cpu {
namespace {

using Coefficients = std::span<const double>;

// (exp(r) - 1 - r) / r^2 for |r| < ln(2) / 2.
constexpr std::array exp_single{0.5, 0.16666543, 0.0416662821, 0.00836658936, 0.00139464512};
constexpr std::array exp_double{
    0.50000000000000056,    0.16666666666666682,   0.041666666666573607,   0.0083333333333164752,
    0.0013888888932397051,  0.0001984126989891931, 2.4801504411436568e-05, 2.7557231694450944e-06,
    2.7626344324698926e-07, 2.5113263572951749e-08};
// (2 atanh(s) - 2 s) / s^3 in powers of s^2, for |s| < 3 - sqrt(8).
constexpr std::array log_single{0.666667764, 0.399775369, 0.298718619};
constexpr std::array log_double{0.6666666666666734,  0.39999999999414082, 0.28571428742525706,
                                0.22222198558790363, 0.18183565085381859, 0.15314030793014921,
                                0.14796151210446887};
// erf(x) / x - 1 in powers of x^2, for |x| < erf_split.
constexpr double erf_split = 0.875;
constexpr std::array erf_near{0.128379159,   -0.376125572,  0.112825242,
                              -0.0267939543, 0.00503587131, -0.000622241823};
// log2(erfc(x)) in powers of x - erf_split, up to x = 4.
constexpr std::array erf_far{-2.21139841,  -3.50604896,  -1.19266291,
                             -0.066740285, 0.0146995648, -0.00184307327};
// 2^r for |r| < 1 / 2.
constexpr std::array exp2_single{1.0,          0.693147215,  0.240222346,
                                 0.0555030838, 0.0096718756, 0.0013407251};

int fraction_bits(const Vec& x) { return x.wide ? 52 : 23; }
int exponent_bias(const Vec& x) { return x.wide ? 1023 : 127; }
Vec as_integer(const Vec& x) { return x.as(x.wide ? GANTRY_UINT64 : GANTRY_UINT32); }

// Adding it rounds a small float to a whole number, which then lies in the sum's low bits.
Vec rounder(const Vec& x, int plus) { return like(x, std::ldexp(1.5, fraction_bits(x)) + plus); }

Vec fused(const Vec& a, const Vec& b, const Vec& c) { return a.emitter->fused(a, b, c); }

// Both keep a NaN.
Vec at_most(const Vec& x, double limit) {
    return x.emitter->emit({Inst::kIdVminps, Inst::kIdVminpd}, like(x, limit), x);
}
Vec at_least(const Vec& x, double limit) {
    return x.emitter->emit({Inst::kIdVmaxps, Inst::kIdVmaxpd}, like(x, limit), x);
}

// `x` is in registers.
Vec polynomial(const Vec& x, Coefficients coefficients) {
    Emitter& emitter = *x.emitter;
    const Vec sum = emitter.fresh_like(x);
    emitter.assign(sum, like(x, coefficients.back()));
    for (std::size_t power = coefficients.size() - 1; power-- > 0;) {
        const Vec coefficient = like(x, coefficients[power]);
        const Operand addend =
            sum.count > 1 ? emitter.in_register(coefficient.part(0)) : coefficient.part(0);
        for (int at = 0; at < sum.count; ++at) {
            emitter.cc.emit(x.wide ? Inst::kIdVfmadd213pd : Inst::kIdVfmadd213ps, sum.parts[at],
                            x.parts[at], addend);
        }
    }
    return sum;
}

// exp(x) = 2^n * (1 + excess).
struct Exponential {
    Vec biased;  // n plus the bias, in the low bits.
    Vec excess;
};

Exponential split_exponential(const Vec& x, int bias, bool is_precise) {
    const double ln2_high = x.wide ? std::numbers::ln2 : double{std::numbers::ln2_v<float>};
    const double ln2_low = x.wide ? 2.3190468138462996e-17 : std::numbers::ln2 - ln2_high;
    const Vec biased = fused(x, like(x, std::numbers::log2e), rounder(x, bias));
    const Vec n = biased - rounder(x, bias);
    const Vec r = fused(n, like(x, -ln2_low), fused(n, like(x, -ln2_high), x));
    return {biased,
            fused(r * r, polynomial(r, is_precise ? Coefficients(exp_double) : exp_single), r)};
}

// 2^n is applied in two halves, so that the result overflows and underflows as it should.
Vec exponential(const Vec& x) {
    const double vanishing = x.wide ? -746 : -104;
    const Vec limited = at_least(at_most(x, x.wide ? 710 : 89), vanishing);
    const auto [biased, excess] = split_exponential(limited, 2 * exponent_bias(x), x.wide);
    const Vec half = as_integer(biased) >> 1;
    const Vec first = (half << fraction_bits(x)).as(x.type);
    const Vec second = ((as_integer(biased) - half) << fraction_bits(x)).as(x.type);
    // Some processors take very long over a product that underflows, but not over one with zero.
    return fused(excess, first, first) * (second & (like(x, vanishing) < limited));
}

// e / (e + 2), where e = exp(2 |x|) - 1.
Vec hyperbolic_tangent(const Vec& x) {
    const Vec size = at_most(apply(GANTRY_OP_ABS, x), 20);
    const auto [biased, excess] = split_exponential(size + size, exponent_bias(x), x.wide);
    const Vec scale = biased << fraction_bits(x);
    const Vec e = fused(excess, scale, scale - like(x, 1));
    return (e / (e + like(x, 2))) | (x & sign_bit(x));
}

// Of a positive normal x, where `zero` is rounder(x, the biased exponent that stands for 2^0).
// x = 2^n * (1 + f) with 1 + f within a factor sqrt(2) of 1; log(1 + f) = 2 atanh(f / (2 + f)).
Vec normal_logarithm(const Vec& x, const Vec& zero, Coefficients series) {
    const int bits = fraction_bits(x);
    const std::uint64_t root_half = x.wide ? 0x3fe6a09e667f3bcd : 0x3f3504f3;
    const Vec word = as_integer(x);
    const Vec moved =
        word + bits_like(word, (static_cast<std::uint64_t>(exponent_bias(x)) << bits) - root_half);
    const Vec n = (rounder(x, 0) | (moved >> bits)) - zero;
    const Vec f =
        ((moved & bits_like(word, (1ULL << bits) - 1)) + bits_like(word, root_half)).as(x.type) -
        like(x, 1);
    const Vec s = f / (f + like(x, 2));
    const Vec squared = s * s;
    const Vec tail = squared * polynomial(squared, series);
    return fused(n, like(x, std::numbers::ln2), fused(s, tail - f, f));
}

Vec logarithm(const Vec& x) {
    const int bits = fraction_bits(x);
    const Vec is_subnormal = x < like(x, std::ldexp(1, 1 - exponent_bias(x)));
    const Vec result = normal_logarithm(
        select(is_subnormal, x * like(x, std::ldexp(1, bits)), x),
        select(is_subnormal, rounder(x, exponent_bias(x) + bits), rounder(x, exponent_bias(x))),
        x.wide ? Coefficients(log_double) : log_single);
    const Vec zero = like(x, 0);
    const Vec unbounded = select(x < like(x, HUGE_VAL), result, x) | (x < zero);
    return select(apply(GANTRY_OP_EQUAL, x, zero), like(x, -HUGE_VAL), unbounded);
}

// |x|^y for float32, by way of float64 and a logarithm good to 10 digits. It is right where x is
// finite and not 0.
Vec power_of_size(const Vec& size, const Vec& y) {
    const Vec x = cast(GANTRY_FLOAT64, size);
    const Vec product =
        cast(GANTRY_FLOAT64, y) *
        normal_logarithm(x, rounder(x, exponent_bias(x)), Coefficients(log_double).first(5));
    const auto [biased, excess] =
        split_exponential(at_least(at_most(product, 100), -110), exponent_bias(x), false);
    const Vec scale = biased << fraction_bits(x);
    return cast(GANTRY_FLOAT32, fused(excess, scale, scale));
}

// The special values of C's pow, given power_of_size.
Vec special_power(const Vec& x, const Vec& y, const Vec& of_size) {
    const auto equal = [](const Vec& a, const Vec& b) { return apply(GANTRY_OP_EQUAL, a, b); };
    const auto has_fraction = [](const Vec& a) {
        return compare_floats(Compare::not_equal, apply(GANTRY_OP_TRUNC, a), a);
    };
    const Vec zero = like(x, 0);
    const Vec one = like(x, 1);
    const Vec infinity = like(x, HUGE_VAL);
    const Vec size = apply(GANTRY_OP_ABS, x);
    const Vec is_finite = size < infinity;
    const Vec limit = select(zero < y, size, select(is_finite, infinity, zero));
    const Vec usual = select(is_finite & (zero < size), of_size, limit);
    const Vec is_odd = has_fraction(y * like(y, 0.5));
    const Vec is_whole = apply(GANTRY_OP_NOT, has_fraction(y));
    const Vec signed_result = usual | (x & sign_bit(x) & is_odd & is_whole);
    const Vec is_nan =
        compare_floats(Compare::unordered, x, y) | ((x < zero) & is_finite & has_fraction(y));
    const Vec is_one = equal(y, zero) | equal(x, one) |
                       (equal(size, one) & equal(apply(GANTRY_OP_ABS, y), infinity));
    return select(is_one, one, signed_result | is_nan);
}

Vec power(const Vec& x, const Vec& y) {
    Emitter& emitter = *x.emitter;
    const Vec result = emitter.copy(power_of_size(apply(GANTRY_OP_ABS, x), y));
    const Vec is_finite = x + apply(GANTRY_OP_ABS, y) < like(x, HUGE_VAL);
    const Vec is_special = apply(GANTRY_OP_NOT, (like(x, 0) < x) & is_finite);
    emitter.if_any(is_special, [&] { emitter.assign(result, special_power(x, y, result)); });
    return result;
}

Vec error_function(const Vec& x) {
    const Vec size = at_most(apply(GANTRY_OP_ABS, x), 4);
    const Vec power = polynomial(size - like(x, erf_split), erf_far);
    const Vec biased = power + rounder(x, exponent_bias(x));
    const Vec rest = power - (biased - rounder(x, exponent_bias(x)));
    const Vec far = like(x, 1) - (polynomial(rest, exp2_single) * (biased << fraction_bits(x)));
    const Vec near = fused(polynomial(size * size, erf_near), size, size);
    return select(size < like(x, erf_split), near, far) | (x & sign_bit(x));
}

}  // namespace

Vec apply_function(gantry_op op, const Vec& a, const Vec& b) {
    switch (op) {
        case GANTRY_OP_EXP: return exponential(a);
        case GANTRY_OP_TANH: return hyperbolic_tangent(a);
        case GANTRY_OP_LOG: return logarithm(a);
        case GANTRY_OP_ERF: return a.wide ? call(op, a, b) : error_function(a);
        case GANTRY_OP_POW: return a.wide ? call(op, a, b) : power(a, b);
        default: return call(op, a, b);
    }
}

}  // namespace gantry::cpu
