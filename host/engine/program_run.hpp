#pragma once

#include "engine/device_backend.hpp"
#include "lang/interpreter/liveness.hpp"

namespace gantry {

lang::Liveness liveness_for(const lang::Module& module, const ExecutionOptions& options);

// Runs the program once, in this thread's session.
DeviceArrays run_program(const lang::Module& module, const lang::Liveness& liveness,
                         const ExecutionOptions& options, DeviceArrays inputs);

}  // namespace gantry
