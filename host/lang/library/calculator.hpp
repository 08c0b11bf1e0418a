// Arithmetic on elements, with the results that the general way gives. A ufunc's formula is built
// as a graph once for each combination of operand types, so no rule of NumPy's is repeated here.
#pragma once

#include <span>
#include <unordered_map>

#include "lang/syntax/tree.hpp"
#include "lang/values/element.hpp"

namespace gantry::lang::library {

struct Ufunc;

class Calculator {
public:
    Calculator();
    Calculator(const Calculator&) = delete;
    Calculator& operator=(const Calculator&) = delete;
    ~Calculator();

    // Each leaves its result in `a`, or gives false.
    bool unary(UnaryOperator op, Element& a);
    bool binary(BinaryOperator op, Element& a, const Element& b);
    // A ufunc of one operand ignores `b`.
    bool apply(const Ufunc& ufunc, Element& a, const Element& b);

private:
    class Specialised;
    using Slot = std::unique_ptr<Specialised>;

    const Ufunc* first_ufunc_;
    const Ufunc* power_;
    std::vector<std::vector<Slot>> by_ufunc_;  // Then by the types of the operands.
    std::unordered_map<int, Slot> powers_;     // By the types, and twice the exponent.
};

// The running program's.
Calculator& calculator();

}  // namespace gantry::lang::library
