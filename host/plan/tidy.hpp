// The last passes over a kernel, which give it the form that gantry/kernel.h promises.
#pragma once

#include "plan/access.hpp"
#include "runtime/kernel.hpp"

namespace gantry::plan {

void drop_dead_code(std::vector<gantry_instruction>& code);

// Drops unused axes, puts the grid before the `inner` axes and each in the order of memory, and
// merges neighbours that every view runs through as one.
void arrange_axes(Kernel& kernel, Axes inner);

// Also sets the number of sweeps.
void assign_store_stages(Kernel& kernel);

}  // namespace gantry::plan
