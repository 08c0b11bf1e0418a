#include <numbers>

#include "lang/library/complex_math.hpp"
#include "lang/library/real_math.hpp"
#include "lang/library/series.hpp"
#include "lang/library/ufunc.hpp"

namespace gantry::lang::library {
namespace {

// Each of these serves both real and complex operands.
constexpr auto same = [](const auto& a) { return a; };
constexpr auto negated = [](const auto& a) { return -a; };
constexpr auto squared = [](const auto& a) { return a * a; };

template <gantry_op op>
Term rounded(const Term& a) {
    return is_float(a.type()) ? Term::apply(op, a) : a;
}

template <Ufunc::Unary function>
Parts each_part(const Parts& z) {
    return z.map(function);
}

template <Ufunc::Binary function>
Term with_operands_swapped(const Term& a, const Term& b) {
    return function(b, a);
}

template <Term (*compare)(const Parts&, const Parts&), bool swap = false>
Parts compared(const Parts& a, const Parts& b) {
    return {swap ? compare(b, a) : compare(a, b)};
}

template <Ufunc::Binary function>
Term ignoring_nan(const Term& a, const Term& b) {
    return where(is_nan(a), b, where(is_nan(b), a, function(a, b)));
}

// NumPy computes degrees and radians from pi as the type holds it.
Term pi_like(const Term& a) { return constant(a.type(), std::numbers::pi); }

constexpr Ufunc::Binary less = binary_op<GANTRY_OP_LESS>;
constexpr Ufunc::Binary less_equal = binary_op<GANTRY_OP_LESS_EQUAL>;

constexpr Ufunc ufuncs[] = {
    {"np.add", Rule::same, sum_of, operator+ },
     {"np.subtract", Rule::not_bools, binary_op<GANTRY_OP_SUBTRACT>,
      Ufunc::ComplexBinary(operator-)},
     {
         "np.multiply",
         Rule::same,
         product_of,
         operator* },
         {"np.divide np.true_divide", Rule::quotient, binary_op<GANTRY_OP_DIVIDE>, complex::divide},
         {"np.floor_divide", Rule::numbers, floor_divide},
         {"np.remainder np.mod", Rule::numbers, remainder},
         {"np.fmod", Rule::numbers, truncated_remainder},
         {"np.power np.pow", Rule::numbers, power, complex::power},
         {"np.minimum", Rule::same, minimum, complex::minimum},
         {"np.maximum", Rule::same, maximum, complex::maximum},
         {"np.fmin", Rule::same, ignoring_nan<minimum>},
         {"np.fmax", Rule::same, ignoring_nan<maximum>},

         {"np.positive", Rule::not_bools, Ufunc::Unary(same), same},
         {"np.negative", Rule::not_bools, Ufunc::Unary(negated), negated},
         {"np.square", Rule::numbers, Ufunc::Unary(squared), squared},
         {"np.reciprocal", Rule::numbers, reciprocal, complex::reciprocal},
         {"np.conjugate np.conj", Rule::numbers, Ufunc::Unary(same), conjugate},
         {"np.sign", Rule::not_bools, sign, complex::sign},
         {"np.abs np.absolute", Rule::same, absolute,
          [](const Parts& z) { return Parts{hypot(z.re, z.im)}; }},
         {"np.fabs", Rule::floats, abs},
         {"np.floor", Rule::same, rounded<GANTRY_OP_FLOOR>},
         {"np.ceil", Rule::same, rounded<GANTRY_OP_CEIL>},
         {"np.trunc", Rule::same, rounded<GANTRY_OP_TRUNC>},
         {"np.rint", Rule::floats, rint, each_part<rint>},

         {"np.equal", Rule::comparison, binary_op<GANTRY_OP_EQUAL>, compared<complex::equal>},
         {"np.not_equal", Rule::comparison, binary_op<GANTRY_OP_NOT_EQUAL>,
          [](const Parts& a, const Parts& b) { return Parts{~complex::equal(a, b)}; }},
         {"np.less", Rule::comparison, less, compared<complex::less>},
         {"np.less_equal", Rule::comparison, less_equal, compared<complex::less_equal>},
         {"np.greater", Rule::comparison, with_operands_swapped<less>,
          compared<complex::less, true>},
         {"np.greater_equal", Rule::comparison, with_operands_swapped<less_equal>,
          compared<complex::less_equal, true>},
         {"np.isnan", Rule::same, is_nan, [](const Parts& z) { return Parts{complex::is_nan(z)}; }},
         {"np.isinf", Rule::same, is_infinite,
          [](const Parts& z) { return Parts{is_infinite(z.re) | is_infinite(z.im)}; }},
         {"np.isfinite", Rule::same, is_finite,
          [](const Parts& z) { return Parts{is_finite(z.re) & is_finite(z.im)}; }},
         {"np.signbit", Rule::floats, sign_bit},

         {"np.logical_and", Rule::truths, binary_op<GANTRY_OP_AND>},
         {"np.logical_or", Rule::truths, binary_op<GANTRY_OP_OR>},
         {"np.logical_xor", Rule::truths, binary_op<GANTRY_OP_XOR>},
         {"np.logical_not", Rule::truths, unary_op<GANTRY_OP_NOT>},
         {"np.bitwise_and", Rule::bits, binary_op<GANTRY_OP_AND>},
         {"np.bitwise_or", Rule::bits, binary_op<GANTRY_OP_OR>},
         {"np.bitwise_xor", Rule::bits, binary_op<GANTRY_OP_XOR>},
         {"np.invert np.bitwise_invert np.bitwise_not", Rule::bits, unary_op<GANTRY_OP_NOT>},
         {"np.left_shift np.bitwise_left_shift", Rule::integers, shift_left},
         {"np.right_shift np.bitwise_right_shift", Rule::integers, shift_right},

         {"np.sqrt", Rule::floats, sqrt, complex::sqrt},
         {"np.cbrt", Rule::floats, cube_root},
         {"np.exp", Rule::floats, exp, complex::exp},
         {"np.exp2", Rule::floats, power_of_two},
         {"np.expm1", Rule::floats, expm1, complex::expm1},
         {"np.log", Rule::floats, log, complex::log},
         {"np.log1p", Rule::floats, log1p, complex::log1p},
         {"np.log2", Rule::floats, unary_op<GANTRY_OP_LOG2>, complex::log2},
         {"np.log10", Rule::floats, unary_op<GANTRY_OP_LOG10>, complex::log10},
         {"np.logaddexp", Rule::floats, log_add_exp},
         {"np.sin", Rule::floats, sin, complex::sin},
         {"np.cos", Rule::floats, cos, complex::cos},
         {"np.tan", Rule::floats, unary_op<GANTRY_OP_TAN>, complex::tan},
         {"np.arcsin np.asin", Rule::floats, unary_op<GANTRY_OP_ASIN>, complex::asin},
         {"np.arccos np.acos", Rule::floats, unary_op<GANTRY_OP_ACOS>, complex::acos},
         {"np.arctan np.atan", Rule::floats, unary_op<GANTRY_OP_ATAN>, complex::atan},
         {"np.sinh", Rule::floats, sinh, complex::sinh},
         {"np.cosh", Rule::floats, cosh, complex::cosh},
         {"np.tanh", Rule::floats, unary_op<GANTRY_OP_TANH>, complex::tanh},
         {"np.arcsinh np.asinh", Rule::floats, asinh, complex::asinh},
         {"np.arccosh np.acosh", Rule::floats, unary_op<GANTRY_OP_ACOSH>, complex::acosh},
         {"np.arctanh np.atanh", Rule::floats, unary_op<GANTRY_OP_ATANH>, complex::atanh},
         {"np.arctan2 np.atan2", Rule::floats, atan2},
         {"np.hypot", Rule::floats, hypot},
         {"np.copysign", Rule::floats, copy_sign},
         {"np.nextafter", Rule::floats, next_after},
         {"np.radians np.deg2rad", Rule::floats,
          [](const Term& a) { return a * (pi_like(a) / 180); }},
         {"np.degrees np.rad2deg", Rule::floats,
          [](const Term& a) { return a * (180 / pi_like(a)); }},
         {"scipy.special.erf", Rule::quotient, unary_op<GANTRY_OP_ERF>},
         {"scipy.special.erfc", Rule::quotient, unary_op<GANTRY_OP_ERFC>},
    };

}  // namespace

std::span<const Ufunc> all_ufuncs() { return ufuncs; }

}  // namespace gantry::lang::library
