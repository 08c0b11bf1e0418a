// The values that number and string tokens stand for.
#pragma once

#include <string>

#include "base/number.hpp"
#include "lang/syntax/lexer.hpp"

namespace gantry::lang {

Number number_value(const Lexer& lexer, std::string_view token);

// Moves one character or escape from the front of `rest` to the end of `value`.
void take_string_character(const Lexer& lexer, std::string_view& rest, bool is_raw,
                           std::string& value);

}  // namespace gantry::lang
