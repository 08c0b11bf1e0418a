#include "graph/formula.hpp"

#include <algorithm>
#include <unordered_map>

#include "gantry/evaluate.h"
#include "graph/walk.hpp"

namespace gantry::graph {

Formula::Formula(const Nodes& inputs, const Nodes& outputs) {
    std::unordered_map<const Node*, std::uint32_t> places;
    const auto place_of = [&](const NodePtr& node) {
        const auto [place, is_new] = places.try_emplace(node.get(), values_.size());
        if (is_new) {
            values_.push_back(node->value);
        }
        return place->second;
    };
    for (const NodePtr& input : inputs) {
        place_of(input);
    }
    for (const NodePtr& node : in_program_order(outputs)) {
        if (node->kind == Kind::elementwise) {
            Step step{node->op, abi_type(node->type), abi_type(node->operands[0]->type)};
            std::ranges::transform(node->operands, step.operands.begin(), place_of);
            step.result = place_of(node);
            steps_.push_back(step);
        }
    }
    std::ranges::transform(outputs, std::back_inserter(outputs_), place_of);
}

void Formula::evaluate() {
    for (const Step& step : steps_) {
        const auto [a, b, c] = step.operands;
        values_[step.result] = gantry_evaluate(step.op, step.type, step.operand_type, values_[a],
                                               values_[b], values_[c]);
    }
}

}  // namespace gantry::graph
