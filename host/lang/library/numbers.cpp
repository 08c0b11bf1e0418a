#include "lang/library/numbers.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <compare>
#include <utility>

#include "lang/printing/number_text.hpp"

namespace gantry::lang::library {
namespace {

// Sign and magnitude, so it holds any product of two Python integers.
using Wide = boost::multiprecision::int128_t;
using Complex = std::complex<double>;
using Op = BinaryOperator;

[[noreturn]] void refuse_overflow() {
    refuse("this integer is outside -2**63 to 2**64 - 1; use floats, or np.uint64, which wraps");
}

[[noreturn]] void refuse_operands(Op op, std::string_view kind) {
    refuse("'", spelling(op), "' does not take ", kind);
}

Wide wide(const Number& number) {
    if (const auto* value = std::get_if<std::int64_t>(&number)) {
        return *value;
    }
    const auto* large = std::get_if<std::uint64_t>(&number);
    return large != nullptr ? *large : std::get<bool>(number);
}

Number narrowed(const Wide& value) {
    if (value < INT64_MIN || value > UINT64_MAX) {
        refuse_overflow();
    }
    return value > INT64_MAX ? Number(static_cast<std::uint64_t>(value))
                             : Number(static_cast<std::int64_t>(value));
}

bool is_whole(const Number& number) { return kind_of(number) <= NumberKind::integer; }

template <typename Divisor>
void require_nonzero(const Divisor& divisor) {
    if (divisor == Divisor(0)) {
        refuse("division by zero; a NumPy number, such as np.float64(1), would give inf or nan");
    }
}

Wide floor_modulo(const Wide& a, const Wide& b) {
    require_nonzero(b);
    const Wide rest = a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

Wide floor_quotient(const Wide& a, const Wide& b) { return (a - floor_modulo(a, b)) / b; }

Number integer_power(Wide base, Wide exponent) {
    Wide result = 1;
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2 == 1) {
            result = wide(narrowed(result * base));
        }
        if (exponent > 1) {
            base = wide(narrowed(base * base));
        }
    }
    return narrowed(result);
}

// On two's complement with endless sign bits, as in Python.
template <typename Combine>
Number bitwise(const Wide& a, const Wide& b, const Combine& combine) {
    const Wide span = Wide(1) << 64;
    const Wide low = combine(floor_modulo(a, span), floor_modulo(b, span));
    return narrowed(combine(a < 0 ? 1 : 0, b < 0 ? 1 : 0) != 0 ? low - span : low);
}

Number shifted(Op op, const Wide& a, const Wide& count) {
    if (count < 0) {
        refuse("a shift count cannot be negative; shift the other way");
    }
    const Wide factor = Wide(1) << static_cast<int>(std::min<Wide>(count, 64));
    return narrowed(op == Op::shift_left ? a * factor : floor_quotient(a, factor));
}

Complex complex_power(Complex base, Complex exponent) {
    if (exponent == 0.0) {
        return 1;
    }
    if (base == 0.0) {
        require_nonzero(exponent.imag() == 0 && exponent.real() > 0 ? 1 : 0);
        return 0;
    }
    const double whole = exponent.real();
    if (exponent.imag() != 0 || whole != std::trunc(whole) || std::abs(whole) > 100) {
        const double size = std::abs(base);
        const double angle = std::arg(base);
        return std::polar(std::pow(size, whole) / std::exp(angle * exponent.imag()),
                          angle * whole + exponent.imag() * std::log(size));
    }
    Complex result = 1;
    for (auto rest = static_cast<int>(std::abs(whole)); rest > 0; rest /= 2, base *= base) {
        result = rest % 2 == 1 ? result * base : result;
    }
    return whole < 0 ? 1.0 / result : result;
}

Number float_power(double base, double exponent) {
    const bool are_finite = std::isfinite(base) && std::isfinite(exponent);
    if (are_finite && exponent < 0) {
        require_nonzero(base);
    }
    if (are_finite && base < 0 && exponent != std::trunc(exponent)) {
        return complex_power(base, exponent);
    }
    const double result = std::pow(base, exponent);
    if (are_finite && std::isinf(result)) {
        refuse("this power is too large for a float");
    }
    return result;
}

// The quotient and the remainder.
std::pair<double, double> float_division(double a, double b) {
    require_nonzero(b);
    double rest = std::fmod(a, b);
    double quotient = (a - rest) / b;
    if (rest == 0) {
        rest = std::copysign(0.0, b);
    } else if ((rest < 0) != (b < 0)) {
        rest += b;
        quotient -= 1;
    }
    const double whole = std::floor(quotient);
    if (quotient == 0) {
        return {std::copysign(0.0, a / b), rest};
    }
    return {quotient - whole > 0.5 ? whole + 1 : whole, rest};
}

Number float_arithmetic(Op op, double a, double b) {
    switch (op) {
        case Op::add: return a + b;
        case Op::subtract: return a - b;
        case Op::multiply: return a * b;
        case Op::divide: require_nonzero(b); return a / b;
        case Op::floor_divide: return float_division(a, b).first;
        case Op::modulo: return float_division(a, b).second;
        case Op::power: return float_power(a, b);
        default: refuse_operands(op, "floats; put comparisons in brackets, or convert with int()");
    }
}

Number integer_quotient(const Wide& a, const Wide& b) {
    require_nonzero(b);
    if (boost::multiprecision::abs(a) <= Wide(1) << 53 &&
        boost::multiprecision::abs(b) <= Wide(1) << 53) {
        return static_cast<double>(a) / static_cast<double>(b);
    }
    return static_cast<double>(static_cast<long double>(a) / static_cast<long double>(b));
}

Number integer_arithmetic(Op op, const Wide& a, const Wide& b) {
    switch (op) {
        case Op::add: return narrowed(a + b);
        case Op::subtract: return narrowed(a - b);
        case Op::multiply: return narrowed(a * b);
        case Op::divide: return integer_quotient(a, b);
        case Op::floor_divide: return narrowed(floor_quotient(a, b));
        case Op::modulo: return narrowed(floor_modulo(a, b));
        case Op::power:
            return b < 0 ? float_power(static_cast<double>(a), static_cast<double>(b))
                         : integer_power(a, b);
        case Op::bit_and: return bitwise(a, b, std::bit_and());
        case Op::bit_or: return bitwise(a, b, std::bit_or());
        case Op::bit_xor: return bitwise(a, b, std::bit_xor());
        case Op::shift_left:
        case Op::shift_right: return shifted(op, a, b);
        default: refuse_operands(op, "numbers; use '*'");
    }
}

Number complex_arithmetic(Op op, Complex a, Complex b) {
    switch (op) {
        case Op::add: return a + b;
        case Op::subtract: return a - b;
        case Op::multiply: return a * b;
        case Op::divide: require_nonzero(b); return a / b;
        case Op::power: return complex_power(a, b);
        default: refuse_operands(op, "complex numbers; use .real, .imag or abs()");
    }
}

// Exact, also between an int and a float.
std::partial_ordering order_of(const Number& a, const Number& b) {
    const std::partial_ordering rough = real_value(a) <=> real_value(b);
    if (rough != std::partial_ordering::equivalent || (!is_whole(a) && !is_whole(b))) {
        return rough;
    }
    const auto exact = [](const Number& n) { return is_whole(n) ? wide(n) : Wide(real_value(n)); };
    return exact(a).compare(exact(b)) <=> 0;
}

bool comparison(Op op, const Number& a, const Number& b) {
    if ((op == Op::equal || op == Op::not_equal) &&
        std::max(kind_of(a), kind_of(b)) == NumberKind::complex) {
        return (complex_value(a) == complex_value(b)) == (op == Op::equal);
    }
    const std::partial_ordering order = order_of(a, b);
    switch (op) {
        case Op::equal: return std::is_eq(order);
        case Op::not_equal: return !std::is_eq(order);
        case Op::less: return std::is_lt(order);
        case Op::less_equal: return std::is_lteq(order);
        case Op::greater: return std::is_gt(order);
        default: return std::is_gteq(order);
    }
}

Number arithmetic(Op op, const Number& a, const Number& b) {
    if (op >= Op::equal) {
        return comparison(op, a, b);
    }
    const NumberKind kind = std::max(kind_of(a), kind_of(b));
    if (kind == NumberKind::complex) {
        return complex_arithmetic(op, complex_value(a), complex_value(b));
    }
    if (kind == NumberKind::real) {
        return float_arithmetic(op, real_value(a), real_value(b));
    }
    const Number result = integer_arithmetic(op, wide(a), wide(b));
    const bool stays_bool = kind == NumberKind::boolean && op >= Op::bit_and && op <= Op::bit_xor;
    return stays_bool ? number_bool(result, {}) : result;
}

template <std::size_t... ops>
constexpr auto each_operator(std::index_sequence<ops...> /*unused*/) {
    return std::array<NumberFunction, sizeof...(ops)>{
        [](const Number& a, const Number& b) { return arithmetic(Op{ops}, a, b); }...};
}

Number positive(const Number& a, const Number& /*unused*/) {
    return is_whole(a) ? narrowed(wide(a)) : a;
}

Number negative(const Number& a, const Number& /*unused*/) {
    if (is_whole(a)) {
        return narrowed(-wide(a));
    }
    return kind_of(a) == NumberKind::real ? Number(-real_value(a)) : Number(-complex_value(a));
}

Number inverted(const Number& a, const Number& /*unused*/) {
    if (!is_whole(a)) {
        refuse("'~' takes integers; use 'not' for a condition");
    }
    return narrowed(-wide(a) - 1);
}

Number is_zero(const Number& a, const Number& /*unused*/) { return complex_value(a) == 0.0; }

}  // namespace

NumberFunction number_function(BinaryOperator op) {
    constexpr auto count = static_cast<std::size_t>(Op::greater_equal) + 1;
    static constexpr auto functions = each_operator(std::make_index_sequence<count>());
    return functions.at(static_cast<std::size_t>(op));
}

NumberFunction number_function(UnaryOperator op) {
    return std::array{positive, negative, inverted, is_zero}[static_cast<std::size_t>(op)];
}

std::complex<double> complex_value(const Number& number) {
    return std::visit([](auto value) { return Complex(value); }, number);
}

double real_value(const Number& number) {
    if (kind_of(number) == NumberKind::complex) {
        refuse("a real number is needed here, not a complex one; use .real, .imag or abs()");
    }
    return complex_value(number).real();
}

Number whole_number(double value) {
    if (!std::isfinite(value)) {
        refuse(number_text(value), " cannot become an integer");
    }
    if (value < -0x1p63 || value >= 0x1p64) {
        refuse_overflow();
    }
    return value >= 0x1p63 ? Number(static_cast<std::uint64_t>(value))
                           : Number(static_cast<std::int64_t>(value));
}

Number number_abs(const Number& a, const Number& /*unused*/) {
    return is_whole(a) ? narrowed(boost::multiprecision::abs(wide(a))) : std::abs(complex_value(a));
}

Number number_int(const Number& a, const Number& /*unused*/) {
    return is_whole(a) ? narrowed(wide(a)) : whole_number(std::trunc(real_value(a)));
}

Number number_float(const Number& a, const Number& /*unused*/) { return real_value(a); }

Number number_bool(const Number& a, const Number& /*unused*/) { return complex_value(a) != 0.0; }

Number number_complex(const Number& real, const Number& imaginary) {
    return Complex(real_value(real), real_value(imaginary));
}

Number number_round(const Number& a, const Number& /*unused*/) {
    return is_whole(a) ? narrowed(wide(a)) : whole_number(std::nearbyint(real_value(a)));
}

Number number_round_to(const Number& a, const Number& digits) {
    constexpr double all_decimals = 330;
    const int places =
        static_cast<int>(std::clamp(real_value(digits), -all_decimals, all_decimals));
    if (is_whole(a)) {
        const Wide unit = pow(Wide(10), std::clamp(-places, 0, 21));
        const Wide count = floor_quotient(wide(a), unit);
        const Wide twice_rest = 2 * floor_modulo(wide(a), unit);
        const bool rounds_up = twice_rest > unit || (twice_rest == unit && count % 2 != 0);
        return narrowed((count + (rounds_up ? 1 : 0)) * unit);
    }
    double value = real_value(a);
    if (places < 0 && std::isfinite(value)) {
        const double rest = std::remainder(value, std::pow(10.0, -places));
        return std::copysign(value - rest, value);
    }
    const std::string decimal =
        rounded_digits(value, std::chars_format::fixed, std::max(places, 0));
    fast_float::from_chars(decimal.data(), decimal.data() + decimal.size(), value);
    return value;
}

Number number_min(const Number& a, const Number& b) { return std::is_lt(order_of(b, a)) ? b : a; }

Number number_max(const Number& a, const Number& b) { return std::is_gt(order_of(b, a)) ? b : a; }

}  // namespace gantry::lang::library
