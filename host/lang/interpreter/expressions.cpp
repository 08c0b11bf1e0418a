#include "lang/interpreter/on_host.hpp"
#include "lang/library/indexing.hpp"
#include "lang/library/library.hpp"
#include "lang/values/conversion.hpp"

namespace gantry::lang {

using tree::Expression;

template <>
Value Interpreter::value_of(const tree::NumberLiteral& form, const Expression& /*whole*/) {
    return Scalar(form.value);
}

template <>
Value Interpreter::value_of(const tree::StringLiteral& form, const Expression& /*whole*/) {
    return form.value;
}

template <>
Value Interpreter::value_of(const tree::NoneLiteral& /*form*/, const Expression& /*whole*/) {
    return None{};
}

template <>
Value Interpreter::value_of(const tree::EllipsisLiteral& /*form*/, const Expression& /*whole*/) {
    return Ellipsis{};
}

template <>
Value Interpreter::value_of(const tree::FormattedString& form, const Expression& /*whole*/) {
    std::string result;
    for (const auto& piece : form.pieces) {
        result += piece.literal;
        if (piece.value) {
            const Value value = evaluate(*piece.value);
            const std::string format =
                piece.format ? library::formatted(evaluate(*piece.format)) : "";
            session_.move_to(piece.value->place);
            result += library::formatted(value, piece.conversion, format);
        }
    }
    return result;
}

template <>
Value Interpreter::value_of(const tree::Name& form, const Expression& whole) {
    return read(whole, form.id);
}

template <>
Value Interpreter::value_of(const tree::Attribute& form, const Expression& whole) {
    const Value object = evaluate(*form.object);
    session_.move_to(whole.place);
    return library::attribute(object, form.name);
}

template <>
Value Interpreter::value_of(const tree::Subscript& form, const Expression& whole) {
    Value holder;
    const Value& object = borrow(*form.object, holder);
    const Value index = evaluate(*form.index);
    session_.move_to(whole.place);
    return library::subscript(object, index);
}

template <>
Value Interpreter::value_of(const tree::Slice& form, const Expression& /*whole*/) {
    Values parts;
    parts.reserve(3);
    for (const tree::Child* part : {&form.start, &form.stop, &form.step}) {
        parts.push_back(*part ? evaluate(**part) : Value());
    }
    return Value::slice(std::move(parts));
}

template <>
Value Interpreter::value_of(const tree::Call& form, const Expression& whole) {
    const Value function = evaluate(*form.function);
    const std::size_t positional = form.arguments.size() - form.keywords.size();
    Arguments arguments{evaluate_items(std::span(form.arguments).first(positional))};
    for (std::size_t keyword = 0; keyword < form.keywords.size(); ++keyword) {
        arguments.keywords.emplace_back(form.keywords[keyword],
                                        evaluate(form.arguments[positional + keyword]));
    }
    session_.move_to(whole.place);
    return library::call(function, std::move(arguments));
}

template <>
Value Interpreter::value_of(const tree::Starred& /*form*/, const Expression& whole) {
    session_.move_to(whole.place);
    refuse("`*` unpacks only into a call, a tuple or a list");
}

template <>
Value Interpreter::value_of(const tree::Tuple& form, const Expression& /*whole*/) {
    return Value::tuple(evaluate_items(form.items));
}

template <>
Value Interpreter::value_of(const tree::List& form, const Expression& /*whole*/) {
    return List(evaluate_items(form.items));
}

template <>
Value Interpreter::value_of(const tree::Unary& form, const Expression& whole) {
    const Value operand = evaluate(*form.operand);
    session_.move_to(whole.place);
    return library::unary(form.op, operand);
}

template <>
Value Interpreter::value_of(const tree::Binary& form, const Expression& whole) {
    const Value left = evaluate(*form.left);
    const Value right = evaluate(*form.right);
    session_.move_to(whole.place);
    return library::binary(form.op, left, right);
}

template <>
Value Interpreter::value_of(const tree::ComparisonChain& form, const Expression& whole) {
    Value left = evaluate(form.operands.front());
    for (std::size_t link = 0;; ++link) {
        Value right = evaluate(form.operands[link + 1]);
        session_.move_to(whole.place);
        Value result = library::binary(form.operators[link], left, right);
        if (link + 1 == form.operators.size() || !truth(result)) {
            return result;
        }
        left = std::move(right);
    }
}

template <>
Value Interpreter::value_of(const tree::Logical& form, const Expression& whole) {
    Value left = evaluate(*form.left);
    session_.move_to(whole.place);
    return truth(left) == form.is_and ? evaluate(*form.right) : std::move(left);
}

template <>
Value Interpreter::value_of(const tree::Conditional& form, const Expression& /*whole*/) {
    return evaluate(holds(*form.condition) ? *form.if_true : *form.if_false);
}

Value Interpreter::evaluate(const Expression& expression) {
    if (Element element; session_.works_on_host() && on_host_->evaluate(expression, element)) {
        return lang::value_of(element);
    }
    return std::visit([&](const auto& form) { return value_of(form, expression); },
                      expression.form);
}

Values Interpreter::evaluate_items(std::span<const Expression> items) {
    Values values;
    values.reserve(items.size());
    for (const Expression& item : items) {
        if (const auto* starred = std::get_if<tree::Starred>(&item.form)) {
            const Value sequence = evaluate(*starred->items);
            session_.move_to(item.place);
            std::ranges::move(unpack(sequence), std::back_inserter(values));
        } else {
            values.push_back(evaluate(item));
        }
    }
    return values;
}

bool Interpreter::holds(const Expression& condition) {
    if (Element element; session_.works_on_host() && on_host_->evaluate(condition, element)) {
        return element.is_true();
    }
    const Value value = evaluate(condition);
    session_.move_to(condition.place);
    return truth(value);
}

}  // namespace gantry::lang
