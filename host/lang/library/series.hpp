// Functions of floats that kernels have no primitive for, from plain arithmetic. That is quicker
// than going through pow, and gives the same bits on every device.
#pragma once

#include "lang/library/term.hpp"

namespace gantry::lang::library {

Term power_of_two(const Term& a);
Term cube_root(const Term& a);

}  // namespace gantry::lang::library
