#pragma once

#include "lang/values/value.hpp"

namespace gantry::lang::library {

// np.linspace, before any change of type.
Array evenly_spaced(const Value& start, const Value& stop, std::int64_t count, bool endpoint);

}  // namespace gantry::lang::library
