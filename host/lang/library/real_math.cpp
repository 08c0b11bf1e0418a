#include "lang/library/real_math.hpp"

#include <bit>
#include <cmath>
#include <numbers>

#include "lang/library/dtypes.hpp"
#include "lang/values/session.hpp"

namespace gantry::lang::library {
namespace {

// Doubles hold every integer below this.
constexpr double exact_integers = 0x1p53;

int bit_width(DType type) { return static_cast<int>(8 * byte_size(type)); }

Term never(const Term& a) { return constant(DType::boolean, 0, a.shape()); }

std::optional<int> known_power_of_two(const Term& divisor) {
    const double value = divisor.known().value_or(0);
    if (value < 1 || value >= exact_integers ||
        !std::has_single_bit(static_cast<std::uint64_t>(value))) {
        return std::nullopt;
    }
    return std::ilogb(value);
}

// Kernels may not divide an integer by 0, nor the least one by -1.
Term safe_divisor(const Term& b) {
    return where(is_signed(b.type()) ? (b == 0) | (b == -1) : b == 0, 1, b);
}

// Whether truncating division rounded up, given its remainder.
Term rounded_up(const Term& rest, const Term& b) {
    if (b.known().value_or(0) > 0) {
        return rest < 0;
    }
    return (rest != 0) & ((rest < 0) ^ (b < 0));
}

Term integer_floor_divide(const Term& a, const Term& b) {
    if (const auto shift = known_power_of_two(b)) {
        return a >> *shift;
    }
    const Term divisor = safe_divisor(b);
    Term quotient = a / divisor;
    if (is_signed(a.type())) {
        quotient = quotient - rounded_up(a - quotient * divisor, b).cast(a.type());
        quotient = where(b == -1, -a, quotient);
    }
    return where(b == 0, 0, quotient);
}

Term float_floor_divide(const Term& a, const Term& b) {
    const Term rest = a % b;
    Term quotient = (a - rest) / b;
    quotient = where(rounded_up(rest, b), quotient - 1, quotient);
    const Term whole = floor(quotient);
    const Term nearest = where(quotient - whole > 0.5, whole + 1, whole);
    return where(b == 0, a / b, where(quotient == 0, copy_sign(quotient, a / b), nearest));
}

Term integer_power(const Term& base, const Term& exponent) {
    const auto known = exponent.known();
    if (known && *known >= 0 && *known < exact_integers) {
        return *known == 0 ? base.filled(1)
                           : whole_power({base}, static_cast<std::uint64_t>(*known)).re;
    }
    if (is_signed(base.type()) && base.size() > 0) {
        session().fail_if_any(exponent < 0,
                              "an integer cannot be raised to a negative power; make it a float");
    }
    Term result = constant(base.type(), 1);
    Term square = base;
    for (int bit = 0; bit < bit_width(base.type()); ++bit) {
        // A fixed base that is even soon wraps to 0, and -1 comes to 1; no later bit then matters.
        if (square.known() == 0 || square.known() == 1) {
            return where((exponent >> bit) != 0, result * square, result);
        }
        result = where(((exponent >> bit) & 1) != 0, result * square, result);
        square = square * square;
    }
    return result;
}

// The exponents here take at most three roundings, which stays within pow's own error.
std::optional<Term> small_power(const Term& base, double exponent) {
    if (exponent == 0) {
        return base.filled(1);
    }
    if (exponent == 0.5) {
        return sqrt(base);
    }
    if (exponent == std::trunc(exponent) && exponent >= -2 && exponent <= 4) {
        const auto count = static_cast<std::uint64_t>(std::abs(exponent));
        return whole_power({exponent < 0 ? 1 / base : base}, count).re;
    }
    if (exponent != 1.5 && exponent != -0.5 && exponent != -1.5) {
        return std::nullopt;
    }
    const Term x = where(base < 0, where(base == -INFINITY, -base, base), abs(base));
    return (exponent > 0 ? x * sqrt(x) : (exponent == -0.5 ? Term(1) : 1 / x) / sqrt(x));
}

// NumPy reads a negative count as a very large one.
Term is_short_count(const Term& count) {
    return count.cast(integer_type(false, byte_size(count.type()))) < bit_width(count.type());
}

}  // namespace

Term sum_of(const Term& a, const Term& b) { return a.type() == DType::boolean ? a | b : a + b; }

Term product_of(const Term& a, const Term& b) { return a.type() == DType::boolean ? a & b : a * b; }

Term minimum(const Term& a, const Term& b) {
    return Term::apply(a.type() == DType::boolean ? GANTRY_OP_AND : GANTRY_OP_MINIMUM, a, b);
}

Term maximum(const Term& a, const Term& b) {
    return Term::apply(a.type() == DType::boolean ? GANTRY_OP_OR : GANTRY_OP_MAXIMUM, a, b);
}

Term absolute(const Term& a) { return is_signed(a.type()) || is_float(a.type()) ? abs(a) : a; }

Term is_nan(const Term& a) {
    return is_float(a.type()) ? Term::apply(GANTRY_OP_NOT_EQUAL, a, a) : never(a);
}

Term is_infinite(const Term& a) { return is_float(a.type()) ? abs(a) == INFINITY : never(a); }

Term is_finite(const Term& a) { return is_float(a.type()) ? abs(a) < INFINITY : ~never(a); }

Term is_nonzero(const Parts& a) {
    const Parts each = a.map([](const Term& part) { return part.cast(DType::boolean); });
    return a.is_complex() ? each.re | each.im : each.re;
}

Term sign(const Term& a) {
    if (is_unsigned(a.type())) {
        return (a != 0).cast(a.type());
    }
    return where(a > 0, 1, where(a < 0, -1, absolute(a)));
}

Term reciprocal(const Term& a) {
    return is_float(a.type()) ? 1 / a : Term(convert(1 / a.cast(DType::float64), a.type()));
}

Term floor_divide(const Term& a, const Term& b) {
    return is_float(a.type()) ? float_floor_divide(a, b) : integer_floor_divide(a, b);
}

Term remainder(const Term& a, const Term& b) {
    if (is_integer(a.type()) && known_power_of_two(b)) {
        return a & (b - 1);
    }
    Term rest = truncated_remainder(a, b);
    if (is_unsigned(a.type())) {
        return rest;
    }
    const Term moved = where(rounded_up(rest, b), rest + b, rest);
    return is_float(a.type()) ? where(rest == 0, copy_sign(constant(a.type(), 0), b), moved)
                              : moved;
}

Term truncated_remainder(const Term& a, const Term& b) {
    return a % (is_float(a.type()) ? b : safe_divisor(b));
}

Term power(const Term& base, const Term& exponent) {
    if (is_integer(base.type())) {
        return integer_power(base, exponent);
    }
    const auto known = exponent.known();
    const auto quick = known ? small_power(base, *known) : std::nullopt;
    return quick ? *quick : Term::apply(GANTRY_OP_POW, base, exponent);
}

Parts whole_power(const Parts& base, std::uint64_t exponent) {
    if (exponent == 1) {
        return base;
    }
    const Parts rest = whole_power(base * base, exponent / 2);
    return exponent % 2 == 1 ? base * rest : rest;
}

Term shift_left(const Term& a, const Term& count) {
    return where(is_short_count(count), a << (count & (bit_width(a.type()) - 1)), 0);
}

Term shift_right(const Term& a, const Term& count) {
    const Term is_short = is_short_count(count);
    const Term shifted = a >> where(is_short, count, bit_width(a.type()) - 1);
    return is_signed(a.type()) ? shifted : where(is_short, shifted, 0);
}

Term bits_of(const Term& a) { return a.bitcast(integer_type(true, byte_size(a.type()))); }

Term sign_bit(const Term& a) { return bits_of(a) < 0; }

Term copy_sign(const Term& magnitude, const Term& sign) {
    const Term size = abs(magnitude.like(sign));
    return where(sign_bit(sign), -size, size);
}

Term next_after(const Term& from, const Term& towards) {
    const Term bits = bits_of(from);
    const Term stepped = where((from < towards) ^ (from < 0), bits + 1, bits - 1);
    const Term tiniest = constant(bits.type(), 1).bitcast(from.type());
    const Term next = where(from == 0, copy_sign(tiniest, towards), stepped.bitcast(from.type()));
    return where(is_nan(from) | is_nan(towards), NAN, where(from == towards, towards, next));
}

Term log_add_exp(const Term& a, const Term& b) {
    return where(a == b, a + std::numbers::ln2, maximum(a, b) + log1p(exp(-abs(a - b))));
}

}  // namespace gantry::lang::library
