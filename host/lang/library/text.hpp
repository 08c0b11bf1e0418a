#pragma once

#include "lang/values/value.hpp"

namespace gantry::lang::library {

// Python's `pattern % arguments`.
std::string percent_formatted(std::string_view pattern, const Value& arguments);

}  // namespace gantry::lang::library
