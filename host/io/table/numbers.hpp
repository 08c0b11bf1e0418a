// Numbers as tables spell them.
#pragma once

#include <optional>
#include <string_view>

namespace gantry::io {

// In any case.
bool same_word(std::string_view cell, std::string_view word);

// Whether the cell is empty or a mark such as NA.
bool is_missing(std::string_view cell);

// `decimal` is '.' or ','. Takes groups of thousands too, and gives NaN for a missing value.
std::optional<double> parse_number(std::string_view cell, char decimal);

// Whether it is a number with either decimal mark, and not a missing one.
bool is_number(std::string_view cell);

}  // namespace gantry::io
