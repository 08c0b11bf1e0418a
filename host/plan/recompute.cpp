#include "plan/recompute.hpp"

#include <algorithm>

namespace gantry::plan {
namespace {

// In the units of graph::own_cost. These ratios hold roughly on CPUs and on GPUs alike.
constexpr double cost_of_moving_an_element = 20;
constexpr double cost_of_a_launch = 20000;

// An array made by broadcasting that is this large is not stored merely to save a few passes.
constexpr std::int64_t vast_size = 1 << 22;
constexpr std::int64_t most_passes_over_vast = 4;

// A node that takes this much work is worth sharing across a short axis.
constexpr int worth_sharing = 4;

constexpr std::size_t most_searched_nodes = 64;

// The first node below `roots` that `is_it`, looking below those that `descend`.
template <typename Test, typename Descend>
const Node* search(std::vector<const Node*> found, const Test& is_it, const Descend& descend) {
    for (std::size_t next = 0; next < std::min(found.size(), most_searched_nodes); ++next) {
        const Node& node = *found[next];
        if (is_it(node)) {
            return &node;
        }
        for (const NodePtr& operand : node.operands) {
            if (descend(node) && std::ranges::count(found, operand.get()) == 0) {
                found.push_back(operand.get());
            }
        }
    }
    return nullptr;
}

// A long reduction whose results this node merely transforms, as a mean does a sum; or null.
const Node* reduction_behind(const Node& node) {
    return search(
        {&node},
        [&](const Node& below) {
            return below.kind == Kind::reduce && !graph::is_short_reduction(below) &&
                   below.size == node.size;
        },
        [&](const Node& above) { return above.size == node.size && graph::is_pointwise(above); });
}

}  // namespace

bool recomputing_pays(const Node& node, const graph::Recipe& recipe, std::int64_t evaluations,
                      std::int64_t kernels) {
    if (node.size >= vast_size && recipe.expands_to(node.size) &&
        evaluations <= most_passes_over_vast * node.size) {
        return true;
    }
    const auto size = static_cast<double>(node.size);
    const double repeats = static_cast<double>(evaluations) - size;
    const double extra_loads = static_cast<double>(kernels - 1) * (recipe.large_sources - 1) * size;
    const double recomputing =
        (repeats * (recipe.cost + recipe.windows)) + (extra_loads * cost_of_moving_an_element);
    // Small arrays gain little either way, and long kernels are slow to compile.
    const double launch = std::min(cost_of_a_launch, node.size == 1 ? cost_of_a_launch : 8 * size);
    return recomputing <= (2 * size * cost_of_moving_an_element) + launch;
}

void share_across_broadcast(const Node& node, Axes axes, const graph::Recipe& recipe,
                            Space& space) {
    const Node* reduction = space.inner == 0 ? reduction_behind(node) : nullptr;
    if (Space rows = space;
        reduction != nullptr && rows.host(*reduction, axes) && rows.extents == space.extents) {
        space = rows;
    } else if (Space unrolled = space;
               recipe.cost >= worth_sharing && axes != 0 && unrolled.unroll(space.grid() & ~axes)) {
        space = unrolled;
    }
}

bool seems_to_overlap_itself(const Node& write) {
    const NodePtr& base = graph::without_reshape(write.operands[0]);
    const auto shift_of = [](const Node& node, std::size_t position) {
        return node.operands.size() > position ? node.operands[position].get() : nullptr;
    };
    const auto overlaps = [&](const Node& reader) {
        if (std::ranges::count(reader.operands, base) == 0) {
            return false;
        }
        if (write.kind != Kind::update || reader.kind != Kind::view ||
            shift_of(reader, 1) != shift_of(write, 2)) {
            return true;
        }
        return reader.window != write.window &&
               (shift_of(write, 2) != nullptr ||
                !graph::are_disjoint(reader.window, write.window, write.shape));
    };
    std::vector<const Node*> written;
    for (const NodePtr& operand : written_operands(write)) {
        written.push_back(operand.get());
    }
    return search(std::move(written), overlaps,
                  [&](const Node& above) { return above.serial > base->serial; }) != nullptr;
}

}  // namespace gantry::plan
