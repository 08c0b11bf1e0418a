#pragma once

#include "programs/compiled.hpp"

namespace gantry::cpu {

// For a repeated kernel with a SHIFT.
ProgramPtr compile_stencil(const Compilation& compilation, const Kernel& kernel);

}  // namespace gantry::cpu
