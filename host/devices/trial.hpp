// The least that a working device can do.
#pragma once

#include "runtime/device.hpp"

namespace gantry {

// Compiles and runs a tiny kernel. Throws if that fails or its result is wrong.
void run_trial_kernel(Device& device);

}  // namespace gantry
