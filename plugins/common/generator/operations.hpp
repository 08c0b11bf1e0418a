// Scalar operations as expressions. Operands are names, or expressions in brackets.
#pragma once

#include "generator/function.hpp"

namespace gantry::generator {

std::string literal(gantry_type type, gantry_scalar value);
// A fixed number's literal, or the argument that holds it.
std::string number(gantry_type type, const gantry_number& number);

// The unsigned type of 32 or 64 bits that carries a type's bits, and the ways there and back.
gantry_type word_type(gantry_type type);
std::string to_word(gantry_type type, const std::string& value);
std::string from_word(gantry_type type, const std::string& word);

// Any op from GANTRY_OP_CAST on. `from` is the type of the first operand.
std::string operation(gantry_op op, gantry_type type, gantry_type from,
                      const std::vector<std::string>& operands);
// The same, rounded as the function's kernel asks.
std::string operation(const Function& function, gantry_op op, gantry_type type, gantry_type from,
                      const std::vector<std::string>& operands);

inline bool seeks_least(gantry_combine combine) {
    return combine == GANTRY_COMBINE_MIN || combine == GANTRY_COMBINE_ARGMIN;
}

// The op that joins two values, and the value that changes no other under it.
gantry_op op_of(gantry_combine combine);
std::string identity(gantry_combine combine, gantry_type type);

// The value that another lane of the warp has. Every thread of the warp must ask.
std::string shuffle(gantry_type type, const std::string& value, const std::string& lane);

}  // namespace gantry::generator
