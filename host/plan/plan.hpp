// A plan: launches and loops over numbered slots, each of which holds one buffer.
#pragma once

#include <variant>

#include "graph/node.hpp"
#include "plan/kernel_builder.hpp"
#include "runtime/kernel_library.hpp"

namespace gantry::plan {

struct Plan;

struct Launch {
    CompiledKernel* compiled = nullptr;
    std::vector<int> slots;
    std::vector<ScalarSource> sources;  // Of its first scalars.
    std::vector<gantry_scalar> scalars;
    std::int64_t bytes = 0;  // Of memory traffic.
};

// Runs a body `rounds` times. The body's first slots are the loop node's operands, in order.
struct Repeat {
    std::shared_ptr<const Plan> body;
    std::int64_t rounds = 0;
    std::int64_t first_step = 0;
    std::int64_t steps_per_round = 1;
    std::size_t carried = 0;       // How many of the operands are handed back.
    std::vector<DType> arguments;  // The types of the tables, which are the last operands.
    std::vector<int> slots;        // For each operand; GANTRY_NONE if it is not needed.
};

struct Step {
    std::vector<int> acquired;  // Slots that get a buffer first.
    std::variant<std::monostate, Launch, Repeat> action;
    std::vector<int> released;  // Slots that are done with after it.
};

struct Plan {
    std::vector<std::int64_t> slot_bytes;
    std::vector<Step> steps;
    // Between rounds of a loop's body, slot s takes the buffer of slot rotation[s].
    std::vector<int> rotation;
};

Launch launch_of(const BuiltKernel& built, KernelLibrary::Binding binding);

// Sets the rotation that moves `results[k]` to slot k.
void rotate_results_to_front(Plan& body, const std::vector<int>& results);

}  // namespace gantry::plan
