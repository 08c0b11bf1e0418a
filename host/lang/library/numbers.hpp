// Python's arithmetic on its own numbers. Each is a NumberFunction, or gives one, so that a loop's
// variables can be worked out for every step without running it.
#pragma once

#include "lang/syntax/tree.hpp"
#include "lang/values/scalar.hpp"

namespace gantry::lang::library {

NumberFunction number_function(BinaryOperator op);
NumberFunction number_function(UnaryOperator op);

// Refuses a complex number.
double real_value(const Number& number);
std::complex<double> complex_value(const Number& number);
// Python's int of a float that is whole.
Number whole_number(double value);

Number number_abs(const Number& a, const Number& unused);
Number number_int(const Number& a, const Number& unused);
Number number_float(const Number& a, const Number& unused);
Number number_bool(const Number& a, const Number& unused);
Number number_complex(const Number& real, const Number& imaginary);
Number number_round(const Number& a, const Number& unused);
Number number_round_to(const Number& a, const Number& digits);
Number number_min(const Number& a, const Number& b);
Number number_max(const Number& a, const Number& b);

}  // namespace gantry::lang::library
