// Turns fused groups into steps, and gives each stored node a slot. A node takes over the buffer
// of one that dies in the same kernel wherever that is safe.
#pragma once

#include <unordered_set>

#include "plan/group_kernel.hpp"
#include "plan/repeated_kernel.hpp"

namespace gantry::plan {

class Scheduler {
public:
    struct Context {
        const graph::Nodes& nodes;
        const Fusion& fusion;
        const std::unordered_map<const Node*, LoopPlan>& loops;
        const std::unordered_set<const Node*>& kept;  // Their buffers outlive the plan unchanged.
        KernelLibrary& kernels;
        const graph::Loop* body_of = nullptr;
    };

    explicit Scheduler(const Context& context) : context_(context) {}

    // The next slot, for a node that is in memory when the plan starts.
    void add_input(const Node& node);
    int add_slot(std::int64_t bytes);
    void schedule_groups();

    [[nodiscard]] const Slots& slots() const { return slots_; }
    // Copies the node to a new slot, after all that is scheduled.
    int copy_of(const Node& node);
    Plan finish() { return std::move(plan_); }

private:
    void schedule_kernel(int group);
    void schedule_external(const Node& node, int group);
    void schedule_loop(const Node& node, int group);

    int fresh_slot(std::int64_t bytes);
    [[nodiscard]] bool dies_in(const Node& node, int group) const;
    [[nodiscard]] bool is_read_only_at(const Node& node, int group, const Access& written) const;
    // The node's own slot if it can be overwritten, and else one with a copy of it.
    int slot_to_overwrite(const Node& node, bool is_safe);
    int slot_for_store(const Group::Store& store, int group);
    void bind_result(const Node& producer, std::size_t number, int slot);
    void add_step(decltype(Step::action) action);
    void release(int slot);

    Context context_;
    Plan plan_;
    Slots slots_;
    std::vector<std::vector<const Node*>> dying_;  // For each group.
    std::unordered_set<const Node*> overwritten_;
    std::unordered_multimap<const Node*, const Node*> results_;  // By their producers.
    std::vector<int> acquired_;                                  // For the coming step.
    std::vector<int> unused_;  // Written by the coming step, and wanted by nobody.
    std::vector<int> free_;
};

}  // namespace gantry::plan
