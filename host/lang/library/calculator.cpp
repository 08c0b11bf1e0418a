#include "lang/library/calculator.hpp"

#include <cmath>

#include "graph/formula.hpp"
#include "lang/library/numbers.hpp"
#include "lang/library/plain_arithmetic.hpp"
#include "lang/library/ufunc.hpp"
#include "lang/values/session.hpp"
#include "lang/values/tape.hpp"

namespace gantry::lang::library {
namespace {

// Each dtype, as NumPy's and as Python's.
constexpr int element_types = 2 * std::ssize(all_dtypes);
constexpr int type_pairs = element_types * element_types;

int type_number(const Element& element) {
    return (2 * static_cast<int>(element.dtype)) + (element.is_python ? 1 : 0);
}

// The graph takes short cuts for such exponents, which round in their own way.
std::optional<int> twice_small_exponent(const Element& exponent) {
    const std::complex<double> twice = 2.0 * complex_value(exponent.number());
    const bool is_small =
        twice.imag() == 0 && std::abs(twice.real()) <= 256 && twice == std::trunc(twice.real());
    return is_small ? std::optional(static_cast<int>(twice.real())) : std::nullopt;
}

}  // namespace

// A ufunc for operands of certain types.
class Calculator::Specialised {
public:
    // With `fixes_b`, it is also for that very value of `b`.
    Specialised(const Ufunc& ufunc, const Element& a, const Element& b, bool fixes_b) {
        Operands operands{value_of(a)};
        if (ufunc.binary != nullptr) {
            operands.emplace_back(value_of(b));
        }
        for (std::size_t position = 0; position < (fixes_b ? 1 : operands.size()); ++position) {
            inputs_.push_back(ufunc.type_of_operand(operands, position));
        }
        graph::Nodes nodes;
        for (std::size_t position = 0; position < inputs_.size(); ++position) {
            const auto input = [&] {
                return nodes.emplace_back(graph::Formula::make_input(real_type(inputs_[position])));
            };
            const graph::NodePtr real = input();
            operands[position] =
                Value(Array::or_scalar(real, is_complex(inputs_[position]) ? input() : nullptr));
        }
        const Parts parts = ufunc.apply(operands);
        result_ = parts.array().dtype();
        formula_.emplace(nodes, graph::Nodes{parts.re, parts.is_complex() ? parts.im : parts.re});
    }

    void apply(Element& a, const Element& b) {
        std::size_t input = 0;
        for (std::size_t position = 0; position < inputs_.size(); ++position) {
            const Element& operand = position == 0 ? a : b;
            const DType type = inputs_[position];
            const DType part = real_type(type);
            const bool is_ready = operand.dtype == type;
            formula_->set_input(input++,
                                is_ready ? operand.real : to_element(operand.number(), part));
            if (is_complex(type)) {
                formula_->set_input(input++,
                                    is_ready ? operand.imaginary
                                             : to_element(imaginary_of(operand.number()), part));
            }
        }
        formula_->evaluate();
        a.set_numpy(result_, formula_->output(0), formula_->output(1));
    }

private:
    std::vector<DType> inputs_;
    DType result_;
    std::optional<graph::Formula> formula_;
};

Calculator::Calculator()
    : first_ufunc_(all_ufuncs().data()),
      power_(&ufunc_for(BinaryOperator::power)),
      by_ufunc_(all_ufuncs().size()) {}

Calculator::~Calculator() = default;

bool Calculator::unary(UnaryOperator op, Element& a) {
    if (!a.is_python && op != UnaryOperator::logical_not) {
        return apply(ufunc_for(op), a, a);
    }
    a.set_python(number_function(op)(a.number(), {}));
    return true;
}

bool Calculator::binary(BinaryOperator op, Element& a, const Element& b) {
    if (plain_arithmetic(op, a, b)) {
        return true;
    }
    if (op >= BinaryOperator::is || op == BinaryOperator::matmul) {
        return false;
    }
    if (!a.is_python || (!b.is_python && !leaves_to_python(kind_of(a.number()), b.dtype))) {
        return apply(ufunc_for(op), a, b);
    }
    a.set_python(number_function(op)(a.number(), b.number()));
    return true;
}

bool Calculator::apply(const Ufunc& ufunc, Element& a, const Element& b) {
    const int types = (type_number(a) * element_types) + type_number(b);
    std::vector<Slot>& by_types = by_ufunc_[&ufunc - first_ufunc_];
    by_types.resize(type_pairs);
    Slot* slot = &by_types[types];
    std::optional<int> twice_exponent;
    if (&ufunc == power_) {
        twice_exponent = twice_small_exponent(b);
        if (twice_exponent) {
            slot = &powers_[(*twice_exponent * type_pairs) + types];
        } else if (std::max(a.dtype, b.dtype) < DType::float32) {
            return false;  // Its graph holds a check of the exponent.
        }
    }
    if (!*slot) {
        *slot = std::make_unique<Specialised>(ufunc, a, b, twice_exponent.has_value());
    }
    (*slot)->apply(a, b);
    return true;
}

Calculator& calculator() { return session().state<Calculator>(); }

}  // namespace gantry::lang::library
