#include "graph/loop.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "graph/build.hpp"
#include "graph/changing.hpp"
#include "graph/fields.hpp"
#include "graph/walk.hpp"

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

// The nodes that a step needs in memory, however little of them it reads.
std::unordered_set<const Node*> needed_whole(const Nodes& next, Changing& changing) {
    std::unordered_set<const Node*> needed;
    const auto changes = [&](const NodePtr& node) { return changing.contains(node); };
    for (const NodePtr& node : in_program_order(next, changes)) {
        const bool picks =
            node->kind == Kind::gather || (node->kind == Kind::view && node->operands.size() > 1);
        if (picks || node->kind == Kind::external) {
            for (const NodePtr& operand :
                 std::span(node->operands).first(picks ? 1 : node->operands.size())) {
                needed.insert(without_reshape(operand).get());
            }
        }
    }
    return needed;
}

Nodes make_loop(const TracedStep& step, std::int64_t count) {
    Nodes next;
    std::int64_t largest_carried = 0;
    for (const auto& carried : step.carried) {
        largest_carried = std::max(largest_carried, carried.next->size);
        next.push_back(resolved(carried.next));
    }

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

    Changing changing(step);
    const auto in_memory = needed_whole(next, changing);
    const auto joins_body = [&](const NodePtr& node) {
        return !replacements.contains(node.get()) &&
               (changing.contains(node) || (!in_memory.contains(node.get()) &&
                                            stays_in_the_body(node, step, largest_carried)));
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

}  // namespace

Nodes repeat(const TracedStep& step, std::int64_t count) {
    const auto fields = as_fields(step);
    return fields ? fields->arrays_from(make_loop(fields->step, count)) : make_loop(step, count);
}

}  // namespace gantry::graph
