// Nodes are visited from last to first, so each one's consumers are placed before it is. A new
// group runs before all that exist, and a node joins only a group that runs no later than its
// first consumer. No cycle can then arise.
#include "plan/fusion.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "plan/recompute.hpp"

namespace gantry::plan {
namespace {

// Bounds on a kernel's length, counted in nodes, which keep compilers quick and registers enough.
constexpr std::int64_t most_weight = 800;
constexpr std::int64_t weight_of_a_reduction = 24;
constexpr int most_siblings_tried = 4;
// A scalar is computed by every thread, rather than by a kernel of its own, up to this cost.
constexpr int most_scalar_cost = 64;

bool is_generated(const Node& node) {
    return node.operands.empty() && node.kind != Kind::buffer && node.kind != Kind::parameter;
}

bool is_long_reduction(const Node& node) {
    return node.kind == Kind::reduce && !graph::is_short_reduction(node);
}

bool is_write(const Node& node) { return node.kind == Kind::update || node.kind == Kind::scatter; }

// What computing a node at some uses asks of the nodes below it and of the kernels' spaces.
struct Expansion {
    std::map<int, Space> spaces;
    std::vector<std::pair<const Node*, Use>> uses;
};

class Fuser {
public:
    explicit Fuser(const FusionOptions& options) : options_(options) {}

    Fusion run(const graph::Nodes& nodes, const std::vector<const Node*>& roots) {
        fusion_.placements.reserve(nodes.size());
        demands_.reserve(nodes.size());
        for (const Node* root : roots) {
            demands_[root].must_store = true;
        }
        for (const NodePtr& node : std::views::reverse(nodes)) {
            place(node);
        }
        return std::move(fusion_);
    }

private:
    struct Demand {
        bool must_store = false;
        int latest_home = 0;
        int earliest_use = GANTRY_NONE;
        int overwritten_in = GANTRY_NONE;  // The first group that may write over its buffer.
    };
    struct Load {
        std::int64_t weight = 0;
        int inputs = 0;
    };

    void place(const NodePtr& link) {
        const Node& node = *link;
        Placement& placement = fusion_.placements[&node];
        Demand& demand = demands_[&node];
        if ((placement.uses.empty() && !demand.must_store) || node.kind == Kind::buffer ||
            node.kind == Kind::parameter) {
            return;
        }
        tidy(placement.uses);
        if (node.kind == Kind::result) {
            demands_[node.operands[0].get()].must_store = true;
        } else if (node.kind == Kind::external || node.kind == Kind::loop ||
                   (node.kind == Kind::uninitialised && demand.must_store)) {
            place_other(node);
        } else if (is_write(node)) {
            place_write(node);
        } else {
            read_before_overwriting(node);
            if (demand.must_store || !try_inline(link)) {
                store(node);
            }
        }
    }

    // Brings accesses up to date with their spaces, and merges equal ones.
    void tidy(std::vector<Use>& uses) const {
        auto end = uses.begin();
        int last_group = GANTRY_NONE;
        for (Use& use : uses) {
            use.access.extend_to(fusion_.groups[use.group].space.extents);
            const auto is_same = [&](const Use& known) {
                return known.group == use.group && known.access == use.access;
            };
            const auto same =
                use.group > last_group ? end : std::find_if(uses.begin(), end, is_same);
            last_group = std::max(last_group, use.group);
            if (same == end) {
                std::swap(*end++, use);
            } else {
                same->in_sweep = same->in_sweep || use.in_sweep;
            }
        }
        uses.erase(end, uses.end());
    }

    int add_group(Group group) {
        fusion_.groups.push_back(std::move(group));
        loads_.emplace_back();
        return static_cast<int>(fusion_.groups.size()) - 1;
    }

    [[nodiscard]] bool is_used_in(const Node& node, int group) {
        const auto latest_first = std::views::reverse(fusion_.placements[&node].uses);
        return group <= demands_[&node].earliest_use &&
               std::ranges::find(latest_first, group, &Use::group) != latest_first.end();
    }

    void use(const Node& node, Use use) {
        if (const Node* shift = use.access.shift) {
            this->use(*shift, {use.group, fusion_.groups[use.group].space.uniform(), true});
            demands_[&node].must_store = true;
            store_before(node, use.group);
        }
        if (!is_used_in(node, use.group) && (!is_generated(node) || node.kind == Kind::argument)) {
            ++loads_[use.group].inputs;
        }
        int& earliest = demands_[&node].earliest_use;
        earliest = std::max(earliest, use.group);
        fusion_.placements[&node].uses.push_back(std::move(use));
    }

    void store_before(const Node& node, int group) {
        Demand& demand = demands_[&node];
        demand.must_store = true;
        demand.latest_home = std::max(demand.latest_home, group + 1);
    }

    void use_whole(const NodePtr& link, int group) {
        const Node& node = *graph::without_reshape(link);
        store_before(node, group);
        fusion_.placements[&node].whole_uses.push_back(group);
        ++loads_[group].inputs;
    }

    void place_other(const Node& node) {
        const int group = add_group({.other = &node});
        fusion_.placements[&node].home = group;
        for (std::size_t position = 0; position < node.operands.size(); ++position) {
            if (node.kind != Kind::loop || options_.loop_reads(node, position)) {
                use_whole(node.operands[position], group);
            }
        }
    }

    void place_write(const Node& node) {
        const Node& values = *node.operands[1];
        const bool is_flag = node.kind == Kind::scatter && node.size == 1;
        if (is_flag && options_.fuse && join_sibling(node, values.shape)) {
            return;
        }
        const int group = store_alone(node, values.shape);
        if (is_flag) {
            return;
        }
        last_write_group_ = group;
        demands_[graph::without_reshape(node.operands[0]).get()].overwritten_in = group;
        // Copying the few values aside is cheaper than copying the whole array.
        if (values.size > 1 && values.size <= node.size / 2 && seems_to_overlap_itself(node)) {
            for (const NodePtr& operand : written_operands(node)) {
                store_before(*operand, group);
            }
        }
    }

    // A few elements that are needed after their array is overwritten are copied out before.
    void read_before_overwriting(const Node& node) {
        if (node.kind != Kind::view && node.kind != Kind::gather) {
            return;
        }
        const Node& source = *graph::without_reshape(node.operands[0]);
        const int group = demands_[&source].overwritten_in;
        const auto is_later = [&](const Use& use) { return use.group < group; };
        if (group != GANTRY_NONE && node.size <= source.size / 2 &&
            (demands_[&node].must_store ||
             std::ranges::any_of(fusion_.placements[&node].uses, is_later))) {
            store_before(node, group);
        }
    }

    Space& space_in(Expansion& expansion, int group) const {
        return expansion.spaces.try_emplace(group, fusion_.groups[group].space).first->second;
    }

    bool expand(const Node& node, Use use, Expansion& expansion) const {
        Space& space = space_in(expansion, use.group);
        if (is_write(node)) {
            for (const NodePtr& operand : written_operands(node)) {
                expansion.uses.emplace_back(operand.get(), use);
            }
            return true;
        }
        Axes choosing = 0;
        if (node.kind == Kind::stack) {
            const auto axes = axes_that_choose(node, use.access);
            if (!axes || !space.unroll(*axes)) {
                return false;
            }
            choosing = *axes;
        } else if (is_long_reduction(node)) {
            if (!space.host(node, use.access.axes()) || (use.in_sweep && !space.allows_sweeps())) {
                return false;
            }
            use.in_sweep = true;
        }
        use.access.extend_to(space.extents);
        const auto add_needs = [&](const Access& access) {
            auto needs = needs_of(node, access, space.inner);
            for (Need& need : needs ? std::span(*needs) : std::span<Need>()) {
                expansion.uses.emplace_back(need.node,
                                            Use{use.group, std::move(need.access), use.in_sweep});
            }
            return needs.has_value();
        };
        return choosing == 0 ? add_needs(use.access)
                             : std::ranges::all_of(use.access.unrolled(choosing), add_needs);
    }

    [[nodiscard]] bool fits(const Node& node, const Expansion& expansion) const {
        return std::ranges::all_of(expansion.spaces, [&](const auto& entry) {
            const auto& [group, space] = entry;
            const Load& load = loads_[group];
            return load.weight + std::ssize(expansion.uses) <=
                       most_weight / std::max<std::int64_t>(space.points(space.unrolled) / 3, 1) &&
                   load.inputs + std::ssize(node.operands) <= options_.most_inputs;
        });
    }

    void commit(const Node& node, Expansion expansion) {
        for (auto& [group, space] : expansion.spaces) {
            fusion_.groups[group].space = std::move(space);
            loads_[group].weight += is_long_reduction(node) ? weight_of_a_reduction : 0;
            loads_[group].inputs -= is_used_in(node, group) ? 1 : 0;
            if (node.kind == Kind::gather || is_write(node)) {
                use_whole(node.operands[0], group);
            }
            if (node.kind == Kind::update && node.operands.size() > 2) {
                use(*node.operands[2], {group, fusion_.groups[group].space.uniform(), true});
            }
        }
        for (auto& [below, need] : expansion.uses) {
            loads_[need.group].weight += is_generated(*below) ? 0 : 1;
            use(*below, std::move(need));
        }
    }

    bool is_worth_inlining(const NodePtr& node, const std::vector<Use>& uses,
                           Expansion& expansion) {
        const auto evaluations = [&] {
            std::int64_t count = 0;
            for (const Use& use : uses) {
                count += space_in(expansion, use.group).evaluations(use.access.axes());
            }
            return count;
        };
        if (is_long_reduction(*node)) {
            return expansion.spaces.size() == 1 && evaluations() <= node->size;
        }
        if (graph::own_cost(*node) == 0 || evaluations() <= node->size) {
            return true;
        }
        graph::Recipe recipe = graph::recipe_of(node);
        recipe.cost = std::max(recipe.cost, graph::own_cost(*node));
        for (const Use& use : uses) {
            share_across_broadcast(*node, use.access.axes(), recipe,
                                   space_in(expansion, use.group));
        }
        return (node->size == 1 && recipe.cost <= most_scalar_cost) ||
               recomputing_pays(*node, recipe, evaluations(), std::ssize(expansion.spaces));
    }

    bool try_inline(const NodePtr& link) {
        const Node& node = *link;
        if (is_generated(node)) {
            return true;
        }
        if (!options_.fuse && node.kind != Kind::view) {
            return false;
        }
        const std::vector<Use>& uses = fusion_.placements[&node].uses;
        Expansion expansion;
        if (!std::ranges::all_of(uses,
                                 [&](const Use& use) { return expand(node, use, expansion); }) ||
            !is_worth_inlining(link, uses, expansion) || !fits(node, expansion)) {
            return false;
        }
        commit(node, std::move(expansion));
        return true;
    }

    // Stores the node from a kernel in which each point of `use` computes another element.
    bool join(const Node& node, Use use, std::int64_t size, bool is_alone = false) {
        Expansion expansion;
        const Axes axes = use.access.axes();
        use.in_sweep = use.in_sweep || (axes & fusion_.groups[use.group].space.inner) != 0;
        if (!expand(node, use, expansion) || !(is_alone || fits(node, expansion))) {
            return false;
        }
        const Space& space = space_in(expansion, use.group);
        const Axes missed = space.all() & ~axes & ~space.unrolled;
        const graph::Layout covered{extents_of(axes, use.access.layout.shape),
                                    extents_of(axes, use.access.layout.strides)};
        if ((missed != 0 && missed != space.inner) || use.access.is_rolled() ||
            !graph::covers_once(covered, size)) {
            return false;
        }
        commit(node, std::move(expansion));
        ++loads_[use.group].inputs;
        fusion_.placements[&node].home = use.group;
        fusion_.groups[use.group].stores.push_back({&node, std::move(use.access)});
        return true;
    }

    bool join_first_consumer(const Node& node) {
        const std::vector<Use>& uses = fusion_.placements[&node].uses;
        const auto first = std::ranges::max_element(uses, {}, &Use::group);
        return first != uses.end() && first->group >= demands_[&node].latest_home &&
               std::ranges::count(uses, first->group, &Use::group) == 1 &&
               join(node, *first, node.size);
    }

    // Joins a kernel over the same space, which probably reads the same arrays. It never moves
    // past an update, whose base it might then keep from being overwritten.
    bool join_sibling(const Node& node, const Shape& shape) {
        const Demand& demand = demands_[&node];
        const int latest =
            std::max({demand.latest_home, last_write_group_ + 1, demand.earliest_use + 1});
        const Shape extents = Space::over(shape).extents;
        const int earliest = static_cast<int>(fusion_.groups.size()) - 1;
        for (int group = earliest; group >= std::max(latest, earliest - most_siblings_tried);
             --group) {
            const Space& space = fusion_.groups[group].space;
            const Axes axes =
                space.extents == extents && space.rows_are_contiguous && !is_long_reduction(node)
                    ? space.all()
                    : space.grid();
            if (fusion_.groups[group].other != nullptr ||
                extents_of(axes, space.extents) != extents) {
                continue;
            }
            Access access = space.uniform();
            const Strides strides = c_order_strides(extents);
            for (int axis = 0, next = 0; axis < std::ssize(space.extents); ++axis) {
                access.layout.strides[axis] = has_axis(axes, axis) ? strides[next++] : 0;
            }
            if (join(node, {group, std::move(access)}, element_count(extents))) {
                return true;
            }
        }
        return false;
    }

    int store_alone(const Node& node, const Shape& shape) {
        const Space space = Space::over(shape);
        const int group = add_group({space});
        if (!join(node, {group, Access::in_order(space.extents)}, element_count(shape), true)) {
            refuse("line ", node.line, " needs a kernel of more than ", GANTRY_MAX_AXES,
                   " axes; merge some with reshape");
        }
        return group;
    }

    void store(const Node& node) {
        if (!options_.fuse || !(join_first_consumer(node) || join_sibling(node, node.shape))) {
            store_alone(node, node.shape);
        }
    }

    const FusionOptions& options_;
    Fusion fusion_;
    std::unordered_map<const Node*, Demand> demands_;
    std::vector<Load> loads_;  // For each group.
    int last_write_group_ = GANTRY_NONE;
};

}  // namespace

bool Fusion::is_loaded(const Node& node, int group) const {
    if (node.kind == Kind::buffer || node.kind == Kind::parameter || node.kind == Kind::result) {
        return true;
    }
    const int home = placements.at(&node).home;
    return home != GANTRY_NONE && home != group;
}

Fusion fuse(const graph::Nodes& nodes, const std::vector<const Node*>& roots,
            const FusionOptions& options) {
    return Fuser(options).run(nodes, roots);
}

std::span<const NodePtr> written_operands(const Node& node) {
    return std::span(node.operands).subspan(1, node.kind == Kind::update ? 1 : std::dynamic_extent);
}

}  // namespace gantry::plan
