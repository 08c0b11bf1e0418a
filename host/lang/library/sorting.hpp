#pragma once

#include "lang/library/term.hpp"

namespace gantry::lang::library {

// np.searchsorted, for values of the sorted vector's own type.
Term insertion_points(const Parts& sorted, const Parts& values, bool after_equals);

}  // namespace gantry::lang::library
