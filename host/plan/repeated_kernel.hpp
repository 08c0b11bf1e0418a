// Moves a whole loop inside one kernel, when each step works point by point or is a stencil.
#pragma once

#include "plan/plan.hpp"

namespace gantry::plan {

// How to run a loop node.
struct LoopPlan {
    std::vector<Repeat> parts;  // In order, with their slots not yet filled in.
    std::vector<bool> reads;    // For each operand, whether it is needed in memory.
    std::vector<bool> writes;   // For each carried array, whether its last value is stored.
};

// `wanted` tells which results are used. Nothing if the loop or the device does not allow it.
std::optional<LoopPlan> as_repeated_kernel(const Node& loop, const std::vector<bool>& wanted,
                                           KernelLibrary& kernels);

// A part with its carried count and table types taken from the loop.
Repeat part_of(const Node& loop, Plan body, std::int64_t rounds);

}  // namespace gantry::plan
