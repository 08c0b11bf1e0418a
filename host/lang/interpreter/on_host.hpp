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
    explicit OnHost(Interpreter& interpreter)
        : interpreter_(interpreter), calculator_(library::calculator()) {}

    bool evaluate(const tree::Expression& expression, Element& result) {
        if (const auto* name = std::get_if<tree::Name>(&expression.form)) {
            const Variable& held = interpreter_.variable(name->id);
            return held && find_element(*held, result);
        }
        if (const auto* literal = std::get_if<tree::NumberLiteral>(&expression.form)) {
            result.set_python(literal->value);
            return true;
        }
        return evaluate_compound(expression, result);
    }
    // Assignments, and appending to a list.
    bool perform(const tree::Statement& statement);
    void assign(const tree::Expression& target, const Element& element);

private:
    // An attribute of a module, such as np.sqrt.
    struct Member {
        ObjectPtr module;
        Value value;
    };

    bool locate(const tree::Expression& expression, Cursor& cursor);
    bool locate_member(const tree::Attribute& attribute, Place place, Cursor& cursor);
    bool evaluate_call(const tree::Call& call, Place place, Element& result);
    bool evaluate_chain(const tree::ComparisonChain& chain, Place place, Element& result);
    bool evaluate_compound(const tree::Expression& expression, Element& result);
    bool evaluate_rare(const tree::Expression& expression, Element& result);
    bool combine(BinaryOperator op, Element& left, const tree::Expression& right, Place place);
    bool assign_each(const tree::Expressions& targets, const tree::Expression& values);
    bool append(const tree::Call& call);

    Interpreter& interpreter_;
    library::Calculator& calculator_;
    std::unordered_map<const tree::Attribute*, Member> members_;
};

}  // namespace gantry::lang
