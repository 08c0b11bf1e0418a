// Strings, tuples and lists that grow, within a bound on their length.
#pragma once

#include "lang/values/value.hpp"

namespace gantry::lang::library {

// For whatever walks nested lists, which may even hold themselves.
void require_shallow(int depth);

// `sequence * count` and `first + second`.
Value repeated(const Value& sequence, std::int64_t count);
Value followed_by(const Value& first, const Value& second);

void extend(const List& list, const Value& items);

}  // namespace gantry::lang::library
