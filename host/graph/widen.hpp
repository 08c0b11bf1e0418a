// Rewrites an assignment to a slice as arithmetic on whole arrays:
//
//     u[1:-1] = u[2:] + u[:-2]    becomes    u = where(inside, roll(u, -1) + roll(u, 1), u)
//
// One kernel then writes a whole new array, and a loop of such steps is a stencil.
#pragma once

#include <functional>

#include "graph/node.hpp"

namespace gantry::graph {

// The farthest neighbour that a stencil reads.
constexpr std::int64_t most_stencil_radius = 8;

// A roll's reach as the shorter way round, with its sign.
std::int64_t signed_distance(std::int64_t distance, std::int64_t extent);

struct Widened {
    NodePtr node;  // Null if the update has no such form.
    bool reads_base_shifted = false;
};

// An operand that is no slice of a whole array is first copied into one, if `may_copy` allows.
Widened widen(const Node& update, const std::function<bool(const NodePtr&)>& may_copy);

// The widened form of a large update that reads around the elements it writes, and so could not
// run in place anyway. Any other node is returned as it is.
NodePtr widened_if_overlapping(NodePtr node);

}  // namespace gantry::graph
