// NumPy's elementwise functions of complex numbers, over their real parts.
#pragma once

#include "lang/library/term.hpp"

namespace gantry::lang::library::complex {

Parts divide(const Parts& a, const Parts& b);
Parts reciprocal(const Parts& z);
Parts power(const Parts& base, const Parts& exponent);
Parts sign(const Parts& z);
Parts sqrt(const Parts& z);
Parts exp(const Parts& z);
Parts expm1(const Parts& z);
Parts log(const Parts& z);
Parts log1p(const Parts& z);
Parts log2(const Parts& z);
Parts log10(const Parts& z);
Parts sin(const Parts& z);
Parts cos(const Parts& z);
Parts tan(const Parts& z);
Parts sinh(const Parts& z);
Parts cosh(const Parts& z);
Parts tanh(const Parts& z);
Parts asin(const Parts& z);
Parts acos(const Parts& z);
Parts atan(const Parts& z);
Parts asinh(const Parts& z);
Parts acosh(const Parts& z);
Parts atanh(const Parts& z);

// Ordered by the real part and then the imaginary one.
Parts minimum(const Parts& a, const Parts& b);
Parts maximum(const Parts& a, const Parts& b);

// These give bools.
Term equal(const Parts& a, const Parts& b);
Term less(const Parts& a, const Parts& b);
Term less_equal(const Parts& a, const Parts& b);
Term is_nan(const Parts& z);

}  // namespace gantry::lang::library::complex
