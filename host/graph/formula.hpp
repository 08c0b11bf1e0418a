// Elementwise nodes of one element each, flattened so that the host can evaluate them again and
// again without building a graph.
#pragma once

#include <array>

#include "graph/node.hpp"

namespace gantry::graph {

class Formula {
public:
    // `outputs` are made of `inputs`, constants and elementwise nodes alone.
    Formula(const Nodes& inputs, const Nodes& outputs);

    // A scalar to build the outputs from.
    static NodePtr make_input(DType type) { return make_node(Kind::argument, type, {}); }

    void set_input(std::size_t input, gantry_scalar value) { values_[input] = value; }
    void evaluate();
    [[nodiscard]] gantry_scalar output(std::size_t output) const {
        return values_[outputs_[output]];
    }

private:
    struct Step {
        gantry_op op;
        gantry_type type, operand_type;
        std::array<std::uint32_t, 3> operands;
        std::uint32_t result;
    };

    std::vector<gantry_scalar> values_;  // The inputs come first.
    std::vector<Step> steps_;
    std::vector<std::uint32_t> outputs_;
};

}  // namespace gantry::graph
