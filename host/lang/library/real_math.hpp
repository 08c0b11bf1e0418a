// NumPy's elementwise functions of real types, over the kernels' primitives.
#pragma once

#include "lang/library/term.hpp"

namespace gantry::lang::library {

inline constexpr auto abs = unary_op<GANTRY_OP_ABS>;
inline constexpr auto sqrt = unary_op<GANTRY_OP_SQRT>;
inline constexpr auto floor = unary_op<GANTRY_OP_FLOOR>;
inline constexpr auto rint = unary_op<GANTRY_OP_RINT>;
inline constexpr auto exp = unary_op<GANTRY_OP_EXP>;
inline constexpr auto expm1 = unary_op<GANTRY_OP_EXPM1>;
inline constexpr auto log = unary_op<GANTRY_OP_LOG>;
inline constexpr auto log1p = unary_op<GANTRY_OP_LOG1P>;
inline constexpr auto sin = unary_op<GANTRY_OP_SIN>;
inline constexpr auto cos = unary_op<GANTRY_OP_COS>;
inline constexpr auto sinh = unary_op<GANTRY_OP_SINH>;
inline constexpr auto cosh = unary_op<GANTRY_OP_COSH>;
inline constexpr auto asinh = unary_op<GANTRY_OP_ASINH>;
inline constexpr auto atan2 = binary_op<GANTRY_OP_ATAN2>;
inline constexpr auto hypot = binary_op<GANTRY_OP_HYPOT>;

// These take bools too.
Term sum_of(const Term& a, const Term& b);
Term product_of(const Term& a, const Term& b);
Term minimum(const Term& a, const Term& b);
Term maximum(const Term& a, const Term& b);
Term absolute(const Term& a);
Term is_nan(const Term& a);
Term is_infinite(const Term& a);
Term is_finite(const Term& a);

Term is_nonzero(const Parts& a);

Term sign(const Term& a);
Term reciprocal(const Term& a);
Term floor_divide(const Term& a, const Term& b);
// With the sign of b, as Python's %.
Term remainder(const Term& a, const Term& b);
// With the sign of a, as C's %.
Term truncated_remainder(const Term& a, const Term& b);
Term power(const Term& base, const Term& exponent);
// By repeated squaring. `exponent` is at least 1.
Parts whole_power(const Parts& base, std::uint64_t exponent);
Term shift_left(const Term& a, const Term& count);
Term shift_right(const Term& a, const Term& count);

// Of floats.
inline bool is_single(const Term& a) { return a.type() == DType::float32; }
Term bits_of(const Term& a);
Term sign_bit(const Term& a);
Term copy_sign(const Term& magnitude, const Term& sign);
Term next_after(const Term& from, const Term& towards);
Term log_add_exp(const Term& a, const Term& b);

}  // namespace gantry::lang::library
