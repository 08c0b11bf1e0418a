// Works out single elements on the host, which is far quicker than planning a kernel for them.
#pragma once

#include <optional>

#include "graph/node.hpp"

namespace gantry::graph {

class Peeker {
public:
    explicit Peeker(Device& device) : device_(device) {}

    // Nothing if it takes a reduction, a loop, or more than a little work.
    std::optional<gantry_scalar> element(const Node& node, std::int64_t position = 0);

    // The placeholders and arguments of loops being traced that the answers rest on.
    [[nodiscard]] const std::vector<const Node*>& open_nodes() const { return open_nodes_; }
    [[nodiscard]] bool read_the_device() const { return device_reads_ > 0; }

private:
    std::optional<gantry_scalar> stored_element(const Node& node, std::int64_t position);
    std::optional<gantry_scalar> computed_element(const Node& node, std::int64_t position);
    std::optional<gantry_scalar> updated_element(const Node& node, std::int64_t position);
    std::optional<std::int64_t> window_offset(const Node& node, std::size_t shift_operand);

    Device& device_;
    int visits_ = 0;
    int device_reads_ = 0;
    std::vector<const Node*> open_nodes_;
};

}  // namespace gantry::graph
