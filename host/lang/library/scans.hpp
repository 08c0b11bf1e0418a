#pragma once

#include "lang/library/term.hpp"

namespace gantry::lang::library {

// The running sum, product, minimum or maximum along an axis, in the operand's own type.
Term scan(gantry_combine combine, const Term& values, int axis);

}  // namespace gantry::lang::library
