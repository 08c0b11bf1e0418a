// NumPy's universal functions: elementwise, with promotion, broadcasting and `out`.
#pragma once

#include <span>

#include "lang/library/dtypes.hpp"
#include "lang/syntax/tree.hpp"

namespace gantry::lang::library {

// The type that a ufunc computes in, given the promoted type of its operands.
enum class Rule {
    same,        // That type.
    not_bools,   // That type, but not bool.
    numbers,     // int8 for bool.
    floats,      // The smallest float that holds each operand.
    quotient,    // float64 for bools and integers.
    bits,        // Bools and integers only.
    integers,    // Integers only; int8 for bool.
    truths,      // bool.
    comparison,  // That type, but integers are compared by their exact values.
};

struct Ufunc {
    using Unary = Term (*)(const Term&);
    using Binary = Term (*)(const Term&, const Term&);
    using ComplexUnary = Parts (*)(const Parts&);
    using ComplexBinary = Parts (*)(const Parts&, const Parts&);

    constexpr Ufunc(std::string_view paths, Rule rule, Unary real, ComplexUnary complex = nullptr)
        : paths(paths), rule(rule), unary(real), complex_unary(complex) {}
    constexpr Ufunc(std::string_view paths, Rule rule, Binary real, ComplexBinary complex = nullptr)
        : paths(paths), rule(rule), binary(real), complex_binary(complex) {}

    [[nodiscard]] std::string_view name() const { return paths.substr(0, paths.find(' ')); }
    // With `dtype`, it computes in that type.
    [[nodiscard]] Parts apply(const Operands& operands, std::optional<DType> dtype = {}) const;
    // The type of a NumPy scalar that would act as this operand does.
    [[nodiscard]] DType type_of_operand(const Operands& operands, std::size_t position) const;

    std::string_view paths;
    Rule rule;
    Unary unary = nullptr;
    Binary binary = nullptr;
    ComplexUnary complex_unary = nullptr;
    ComplexBinary complex_binary = nullptr;
};

std::span<const Ufunc> all_ufuncs();
// By its first path, such as "np.add".
const Ufunc& ufunc_named(std::string_view name);
// Of an operator that has one.
const Ufunc& ufunc_for(UnaryOperator op);
const Ufunc& ufunc_for(BinaryOperator op);
// np.float64 is a Python float, so a Python complex number on an operator's left handles it.
inline bool leaves_to_python(NumberKind left, DType right_scalar) {
    return left == NumberKind::complex && right_scalar == DType::float64;
}

Array ufunc(std::string_view name, const Value& a);
Array ufunc(std::string_view name, const Value& a, const Value& b);

// A ufunc's result as it is to be stored in `out`, if NumPy allows that.
Array fitted_to(const Array& out, const Array& result, std::string_view function);

}  // namespace gantry::lang::library
