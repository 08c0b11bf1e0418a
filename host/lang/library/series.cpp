#include "lang/library/series.hpp"

#include <cmath>
#include <numbers>

#include "lang/library/real_math.hpp"

namespace gantry::lang::library {
namespace {

int fraction_bits(const Term& a) { return is_single(a) ? 23 : 52; }
int exponent_bias(const Term& a) { return is_single(a) ? 127 : 1023; }

// Taylor's series of 2^a, which ends below the last bit where |a| <= 1/2.
Term small_power_of_two(const Term& a) {
    const auto coefficient = [](int power) {
        return std::pow(std::numbers::ln2, power) / std::tgamma(power + 1);
    };
    const int degree = is_single(a) ? 7 : 13;
    Term sum = coefficient(degree);
    for (int power = degree - 1; power >= 0; --power) {
        sum = (sum * a) + coefficient(power);
    }
    return sum;
}

// Within 4%, for a positive normal number, whose bits are nearly a multiple of its logarithm.
Term rough_inverse_cube_root(const Term& a) {
    constexpr double least_error_shift = 0.0662;
    const int half_width = is_single(a) ? 16 : 32;
    const Term third = (bits_of(a) >> half_width) * std::floor(std::ldexp(1, half_width) / 3);
    const double offset = (exponent_bias(a) * 4.0 / 3) - least_error_shift;
    return (std::floor(std::ldexp(offset, fraction_bits(a))) - third).bitcast(a.type());
}

}  // namespace

// The whole part of the exponent is applied in two halves, so that the result overflows and
// underflows as it should.
Term power_of_two(const Term& a) {
    const double limit = 1.5 * exponent_bias(a);
    const Term limited = where(a > limit, limit, where(a < -limit, -limit, a));
    const Term whole = rint(limited);
    // The lowest bits of this sum hold the sum of both halves' biased exponents.
    const Term both = bits_of(whole + (std::ldexp(1, fraction_bits(a)) + (2 * exponent_bias(a))));
    const Term first = both >> 1;
    const auto factor = [&](const Term& biased) {
        return (biased << fraction_bits(a)).bitcast(a.type());
    };
    return small_power_of_two(limited - whole) * factor(first) * factor(both - first);
}

// Refines a guess at the root's reciprocal, which takes no division, and ends with one step of
// Newton's method, which makes the roots of cubes exact.
Term cube_root(const Term& a) {
    constexpr double scale = 0x1p18;  // Its cube makes any subnormal number normal.
    const Term is_small = abs(a) < 1;
    const Term scaled = where(is_small, a * (scale * scale * scale), a);
    const Term size = abs(scaled);
    const auto error_of = [&](const Term& guess) { return 1 - (size * guess * (guess * guess)); };

    Term inverse = rough_inverse_cube_root(size);
    const Term error = error_of(inverse);
    inverse = inverse + (inverse * error * (1.0 / 3 + error * (2.0 / 9 + error * (14.0 / 81))));
    if (!is_single(a)) {
        inverse = inverse + (inverse * (1.0 / 3) * error_of(inverse));
    }
    const Term near = scaled * (inverse * inverse);
    const Term root = near + ((scaled / (near * near) - near) * (1.0 / 3));
    const Term is_zero_or_infinite = a + a == a;
    return where(is_zero_or_infinite, a, where(is_small, root * (1 / scale), root));
}

}  // namespace gantry::lang::library
