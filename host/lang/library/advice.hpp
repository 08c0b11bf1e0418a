#pragma once

#include <string_view>

namespace gantry::lang::library {

// What to write instead of a well-known name that is outside the subset; empty for any other.
std::string_view known_advice(std::string_view path);

}  // namespace gantry::lang::library
