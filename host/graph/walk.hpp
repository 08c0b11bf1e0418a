// Questions about a node and those below it.
#pragma once

#include <functional>

#include "graph/node.hpp"

namespace gantry::graph {

// The roots and every node below them, in program order, without looking below a node for which
// `descend` is false. Links to placeholders whose tracing is over are redirected on the way.
Nodes in_program_order(const Nodes& roots, const std::function<bool(const NodePtr&)>& descend = {});

// Where the node is in the list, or the list's length if it is not there.
std::size_t position_among(const Nodes& nodes, const Node& node);

// Roughly how many simple instructions one element takes, operands aside.
int own_cost(const Node& node);

// A reduction over so few elements that it is written out in full.
bool is_short_reduction(const Node& node);
// For any reduction but ARGMIN and ARGMAX.
gantry_op op_that_combines(const Node& reduction);

// Whether each element is a function of a few elements of the operands, at known places.
bool is_pointwise(const Node& node);

// What it takes to compute a node from the nearest nodes below it that are not pointwise.
struct Recipe {
    int cost = 0;                // For one element. Counting stops somewhere above 1000.
    int windows = 0;             // How many views and rolls it reads through.
    int large_sources = 0;       // How many of those nodes are about as large as it is, or larger.
    std::int64_t footprint = 0;  // The size of the largest of them.

    // Made by broadcasting, so it is far larger than what it is made from.
    [[nodiscard]] bool expands_to(std::int64_t size) const { return footprint <= size / 4; }
};
Recipe recipe_of(const NodePtr& node);

// The node whose elements a reshape only renames; any other node itself.
const NodePtr& without_reshape(const NodePtr& node);

}  // namespace gantry::graph
