#pragma once

#include "compiler/loop_nest.hpp"

namespace gantry::cpu {

// As generate(), for a kernel with inner axes.
Routine generate_sweeps(Emitter& emitter, const Arguments& arguments, const Kernel& kernel,
                        const Schedule& schedule, Phase phase);

}  // namespace gantry::cpu
