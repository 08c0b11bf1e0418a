// Turns the nodes of one traced step into a loop node.
#pragma once

#include "graph/node.hpp"

namespace gantry::graph {

struct TracedStep {
    struct Carried {
        NodePtr placeholder;  // Stood for the array as the step began.
        NodePtr next;         // What the following step sees in its place.
    };
    struct Argument {
        NodePtr argument;
        HostArray values;  // One for each step.
    };
    std::int64_t first_serial = 0;  // No older node changes from step to step.
    std::vector<Carried> carried;
    std::vector<Argument> arguments;
};

// The value of each carried array after `count` steps. Work that is the same in every step moves
// out of the loop.
Nodes repeat(const TracedStep& step, std::int64_t count);

}  // namespace gantry::graph
