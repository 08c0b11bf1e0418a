// Reads and writes through index arrays and masks.
#pragma once

#include "lang/library/selection.hpp"

namespace gantry::lang::library {

Array gather(const Selection& selection);

// Where an element is picked several times, the last value wins.
void scatter(const Selection& selection, const Array& values);

// Where an element is picked several times, every value is added.
void scatter_add(const Selection& selection, const Array& values);

}  // namespace gantry::lang::library
