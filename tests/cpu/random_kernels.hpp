// Seeded random kernels of ops whose results are the same bits on every engine.
#pragma once

#include "conformance/case.hpp"

namespace gantry::testing {

// Elementwise kernels, reductions, loops and stencils in turn.
std::vector<conformance::NamedCase> random_kernels(int first_seed, int count);

}  // namespace gantry::testing
