#include "graph/loop.hpp"

#include <algorithm>
#include <cstdlib>
#include <unordered_map>
#include <unordered_set>

#include "graph/build.hpp"
#include "graph/walk.hpp"
#include "graph/widen.hpp"

namespace gantry::graph {
namespace {

using Replacements = std::unordered_map<const Node*, NodePtr>;

NodePtr replaced(const NodePtr& node, const Replacements& replacements) {
    const auto found = replacements.find(resolved(node).get());
    return found == replacements.end() ? node : found->second;
}

NodePtr with_replaced_operands(const Node& node, const Replacements& replacements) {
    Nodes operands;
    for (const NodePtr& operand : node.operands) {
        operands.push_back(replaced(operand, replacements));
    }
    return with_operands(node, std::move(operands));
}

// The part of a step's graph that changes from one step to the next.
class Changing {
public:
    Changing(const TracedStep& step, const Nodes& next) {
        for (const auto& carried : step.carried) {
            members_.insert(carried.placeholder.get());
        }
        for (const auto& argument : step.arguments) {
            members_.insert(argument.argument.get());
        }
        const auto is_traced = [&](const NodePtr& node) {
            return node->serial >= step.first_serial && node->kind != Kind::placeholder;
        };
        for (const NodePtr& node : in_program_order(next, is_traced)) {
            if (contains(node) || (is_traced(node) && any_of(node->operands))) {
                members_.insert(node.get());
                in_order_.push_back(node);
            }
        }
    }

    [[nodiscard]] bool contains(const NodePtr& node) const { return members_.contains(node.get()); }
    [[nodiscard]] const Nodes& in_order() const { return in_order_; }

private:
    [[nodiscard]] bool any_of(const Nodes& nodes) const {
        return std::ranges::any_of(nodes, [&](const NodePtr& node) { return contains(node); });
    }

    std::unordered_set<const Node*> members_;
    Nodes in_order_;
};

bool fits_a_stencil(const Node& node, const Shape& field) {
    switch (node.kind) {
        case Kind::placeholder:
        case Kind::argument:
        case Kind::elementwise: return node.shape == field || node.size == 1;
        case Kind::roll:
            return std::abs(signed_distance(node.low, node.shape[node.axis])) <=
                   most_stencil_radius;
        default: return false;
    }
}

// Widens every slice assignment, edges too, if that leaves nothing but a stencil.
Nodes as_stencil(const TracedStep& step, const Nodes& next) {
    const Shape& field = next.front()->shape;
    const auto is_field = [&](const NodePtr& node) { return node->shape == field; };
    if (field.empty() || field.size() > 3 || !std::ranges::all_of(next, is_field)) {
        return next;
    }
    const Changing changing(step, next);
    const std::int64_t size = next.front()->size;
    bool has_updates = false;
    bool sweeps_the_field = false;
    for (const NodePtr& node : changing.in_order()) {
        has_updates = has_updates || node->kind == Kind::update;
        sweeps_the_field =
            sweeps_the_field || (node->kind == Kind::elementwise && node->size > size / 4);
    }
    if (!has_updates || !sweeps_the_field) {
        return next;
    }

    Replacements replacements;
    const auto is_fixed = [&](const NodePtr& node) {
        return !Changing(step, {node}).contains(node);
    };
    for (const NodePtr& node : changing.in_order()) {
        if (node->kind == Kind::placeholder || node->kind == Kind::argument) {
            continue;
        }
        NodePtr copy = with_replaced_operands(*node, replacements);
        if (copy->kind == Kind::update && is_field(copy)) {
            stamp().line = copy->line;
            copy = widen(*copy, is_fixed).node;
            if (!copy) {
                return next;
            }
        }
        replacements[node.get()] = std::move(copy);
    }
    Nodes widened;
    for (const NodePtr& node : next) {
        widened.push_back(replaced(node, replacements));
    }
    const Changing result(step, widened);
    const auto fits = [&](const NodePtr& node) { return fits_a_stencil(*node, field); };
    return std::ranges::all_of(result.in_order(), fits) ? widened : next;
}

// Whether a node that is the same in every step is still better computed in each than stored.
bool stays_in_the_body(const NodePtr& node, const TracedStep& step, std::int64_t largest_carried) {
    constexpr int cheaper_than_a_load = 12;
    if (!is_pointwise(*node) || (own_cost(*node) == 0 && node->kind != Kind::stack)) {
        return is_pointwise(*node);
    }
    const Recipe recipe = recipe_of(node);
    if (node->size == 1 || recipe.expands_to(node->size)) {
        return recipe.cost <= cheaper_than_a_load || node->size / 4 > largest_carried;
    }
    return node->serial >= step.first_serial && recipe.cost <= 2;
}

}  // namespace

Nodes repeat(const TracedStep& step, std::int64_t count) {
    const int line = stamp().line;
    Nodes next;
    std::int64_t largest_carried = 0;
    for (const auto& carried : step.carried) {
        largest_carried = std::max(largest_carried, carried.next->size);
        next.push_back(resolved(carried.next));
    }
    next = as_stencil(step, next);
    stamp().line = line;

    Loop loop{count};
    Nodes operands;
    Replacements replacements;
    const auto pass_in = [&](const NodePtr& node, const NodePtr& first_value) {
        loop.parameters.push_back(make_node(Kind::parameter, node->type, node->shape));
        replacements[node.get()] = loop.parameters.back();
        operands.push_back(first_value);
    };
    for (const auto& carried : step.carried) {
        pass_in(carried.placeholder, carried.placeholder->operands[0]);
    }
    for (const auto& [argument, values] : step.arguments) {
        loop.arguments.push_back(make_node(Kind::argument, argument->type, {}));
        replacements[argument.get()] = loop.arguments.back();
    }

    const Changing changing(step, next);
    const auto joins_body = [&](const NodePtr& node) {
        return !replacements.contains(node.get()) &&
               (changing.contains(node) || stays_in_the_body(node, step, largest_carried));
    };
    for (const NodePtr& node : in_program_order(next, joins_body)) {
        if (joins_body(node)) {
            replacements[node.get()] = with_replaced_operands(*node, replacements);
        } else if (!replacements.contains(node.get())) {
            pass_in(node, node);
        }
    }
    for (const NodePtr& node : next) {
        loop.next.push_back(replaced(node, replacements));
    }
    for (const auto& argument : step.arguments) {
        operands.push_back(from_host(argument.values));
    }

    const NodePtr node = make_node(Kind::loop, DType::boolean, {}, std::move(operands));
    node->loop = std::make_shared<Loop>(std::move(loop));
    Nodes results;
    for (const NodePtr& last : next) {
        results.push_back(make_node(Kind::result, last->type, last->shape, {node}));
        results.back()->low = std::ssize(results) - 1;
    }
    return results;
}

}  // namespace gantry::graph
