// Python's operators on every kind of value.
#include <algorithm>

#include "lang/library/calculator.hpp"
#include "lang/library/library.hpp"
#include "lang/library/numbers.hpp"
#include "lang/library/products.hpp"
#include "lang/library/sequences.hpp"
#include "lang/library/text.hpp"
#include "lang/library/ufunc.hpp"

namespace gantry::lang::library {
namespace {

using Op = BinaryOperator;

bool is_comparison(Op op) { return op >= Op::equal && op <= Op::greater_equal; }

bool is_numpy_scalar(const Value& value) {
    const auto* array = value.as<Array>();
    return array != nullptr && array->is_scalar();
}

bool is_kind(const Value& value, NumberKind kind) {
    return value.is<Scalar>() && value.as<Scalar>()->kind() == kind;
}

bool is_count(const Value& value) {
    return is_kind(value, NumberKind::integer) || is_kind(value, NumberKind::boolean) ||
           (is_numpy_scalar(value) && is_integer(value.as<Array>()->dtype()));
}

bool is_python_sequence(const Value& value) {
    return value.items() != nullptr || value.is<std::string>();
}

[[noreturn]] void refuse_operands(Op op, const Value& left, const Value& right) {
    refuse("'", spelling(op), "' does not take ", left.description(), " and ", right.description(),
           left.items() != nullptr || right.items() != nullptr
               ? "; make an array with np.array(...)"
               : "");
}

bool is_same_object(const Value& left, const Value& right) {
    if (left.variant().index() != right.variant().index()) {
        return false;
    }
    if (left.is<None>() || left.is<Ellipsis>()) {
        return true;
    }
    if (is_kind(left, NumberKind::boolean) || is_kind(right, NumberKind::boolean)) {
        return left.as<Scalar>()->read() == right.as<Scalar>()->read();
    }
    if (const auto* list = left.as<List>()) {
        return list->is(*right.as<List>());
    }
    if (!left.is<ObjectPtr>()) {
        refuse("'is' cannot be told for ", left.description(), "; write '==' to compare values");
    }
    return *left.as<ObjectPtr>() == *right.as<ObjectPtr>();
}

bool contains(const Value& container, const Value& item) {
    if (container.is<std::string>() && item.is<std::string>()) {
        return container.as<std::string>()->find(*item.as<std::string>()) != std::string::npos;
    }
    if (container.is<Array>()) {
        return truth(
            Array(Term(ufunc("np.equal", container, item).read()).reduce_all(GANTRY_COMBINE_MAX)));
    }
    return std::ranges::any_of(
        unpack(container), [&](const Value& each) { return truth(binary(Op::equal, each, item)); });
}

Value compare_sizes(Op op, std::int64_t left, std::int64_t right) {
    return binary(op, Value::integer(left), Value::integer(right));
}

bool are_alike_sequences(const Value& left, const Value& right) {
    return left.items() != nullptr && left.variant().index() == right.variant().index();
}

// The first items that differ decide.
Value compare_items(Op op, const Values& left, const Values& right, int depth = 0) {
    require_shallow(depth);
    const auto compare_each = [&](Op each, const Value& a, const Value& b) {
        return are_alike_sequences(a, b) ? compare_items(each, *a.items(), *b.items(), depth + 1)
                                         : binary(each, a, b);
    };
    for (std::size_t k = 0; k < std::min(left.size(), right.size()); ++k) {
        if (!truth(compare_each(Op::equal, left[k], right[k]))) {
            return op == Op::equal || op == Op::not_equal ? Value::boolean(op == Op::not_equal)
                                                          : compare_each(op, left[k], right[k]);
        }
    }
    return compare_sizes(op, std::ssize(left), std::ssize(right));
}

bool are_equal_objects(const Value& left, const Value& right) {
    if (left.as_object<DTypeObject>() != nullptr || right.as_object<DTypeObject>() != nullptr) {
        return to_dtype(left) == to_dtype(right);
    }
    return is_same_object(left, right);
}

Value compare(Op op, const Value& left, const Value& right) {
    if (are_alike_sequences(left, right)) {
        return compare_items(op, *left.items(), *right.items());
    }
    if (left.is<std::string>() && right.is<std::string>()) {
        return compare_sizes(op, left.as<std::string>()->compare(*right.as<std::string>()), 0);
    }
    if (op != Op::equal && op != Op::not_equal) {
        refuse_operands(op, left, right);
    }
    return Value::boolean(are_equal_objects(left, right) == (op == Op::equal));
}

Value array_binary(Op op, const Value& left, const Value& right) {
    if (op == Op::matmul) {
        return matmul(to_array(left), to_array(right));
    }
    if (left.is<None>() || right.is<None>()) {
        refuse("'", spelling(op), "' does not take an array and None; to test, write 'is None'");
    }
    if (left.is<Scalar>() && is_numpy_scalar(right) &&
        leaves_to_python(left.as<Scalar>()->kind(), right.as<Array>()->dtype())) {
        return binary(op, left, to_scalar(right));
    }
    // NumPy squares, which matters only for the type that bools give.
    if (op == Op::power && is_kind(right, NumberKind::integer) && !is_numpy_scalar(left) &&
        left.as<Array>()->dtype() == DType::boolean && to_real(right, "an exponent") == 2) {
        return ufunc("np.square", left);
    }
    return ufunc_for(op).apply({left, right}).array_or_scalar();
}

}  // namespace

Value unary(UnaryOperator op, const Value& operand) {
    if (const auto* scalar = operand.as<Scalar>()) {
        return Scalar::compute(number_function(op), *scalar);
    }
    if (op == UnaryOperator::logical_not) {
        return Value::boolean(!truth(operand));
    }
    if (!operand.is<Array>()) {
        refuse("this operator takes a number or an array, not ", operand.description());
    }
    return ufunc_for(op).apply({operand}).array_or_scalar();
}

Value binary(BinaryOperator op, const Value& left, const Value& right) {
    if (op == Op::is || op == Op::is_not) {
        return Value::boolean(is_same_object(left, right) == (op == Op::is));
    }
    if (op == Op::in || op == Op::not_in) {
        return Value::boolean(contains(right, left) == (op == Op::in));
    }
    if (left.is<Scalar>() && right.is<Scalar>()) {
        return Scalar::compute(number_function(op), *left.as<Scalar>(), *right.as<Scalar>());
    }
    if (Element a, b;
        find_element(left, a) && find_element(right, b) && calculator().binary(op, a, b)) {
        return value_of(a);
    }
    if (op == Op::modulo && left.is<std::string>()) {
        return percent_formatted(*left.as<std::string>(), right);
    }
    if (op == Op::multiply && is_python_sequence(left) && is_count(right)) {
        return repeated(left, to_integer(right, "a count"));
    }
    if (op == Op::multiply && is_count(left) && is_python_sequence(right)) {
        return repeated(right, to_integer(left, "a count"));
    }
    if (left.is<Array>() || right.is<Array>()) {
        return array_binary(op, left, right);
    }
    if (is_comparison(op)) {
        return compare(op, left, right);
    }
    if (op != Op::add || !is_python_sequence(left) ||
        left.variant().index() != right.variant().index()) {
        refuse_operands(op, left, right);
    }
    return followed_by(left, right);
}

Value in_place(BinaryOperator op, const Value& target, const Value& value) {
    if (const auto* array = target.as<Array>(); array != nullptr && !array->is_scalar()) {
        const std::string symbol = "'" + std::string(spelling(op)) + "='";
        array->assign(fitted_to(*array, to_array(array_binary(op, target, value)), symbol));
        return target;
    }
    const auto* list = target.as<List>();
    if (list != nullptr && op == Op::add && !value.is<Array>()) {
        extend(*list, value);
        return target;
    }
    Value result = binary(op, target, value);
    if (list != nullptr && result.is<List>()) {
        list->edit() = *result.items();
        return target;
    }
    return result;
}

Value call(const Value& function, Arguments arguments) {
    const auto* object = function.as<ObjectPtr>();
    if (object == nullptr) {
        refuse(function.description(), " cannot be called; index with [ ], and multiply with *");
    }
    return (*object)->call(std::move(arguments));
}

}  // namespace gantry::lang::library
