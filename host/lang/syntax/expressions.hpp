#pragma once

#include "lang/syntax/token_reader.hpp"

namespace gantry::lang {

tree::Expression read_expression(TokenReader& reader);
// One expression, or a tuple without brackets.
tree::Expression read_expressions(TokenReader& reader);
// The same, but stopping before `in`, as a for loop's target does.
tree::Expression read_loop_target(TokenReader& reader);
// Adjacent strings and f-strings, joined.
tree::Expression read_strings(TokenReader& reader);

// The operator of an augmented assignment such as "+=".
std::optional<BinaryOperator> augmenting_operator(std::string_view symbol);

inline tree::Child as_child(tree::Expression expression) {
    return std::make_unique<tree::Expression>(std::move(expression));
}

}  // namespace gantry::lang
