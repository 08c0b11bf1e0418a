// Holds one device against another.
#pragma once

#include "conformance/case.hpp"
#include "runtime/device.hpp"

namespace gantry::conformance {

enum class Verdict { passed, unsupported, failed };

struct Outcome {
    Verdict verdict = Verdict::passed;
    std::string reason;  // Unless it passed.
};

struct Tolerance {
    // For the ops from GANTRY_OP_EXP on. OpenCL's specification allows up to 16.
    std::int64_t function_ulps = 4;
};

// Runs the case on both devices, with guard bytes after each buffer and before those that are not
// a stencil's. It fails if a result differs, a guard or an input changes, a second run of
// `subject` gives other bits, or `subject` reports any error but GANTRY_UNSUPPORTED.
Outcome compare(Device& subject, Device& reference, const NamedCase& named,
                const Tolerance& tolerance = {});

}  // namespace gantry::conformance
