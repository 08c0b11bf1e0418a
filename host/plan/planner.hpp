// From a graph to a plan, by way of fusion, loop planning and scheduling.
#pragma once

#include "plan/plan.hpp"

namespace gantry::plan {

// A graph to be computed. Nodes are named by their positions in `nodes`.
struct Request {
    explicit Request(const graph::Nodes& wanted);

    // Equal for two requests exactly when one plan serves both.
    [[nodiscard]] std::string key() const;

    graph::Nodes nodes;  // In program order.
    std::vector<int> roots;
    std::vector<bool> is_held;  // By something outside this graph, which may need it later.
};

struct PlannedRequest {
    struct Input {
        int node;
        bool is_consumed;  // Its buffer is the plan's to overwrite or release.
    };
    struct Output {
        int node;
        int slot;
    };
    Plan plan;
    std::vector<Input> inputs;  // For the first slots.
    std::vector<Output> outputs;
};

// Requests the plan's kernels from the library, but leaves them to be compiled.
PlannedRequest make_plan(const Request& request, KernelLibrary& kernels, bool fuse);

}  // namespace gantry::plan
