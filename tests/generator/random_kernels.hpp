// Seeded kernels whose sizes and alignments reach every schedule of the generator.
#pragma once

#include "conformance/case.hpp"

namespace gantry::testing {

conformance::NamedCase random_stencil(std::uint32_t seed);
conformance::NamedCase random_plain_kernel(std::uint32_t seed);

}  // namespace gantry::testing
