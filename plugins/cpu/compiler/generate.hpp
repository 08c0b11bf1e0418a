#pragma once

#include "compiler/compiler.hpp"
#include "vector/emitter.hpp"

namespace gantry::cpu {

// Emits the body of a routine whose argument is in `frame`. The result has no code yet.
Routine generate(Emitter& emitter, const x86::Gp& frame, const Kernel& kernel,
                 const Schedule& schedule, Phase phase);

}  // namespace gantry::cpu
