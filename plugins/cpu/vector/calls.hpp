// Ops that compiled code leaves to a function: those that are rare, or long to write out.
#pragma once

#include <cstdint>
#include <functional>

#include "gantry/kernel.h"

namespace gantry::cpu {

// Finds a function of the C library's vector math by its symbol, or gives null.
using MathLibrary = std::function<void*(const char* symbol)>;

struct Call {
    // Replaces the first `lanes` of `a`, rounded up to whole registers, by their results.
    void (*function)(std::uintptr_t context, void* a, const void* b, std::int64_t lanes);
    std::uintptr_t context;
};

// For a float function or remainder, or a 64-bit integer division or remainder.
Call call_for(gantry_op op, gantry_type type, const MathLibrary& math);

}  // namespace gantry::cpu
