// Python's format specifications, such as ">8.3f".
#pragma once

#include <string>
#include <string_view>

#include "base/number.hpp"

namespace gantry::lang {

std::string format_number(const Number& number, std::string_view specification);
std::string format_string(std::string_view string, std::string_view specification);

// The bytes that the first `count` characters of UTF-8 text take, and how many it has in all.
std::size_t bytes_of_characters(std::string_view string, std::size_t count);
std::size_t character_count(std::string_view string);

}  // namespace gantry::lang
