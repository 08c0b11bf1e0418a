// `a[m] = f(b[m], c[m])` with an elementwise f is `a[...] = np.where(m, f(b, c), a)`. The second
// needs no count of the mask, so it fuses, and a loop around it folds.
#include <algorithm>

#include "lang/interpreter/interpreter.hpp"
#include "lang/interpreter/visit.hpp"
#include "lang/library/indexing.hpp"
#include "lang/library/library.hpp"
#include "lang/library/registry.hpp"
#include "lang/library/ufunc.hpp"
#include "lang/values/conversion.hpp"

namespace gantry::lang {
namespace {

using tree::Expression;

std::optional<NameId> last_name_in(const tree::Subscript& subscript) {
    const auto entries = entries_of(subscript);
    const auto* name = entries.empty() ? nullptr : std::get_if<tree::Name>(&entries.back().form);
    return name != nullptr ? std::optional(name->id) : std::nullopt;
}

bool has_a_call(const Expression& expression) {
    bool found = false;
    for_each_part(expression, [&](const Expression& part) {
        found = found || std::holds_alternative<tree::Call>(part.form);
    });
    return found;
}

bool is_elementwise(const Value& function, std::size_t argument_count) {
    const auto* named = function.as_object<library::Function>();
    return named != nullptr &&
           std::ranges::any_of(library::all_ufuncs(), [&](const library::Ufunc& ufunc) {
               return ufunc.name() == named->path() &&
                      argument_count == (ufunc.unary != nullptr ? 1 : 2);
           });
}

bool is_one_number(const Value& value) {
    return value.is<Scalar>() || (value.is<Array>() && value.as<Array>()->rank() == 0);
}

}  // namespace

// Evaluates as if the mask picked every element. It changes nothing, so it can give up at any
// point.
class Interpreter::Unmasker {
public:
    Unmasker(Interpreter& interpreter, NameId name, const Array& mask)
        : interpreter_(interpreter), name_(name), mask_(mask) {
        interpreter.keeps_values_ = true;
        interpreter.session_.check_only_where(mask.read());
    }
    Unmasker(const Unmasker&) = delete;
    Unmasker& operator=(const Unmasker&) = delete;
    ~Unmasker() {
        interpreter_.keeps_values_ = false;
        interpreter_.session_.check_only_where(nullptr);
    }

    Variable value_of(const Expression& expression) {
        if (const auto* subscript = std::get_if<tree::Subscript>(&expression.form);
            subscript != nullptr && last_name_in(*subscript) == name_) {
            return whole_of(*subscript, expression.place);
        }
        if (const auto* unary = std::get_if<tree::Unary>(&expression.form)) {
            const Variable operand =
                unary->op != UnaryOperator::logical_not ? value_of(*unary->operand) : std::nullopt;
            interpreter_.session_.move_to(expression.place);
            return operand ? Variable(library::unary(unary->op, *operand)) : std::nullopt;
        }
        if (const auto* binary = std::get_if<tree::Binary>(&expression.form)) {
            const bool applies =
                binary->op != BinaryOperator::matmul && binary->op < BinaryOperator::is;
            const Variable left = applies ? value_of(*binary->left) : std::nullopt;
            const Variable right = left ? value_of(*binary->right) : std::nullopt;
            interpreter_.session_.move_to(expression.place);
            return right ? Variable(library::binary(binary->op, *left, *right)) : std::nullopt;
        }
        if (const auto* call = std::get_if<tree::Call>(&expression.form)) {
            return result_of(*call, expression.place);
        }
        Variable value = harmless_value_of(expression);
        return value && is_one_number(*value) ? value : std::nullopt;
    }

private:
    Variable harmless_value_of(const Expression& expression) {
        return has_a_call(expression) ? std::nullopt : Variable(interpreter_.evaluate(expression));
    }

    // `a[i, j, m]` without its `m`.
    Variable whole_of(const tree::Subscript& subscript, Place place) {
        Variable whole = harmless_value_of(*subscript.object);
        const auto entries = entries_of(subscript);
        for (const Expression& entry : entries.first(entries.size() - 1)) {
            const Variable position =
                whole && whole->is<Array>() ? harmless_value_of(entry) : std::nullopt;
            const Scalar* number = position ? position->as<Scalar>() : nullptr;
            const Array* element = position ? position->as<Array>() : nullptr;
            if (number != nullptr ? number->kind() != NumberKind::integer
                                  : element == nullptr || !element->is_scalar() ||
                                        !is_integer(element->dtype())) {
                return std::nullopt;
            }
            interpreter_.session_.move_to(place);
            whole = library::subscript(*whole, *position);
        }
        return whole && whole->is<Array>() && whole->as<Array>()->shape() == mask_.shape()
                   ? whole
                   : std::nullopt;
    }

    Variable result_of(const tree::Call& call, Place place) {
        const Variable function = harmless_value_of(*call.function);
        if (!function || !call.keywords.empty() ||
            !is_elementwise(*function, call.arguments.size())) {
            return std::nullopt;
        }
        Arguments arguments;
        for (const Expression& argument : call.arguments) {
            Variable value = std::holds_alternative<tree::Starred>(argument.form)
                                 ? std::nullopt
                                 : value_of(argument);
            if (!value) {
                return std::nullopt;
            }
            arguments.positional.push_back(std::move(*value));
        }
        interpreter_.session_.move_to(place);
        return library::call(*function, std::move(arguments));
    }

    Interpreter& interpreter_;
    NameId name_;
    const Array& mask_;
};

bool Interpreter::assign_through_mask(const Expression& target, std::optional<BinaryOperator> op,
                                      const Expression& value) {
    const auto* subscript = std::get_if<tree::Subscript>(&target.form);
    const auto name = subscript != nullptr ? last_name_in(*subscript) : std::nullopt;
    const Array* mask = name && variable(*name) ? variable(*name)->as<Array>() : nullptr;
    if (mask == nullptr || mask->dtype() != DType::boolean || mask->rank() == 0 ||
        !session_.fuses()) {
        return false;
    }
    Unmasker unmasker(*this, *name, *mask);
    const Variable whole = unmasker.value_of(target);
    Variable result = whole ? unmasker.value_of(value) : std::nullopt;
    if (!result) {
        return false;
    }
    session_.move_to(target.place);
    const Array& array = *whole->as<Array>();
    if (op) {
        result = library::in_place(*op, array.copy(), *result);
    }
    library::assign_where(array, mask->read(), to_array(*result, array.dtype()));
    return true;
}

}  // namespace gantry::lang
