// Runs statements on single elements while the session works on the host; see
// lang/values/element.hpp. An expression that it can evaluate has no effects, so it may give up at
// any point.
#pragma once

#include "lang/interpreter/interpreter.hpp"
#include "lang/library/calculator.hpp"
#include "lang/values/cursor.hpp"

namespace gantry::lang {

class Interpreter::OnHost {
public:
    explicit OnHost(Interpreter& interpreter);

    [[gnu::always_inline]] bool evaluate(const tree::Expression& expression, Element& result) {
        if (const auto* name = std::get_if<tree::Name>(&expression.form)) {
            const Variable& held = *places_[name->id];
            return held && find_element(*held, result);
        }
        if (const auto* literal = std::get_if<tree::NumberLiteral>(&expression.form)) {
            result.set_python(literal->value);
            return true;
        }
        if (const auto* binary = std::get_if<tree::Binary>(&expression.form)) {
            return evaluate_binary(binary->op, *binary->left, *binary->right, expression.place,
                                   result);
        }
        return std::holds_alternative<tree::Subscript>(expression.form)
                   ? evaluate_located(expression, result)
                   : evaluate_rare(expression, result);
    }
    // Of a function that only sets its own variables, branches and returns an element.
    bool evaluate_body(const tree::Block& body, Element& result);
    // Assignments, and appending to a list.
    bool perform(const tree::Statement& statement);
    void assign(const tree::Expression& target, const Element& element);
    void set(NameId name, const Element& element) {
        Variable& variable = *places_[name];
        if (variable) {
            replace_with(*variable, element);
        } else {
            variable = lang::value_of(element);
        }
    }

private:
    enum class Outcome { gave_up, went_on, returned };

    // An attribute of a module, such as np.sqrt.
    struct Member {
        ObjectPtr module;
        Value value;
    };

    [[gnu::always_inline]] bool locate(const tree::Expression& expression, Cursor& cursor) {
        const auto* name = std::get_if<tree::Name>(&expression.form);
        if (name == nullptr) {
            return locate_part(expression, cursor);
        }
        const Variable& held = *places_[name->id];
        const Value* value = held ? &*held : interpreter_.find(name->id);
        cursor = value != nullptr ? Cursor(*value) : Cursor();
        return value != nullptr;
    }
    bool locate_part(const tree::Expression& expression, Cursor& cursor);
    bool locate_member(const tree::Attribute& attribute, Place place, Cursor& cursor);
    bool evaluate_call(const tree::Call& call, Place place, Element& result);
    bool evaluate_chain(const tree::ComparisonChain& chain, Place place, Element& result);
    bool evaluate_binary(BinaryOperator op, const tree::Expression& left,
                         const tree::Expression& right, Place place, Element& result);
    bool evaluate_located(const tree::Expression& expression, Element& result);
    bool evaluate_length(const tree::Expression& sequence, Element& result);
    Outcome run_body(const tree::Block& body, Element& result);
    bool evaluate_rare(const tree::Expression& expression, Element& result);
    bool assign_each(const tree::Expressions& targets, const tree::Expression& values);
    bool append(const tree::Call& call);

    Interpreter& interpreter_;
    Variable* const* places_;  // The interpreter's, one step nearer.
    library::Calculator& calculator_;
    ObjectPtr len_;
    std::unordered_map<const tree::Attribute*, Member> members_;
};

}  // namespace gantry::lang
