// The ways to run a kernel. `generate` picks one by the kernel's form.
#pragma once

#include <optional>

#include "generator/generate.hpp"

namespace gantry::generator {

// No inner axes and no SHIFT. It may be repeated.
Program elementwise(const gantry_kernel& kernel, const Target& target);

// Empty unless it adds many values atomically at computed places.
std::optional<Program> tallying(const gantry_kernel& kernel, const Target& target);

// Empty unless some load runs across the stores.
std::optional<Program> transposing(const gantry_kernel& kernel, const Target& target);

Program reduction(const gantry_kernel& kernel, const Target& target);

// Repeated, with a SHIFT.
Program stencil_passes(const gantry_kernel& kernel, const Target& target);

}  // namespace gantry::generator
