// The judgements that fusion makes about single nodes.
#pragma once

#include "graph/walk.hpp"
#include "plan/fusion.hpp"

namespace gantry::plan {

// Whether computing a node `evaluations` times in all, spread over `kernels` kernels, is quicker
// than storing it and loading it back.
bool recomputing_pays(const Node& node, const graph::Recipe& recipe, std::int64_t evaluations,
                      std::int64_t kernels);

// Reshapes a kernel, if it can, so that a node that varies only along `axes` is computed once for
// all the points that share it.
void share_across_broadcast(const Node& node, Axes axes, const graph::Recipe& recipe, Space& space);

// Whether an update or a scatter seems to read elements of its base that it also writes elsewhere.
bool seems_to_overlap_itself(const Node& write);

}  // namespace gantry::plan
