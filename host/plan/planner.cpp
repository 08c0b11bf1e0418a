#include "plan/planner.hpp"

#include <algorithm>

#include "graph/walk.hpp"
#include "plan/schedule.hpp"

namespace gantry::plan {
namespace {

// More arrays than this in one kernel would run a CPU out of registers and prefetch streams.
constexpr std::uint64_t most_kernel_inputs = 48;
// For offsets that move from step to step, and a plugin's workspace.
constexpr std::uint64_t spare_arguments = 10;

// The passes that a whole graph and a loop's body have in common.
class Planning {
public:
    Planning(const graph::Nodes& nodes, const graph::Nodes& roots, KernelLibrary& kernels,
             bool fuse)
        : nodes_(nodes), kernels_(kernels), fuse_(fuse) {
        std::vector<const Node*> sources;
        for (const NodePtr& root : roots) {
            sources.push_back(graph::without_reshape(root).get());
            kept_.insert(sources.back());
        }
        for (const NodePtr& node : nodes) {
            if (node->kind == Kind::loop) {
                loops_.emplace(node.get(), plan_loop(*node));
            }
        }
        const auto most_inputs =
            std::min(kernels.traits().max_arguments - spare_arguments, most_kernel_inputs);
        fusion_ = plan::fuse(nodes, sources,
                             {fuse, static_cast<int>(most_inputs),
                              [&](const Node& loop, std::size_t operand) -> bool {
                                  return loops_.at(&loop).reads[operand];
                              }});
    }

    [[nodiscard]] bool is_in_memory(const Node& node) const {
        return fusion_.is_loaded(node, GANTRY_NONE) && node.kind != Kind::loop &&
               node.kind != Kind::external;
    }
    void keep(const Node& node) { kept_.insert(&node); }
    [[nodiscard]] bool is_kept(const Node& node) const { return kept_.contains(&node); }

    Scheduler scheduler(const graph::Loop* body_of = nullptr) {
        return Scheduler({nodes_, fusion_, loops_, kept_, kernels_, body_of});
    }

private:
    LoopPlan plan_loop(const Node& loop) {
        const std::size_t carried = loop.loop->next.size();
        std::vector<bool> wanted(carried);
        for (const NodePtr& node : nodes_) {
            if (node->kind == Kind::result && node->operands[0].get() == &loop) {
                wanted[node->low] = true;
            }
        }
        if (auto repeated = as_repeated_kernel(loop, wanted, kernels_)) {
            return std::move(*repeated);
        }
        return {{part_of(loop, plan_body(loop), loop.loop->count)},
                std::vector(loop.operands.size(), true),
                std::vector(carried, true)};
    }

    Plan plan_body(const Node& node) {
        const graph::Loop& loop = *node.loop;
        graph::Nodes named = loop.next;
        named.insert(named.end(), loop.parameters.begin(), loop.parameters.end());
        const graph::Nodes nodes = graph::in_program_order(named);
        Planning planning(nodes, loop.next, kernels_, fuse_);
        for (const NodePtr& captured : std::span(loop.parameters).subspan(loop.next.size())) {
            planning.keep(*captured);
        }
        Scheduler scheduler = planning.scheduler(&loop);
        for (const NodePtr& parameter : loop.parameters) {
            scheduler.add_input(*parameter);
        }
        for (std::size_t table = 0; table < loop.arguments.size(); ++table) {
            scheduler.add_slot(0);
        }
        scheduler.schedule_groups();

        // Each carried array needs a buffer of its own, which the next round may overwrite.
        std::vector<int> results;
        for (const NodePtr& next : loop.next) {
            const Node& source = *graph::without_reshape(next);
            const int slot = scheduler.slots().at(&source);
            const bool is_captured =
                slot >= std::ssize(loop.next) && slot < std::ssize(loop.parameters);
            results.push_back(is_captured || std::ranges::count(results, slot) != 0
                                  ? scheduler.copy_of(source)
                                  : slot);
        }
        Plan body = scheduler.finish();
        rotate_results_to_front(body, results);
        return body;
    }

    const graph::Nodes& nodes_;
    KernelLibrary& kernels_;
    bool fuse_;
    std::unordered_set<const Node*> kept_;
    std::unordered_map<const Node*, LoopPlan> loops_;
    Fusion fusion_;
};

// A held node that is not stored may be computed later, from the nearest stored ones below it.
void keep_what_is_held(const Request& request, Planning& planning) {
    std::unordered_set<const Node*> needed;
    for (std::size_t position = request.nodes.size(); position-- > 0;) {
        const Node& node = *request.nodes[position];
        if (!request.is_held[position] && !needed.contains(&node)) {
            continue;
        }
        if (planning.is_in_memory(node)) {
            planning.keep(node);
            continue;
        }
        for (const NodePtr& operand : node.operands) {
            needed.insert(operand.get());
        }
    }
}

}  // namespace

PlannedRequest make_plan(const Request& request, KernelLibrary& kernels, bool fuse) {
    graph::Nodes roots;
    for (const int root : request.roots) {
        roots.push_back(request.nodes[root]);
    }
    Planning planning(request.nodes, roots, kernels, fuse);
    keep_what_is_held(request, planning);

    PlannedRequest planned;
    Scheduler scheduler = planning.scheduler();
    for (int position = 0; position < std::ssize(request.nodes); ++position) {
        if (const Node& node = *request.nodes[position]; node.kind == Kind::buffer) {
            scheduler.add_input(node);
            planned.inputs.push_back({position, !planning.is_kept(node)});
        }
    }
    scheduler.schedule_groups();
    for (int position = 0; position < std::ssize(request.nodes); ++position) {
        const NodePtr& node = request.nodes[position];
        const bool is_root = std::ranges::binary_search(request.roots, position);
        if (node->kind != Kind::buffer && (is_root || planning.is_kept(*node))) {
            const Node& source = is_root ? *graph::without_reshape(node) : *node;
            planned.outputs.push_back({position, scheduler.slots().at(&source)});
        }
    }
    planned.plan = scheduler.finish();
    return planned;
}

}  // namespace gantry::plan
