#include "lang/library/complex_math.hpp"

#include <cmath>
#include <numbers>

#include "lang/library/real_math.hpp"

namespace gantry::lang::library::complex {
namespace {

namespace real = library;

// Whole exponents below this size are multiplied out, as in NumPy.
constexpr double most_multiplications = 100;

// A product in which a zero factor beats an infinite or unknown one.
Term times_or_zero(const Term& factor, const Term& other) {
    return where(factor == 0, factor * copy_sign(1, where(real::is_nan(other), 1, other)),
                 factor * other);
}

// The square roots of 1 - z and 1 + z, from which Kahan's formulas avoid cancellation.
std::pair<Parts, Parts> roots_beside_one(const Parts& z) {
    return {sqrt({1 - z.re, -z.im}), sqrt({1 + z.re, z.im})};
}

// Those formulas overflow for a huge z, where 1 - z * z is just -z * z.
Term is_huge(const Parts& z) {
    const double huge = is_single(z.re) ? 1e10 : 1e20;
    return (abs(z.re) > huge) | (abs(z.im) > huge);
}

Term log_of_twice_size(const Parts& z) { return log(z).re + std::numbers::ln2; }

}  // namespace

// Smith's method, which overflows only if the quotient does.
Parts divide(const Parts& a, const Parts& b) {
    const Term is_wide = abs(b.re) >= abs(b.im);
    const Term large = where(is_wide, b.re, b.im);
    const Term small = where(is_wide, b.im, b.re);
    const Term ratio = small / large;
    const Term scale = 1 / (large + small * ratio);
    const Parts unscaled = where(is_wide, Parts{a.re + a.im * ratio, a.im - a.re * ratio},
                                 Parts{a.re * ratio + a.im, a.im * ratio - a.re});
    return where(is_nonzero(b), unscaled * Parts{scale},
                 a.map([](const Term& part) { return part * INFINITY; }));
}

Parts reciprocal(const Parts& z) {
    const Term is_wide = abs(z.im) <= abs(z.re);
    const Term large = where(is_wide, z.re, z.im);
    const Term small = where(is_wide, z.im, z.re);
    const Term ratio = small / large;
    const Term size = large + small * ratio;
    return {where(is_wide, 1, ratio) / size, -where(is_wide, ratio, 1) / size};
}

Parts power(const Parts& base, const Parts& exponent) {
    Parts one{base.re.filled(1), base.re.filled(0)};
    const double whole = exponent.im.known() == 0 ? exponent.re.known().value_or(NAN) : NAN;
    if (whole == 0) {
        return one;
    }
    if (whole == 0.5) {
        return sqrt(base);
    }
    Parts result;
    if (whole == std::trunc(whole) && std::abs(whole) < most_multiplications) {
        result = whole_power(base, static_cast<std::uint64_t>(std::abs(whole)));
        if (whole > 0) {
            return result;
        }
        result = divide(one, result);
    } else {
        result = exp(exponent * log(base));
    }
    const Term of_zero = where(exponent.re > 0, 0, constant(base.re.type(), NAN));
    return where(is_nonzero(exponent), where(is_nonzero(base), result, Parts{of_zero, of_zero}),
                 one);
}

Parts sign(const Parts& z) {
    const Term size = hypot(z.re, z.im);
    const Parts infinite = z.map(is_infinite);
    const Parts towards_infinity = z.map([&](const Term& part) {
        return where(infinite.re & infinite.im, NAN, where(is_infinite(part), real::sign(part), 0));
    });
    return where(infinite.re | infinite.im, towards_infinity,
                 z.map([&](const Term& part) { return where(size == 0, 0, part / size); }));
}

Parts sqrt(const Parts& z) {
    // Scaling by an even power of two keeps the sum from overflowing and subnormals from rounding.
    const Term is_small = (abs(z.re) < 1) & (abs(z.im) < 1);
    const Term root_scale = where(is_small, 0x1p27, constant(z.re.type(), 0.5));
    const Parts scaled = z * Parts{root_scale * root_scale};
    const Term major =
        real::sqrt((abs(scaled.re) + hypot(scaled.re, scaled.im)) * 0.5) / root_scale;
    const Term minor = where(major == 0, 0, abs(z.im) / (2 * major));
    const Term is_left = z.re < 0;
    const Term overflows = is_infinite(z.im);
    return {where(overflows, INFINITY, where(is_left, minor, major)),
            where(overflows, z.im, copy_sign(where(is_left, major, minor), z.im))};
}

Parts exp(const Parts& z) {
    // In two factors where e^x alone would overflow.
    const double limit = is_single(z.re) ? 88 : 709;
    const Term is_large = z.re > limit;
    const Term size = real::exp(where(is_large, z.re - limit, z.re));
    const Term rest = where(is_large, constant(z.re.type(), std::exp(limit)), 1);
    const Term has_no_angle = is_infinite(z.re) & ~is_finite(z.im);
    return {
        where(has_no_angle, size, real::cos(z.im) * size * rest),
        where(z.im == 0, z.im, where(has_no_angle & (z.re < 0), 0, real::sin(z.im) * size * rest))};
}

Parts expm1(const Parts& z) {
    const Term half_sine = real::sin(z.im / 2);
    return {real::expm1(z.re) * real::cos(z.im) - 2 * half_sine * half_sine,
            real::exp(z.re) * real::sin(z.im)};
}

Parts log(const Parts& z) {
    const Term large = real::maximum(abs(z.re), abs(z.im));
    const Term small = real::minimum(abs(z.re), abs(z.im));
    const Term is_big = large > 2;
    const Term halving = where(is_big, 0.5, constant(z.re.type(), 1));
    const Term far = real::log(hypot(z.re * halving, z.im * halving));
    const Term near_one = real::log1p((large - 1) * (large + 1) + small * small) * 0.5;
    return {where(is_big, far + std::numbers::ln2, where(large >= 0.5, near_one, far)),
            atan2(z.im, z.re)};
}

Parts log1p(const Parts& z) { return {real::log(hypot(z.re + 1, z.im)), atan2(z.im, z.re + 1)}; }

Parts log2(const Parts& z) { return log(z) * Parts{std::numbers::log2e}; }

Parts log10(const Parts& z) { return log(z) * Parts{std::numbers::log10e}; }

Parts sinh(const Parts& z) {
    const Term has_no_angle = is_infinite(z.re) & ~is_finite(z.im);
    return {where(has_no_angle, INFINITY, times_or_zero(real::sinh(z.re), real::cos(z.im))),
            times_or_zero(real::sin(z.im), real::cosh(z.re))};
}

Parts cosh(const Parts& z) {
    const Term has_no_angle = is_infinite(z.re) & ~is_finite(z.im);
    const Term sine = real::sin(z.im);
    const Term growth = real::sinh(z.re);
    return {where(has_no_angle, INFINITY, real::cosh(z.re) * real::cos(z.im)),
            where(sine == 0, times_or_zero(sine, growth), times_or_zero(growth, sine))};
}

Parts tanh(const Parts& z) {
    const Term growth = real::sinh(z.re);
    const Term cosine = real::cos(z.im);
    const Term turn = real::sin(z.im) * cosine;
    const Term size = growth * growth + cosine * cosine;
    const Term far_turn = where(is_infinite(z.re) & ~is_finite(z.im), 0, turn);
    const Term is_far = (abs(z.re) > (is_single(z.re) ? 11 : 22)) & ~real::is_nan(far_turn);
    return where(is_far, Parts{copy_sign(1, z.re), 4 * far_turn * real::exp(-2 * abs(z.re))},
                 Parts{where(z.re == 0, z.re, growth * real::cosh(z.re) / size),
                       where(z.im == 0, z.im, turn / size)});
}

Parts sin(const Parts& z) { return swapped(sinh(swapped(z))); }

Parts cos(const Parts& z) { return cosh(over_i(z)); }

Parts tan(const Parts& z) { return swapped(tanh(swapped(z))); }

Parts asin(const Parts& z) {
    const auto [below, above] = roots_beside_one(z);
    const Parts near{atan2(z.re, below.re * above.re - below.im * above.im),
                     real::asinh(below.re * above.im - below.im * above.re)};
    const Parts result = where(
        is_huge(z), Parts{atan2(z.re, abs(z.im)), copy_sign(log_of_twice_size(z), z.im)}, near);
    return {where(z.re == 0, z.re, result.re), result.im};
}

Parts acos(const Parts& z) {
    const auto [below, above] = roots_beside_one(z);
    const Term angle = where(is_huge(z), atan2(abs(z.im), z.re), 2 * atan2(below.re, above.re));
    return {where(z.re == 0, std::numbers::pi / 2, angle), -asin(z).im};
}

Parts asinh(const Parts& z) { return swapped(asin(swapped(z))); }

Parts acosh(const Parts& z) {
    const Parts angle = acos(z);
    return {abs(angle.im), copy_sign(angle.re, z.im)};
}

Parts atanh(const Parts& z) {
    const Term x = abs(z.re);
    const Term distance = hypot(1 - x, z.im);
    const Term is_at_pole = distance < 1e-10;
    const Parts near{where(is_at_pole, (std::numbers::ln2 - real::log(distance)) / 2,
                           real::log1p(4 * x / (distance * distance)) / 4),
                     atan2(2 * z.im, (1 - x) * (1 + x) - z.im * z.im) / 2};
    const Parts far{where(is_infinite(distance), 0, x / distance / distance),
                    where(real::is_nan(z.im), z.im, copy_sign(std::numbers::pi / 2, z.im))};
    const Parts result = where(is_huge(z) & (is_infinite(distance) | ~is_nan(z)), far, near);
    return {where(x == 0, z.re, copy_sign(result.re, z.re)), result.im};
}

Parts atan(const Parts& z) { return swapped(atanh(swapped(z))); }

Parts minimum(const Parts& a, const Parts& b) { return where(is_nan(a) | less_equal(a, b), a, b); }

Parts maximum(const Parts& a, const Parts& b) { return where(is_nan(a) | less_equal(b, a), a, b); }

Term equal(const Parts& a, const Parts& b) { return (a.re == b.re) & (a.im == b.im); }

Term less(const Parts& a, const Parts& b) {
    return ((a.re < b.re) & ~real::is_nan(a.im) & ~real::is_nan(b.im)) |
           ((a.re == b.re) & (a.im < b.im));
}

Term less_equal(const Parts& a, const Parts& b) { return less(a, b) | equal(a, b); }

Term is_nan(const Parts& z) { return real::is_nan(z.re) | real::is_nan(z.im); }

}  // namespace gantry::lang::library::complex
