#include "graph/changing.hpp"

#include <algorithm>

#include "graph/walk.hpp"

namespace gantry::graph {

Changing::Changing(const TracedStep& step) : first_serial_(step.first_serial) {
    for (const auto& carried : step.carried) {
        add(carried.placeholder);
    }
    for (const auto& argument : step.arguments) {
        add(argument.argument);
    }
}

bool Changing::contains(const NodePtr& node) {
    if (const auto found = known_.find(resolved(node)); found != known_.end()) {
        return found->second;
    }
    const auto is_undecided = [&](const NodePtr& each) {
        return each->serial >= first_serial_ && each->kind != Kind::placeholder &&
               !known_.contains(each);
    };
    for (const NodePtr& each : in_program_order({node}, is_undecided)) {
        const auto changes = [&](const NodePtr& operand) { return known_.at(operand); };
        known_.try_emplace(each,
                           is_undecided(each) && std::ranges::any_of(each->operands, changes));
    }
    return known_.at(resolved(node));
}

}  // namespace gantry::graph
