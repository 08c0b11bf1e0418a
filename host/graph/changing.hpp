#pragma once

#include <unordered_map>

#include "graph/loop.hpp"

namespace gantry::graph {

// Tells which nodes of a traced step differ from one step to the next.
class Changing {
public:
    explicit Changing(const TracedStep& step);

    void add(const NodePtr& node) { known_[node] = true; }
    bool contains(const NodePtr& node);

private:
    std::int64_t first_serial_;
    std::unordered_map<NodePtr, bool> known_;
};

}  // namespace gantry::graph
