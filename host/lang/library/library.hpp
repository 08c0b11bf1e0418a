// What the interpreter needs of Python's and NumPy's functions. Each refuses with a plain Error,
// to which the interpreter adds the place.
#pragma once

#include "lang/syntax/tree.hpp"
#include "lang/values/value.hpp"

namespace gantry::lang::library {

// A name that needs no import: `np`, `len`, `print`, `save`, `__name__` and so on. Needs no
// session.
std::optional<Value> builtin(const std::string& name);
// What to say of a name that is not defined, such as what to write instead of `open`.
std::string unknown_name_problem(const std::string& name);
// What a tree::Import's path stands for. Needs no session, nor do the attributes of a module.
Value imported(const std::string& path);

Value unary(UnaryOperator op, const Value& operand);
Value binary(BinaryOperator op, const Value& left, const Value& right);
// `target op= value`: changes an array or a list, and returns what the target is then bound to.
Value in_place(BinaryOperator op, const Value& target, const Value& value);

Value attribute(const Value& object, const std::string& name);
void set_attribute(const Value& object, const std::string& name, const Value& value);
Value call(const Value& function, Arguments arguments);

// One `{value!conversion:format}` of an f-string. With neither, it is Python's str().
std::string formatted(const Value& value, char conversion = 0, const std::string& format = {});

// The flat positions of the true elements of a bool node, in order, as int64. Waits for the count.
graph::NodePtr true_positions(const graph::NodePtr& mask);

}  // namespace gantry::lang::library
