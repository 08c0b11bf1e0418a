#include "graph/walk.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace gantry::graph {

Nodes in_program_order(const Nodes& roots, const std::function<bool(const NodePtr&)>& descend) {
    Nodes found;
    std::unordered_set<const Node*> seen;
    const auto visit = [&](const NodePtr& node) {
        if (seen.insert(node.get()).second) {
            found.push_back(node);
        }
    };
    for (const NodePtr& root : roots) {
        visit(resolved(root));
    }
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows as it is walked.
    for (std::size_t next = 0; next < found.size(); ++next) {
        Node& node = *found[next];
        if (descend && !descend(found[next])) {
            continue;
        }
        for (NodePtr& operand : node.operands) {
            if (operand->kind == Kind::placeholder) {
                operand = NodePtr(resolved(operand));
            }
            visit(operand);
        }
    }
    std::ranges::sort(found, {}, [](const NodePtr& node) { return node->serial; });
    return found;
}

std::size_t position_among(const Nodes& nodes, const Node& node) {
    return std::ranges::find(nodes, &node, &NodePtr::get) - nodes.begin();
}

int own_cost(const Node& node) {
    if (node.kind == Kind::gather) {
        return 8;
    }
    if (is_short_reduction(node)) {
        return static_cast<int>(2 * node.operands[0]->size / node.size);
    }
    if (node.kind != Kind::elementwise) {
        return 0;
    }
    if (node.op >= GANTRY_OP_EXP || node.op == GANTRY_OP_REMAINDER) {
        return 24;
    }
    if (node.op == GANTRY_OP_DIVIDE || node.op == GANTRY_OP_SQRT) {
        return is_float(node.type) ? 8 : 24;
    }
    return 1;
}

bool is_short_reduction(const Node& node) {
    constexpr std::int64_t most_elements = 16;
    return node.kind == Kind::reduce && node.operands[0]->size <= most_elements * node.size;
}

gantry_op op_that_combines(const Node& reduction) {
    const bool is_bool = reduction.type == DType::boolean;
    switch (reduction.combine) {
        case GANTRY_COMBINE_SUM: return GANTRY_OP_ADD;
        case GANTRY_COMBINE_PRODUCT: return GANTRY_OP_MULTIPLY;
        case GANTRY_COMBINE_MIN: return is_bool ? GANTRY_OP_AND : GANTRY_OP_MINIMUM;
        default: return is_bool ? GANTRY_OP_OR : GANTRY_OP_MAXIMUM;
    }
}

bool is_pointwise(const Node& node) {
    switch (node.kind) {
        case Kind::uninitialised:
        case Kind::constant:
        case Kind::index:
        case Kind::inside:
        case Kind::elementwise:
        case Kind::view:
        case Kind::roll:
        case Kind::stack: return true;
        default: return is_short_reduction(node);
    }
}

Recipe recipe_of(const NodePtr& node) {
    constexpr int most_cost = 1000;
    constexpr std::size_t most_nodes = 256;
    Recipe recipe;
    const std::int64_t walk = ++stamp().walks;
    std::vector<const Node*> found{resolved(node).get()};
    found.reserve(most_nodes / 4);
    for (std::size_t next = 0; next < found.size(); ++next) {
        const Node& current = *found[next];
        if (!is_pointwise(current)) {
            recipe.footprint = std::max(recipe.footprint, current.size);
            recipe.large_sources += current.size > node->size / 4 ? 1 : 0;
            continue;
        }
        recipe.cost += own_cost(current);
        recipe.windows += current.kind == Kind::view || current.kind == Kind::roll ? 1 : 0;
        if (recipe.cost > most_cost || found.size() > most_nodes) {
            return {.cost = most_cost + 1, .footprint = std::max(recipe.footprint, node->size)};
        }
        for (const NodePtr& operand : current.operands) {
            const Node* below = resolved(operand).get();
            if (std::exchange(below->met_in, walk) != walk) {
                found.push_back(below);
            }
        }
    }
    return recipe;
}

const NodePtr& without_reshape(const NodePtr& node) {
    const NodePtr& current = resolved(node);
    const bool renames = current->kind == Kind::view && current->operands.size() == 1 &&
                         current->size == current->operands[0]->size &&
                         current->window.is_c_order();
    return renames ? without_reshape(current->operands[0]) : current;
}

}  // namespace gantry::graph
