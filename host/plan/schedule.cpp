#include "plan/schedule.hpp"

#include <algorithm>
#include <utility>

#include "graph/walk.hpp"

namespace gantry::plan {
namespace {

const Node& source_of(const NodePtr& operand) { return *graph::without_reshape(operand); }

// Groups are numbered from the last to run.
int last_user(const Placement& placement, int otherwise) {
    int last = otherwise;
    for (const Use& use : placement.uses) {
        last = std::min(last, use.group);
    }
    for (const int group : placement.whole_uses) {
        last = std::min(last, group);
    }
    return last;
}

}  // namespace

int Scheduler::add_slot(std::int64_t bytes) {
    plan_.slot_bytes.push_back(bytes);
    return static_cast<int>(plan_.slot_bytes.size()) - 1;
}

void Scheduler::add_input(const Node& node) { slots_[&node] = add_slot(node.bytes()); }

int Scheduler::fresh_slot(std::int64_t bytes) {
    const auto found =
        std::ranges::find(free_, bytes, [&](int slot) { return plan_.slot_bytes[slot]; });
    if (found != free_.end()) {
        const int slot = *found;
        free_.erase(found);
        return slot;
    }
    acquired_.push_back(add_slot(bytes));
    return acquired_.back();
}

// A loop's body keeps its buffers from round to round, so it reuses slots instead.
void Scheduler::release(int slot) {
    (context_.body_of != nullptr ? free_ : plan_.steps.back().released).push_back(slot);
}

void Scheduler::add_step(decltype(Step::action) action) {
    plan_.steps.push_back({std::exchange(acquired_, {}), std::move(action)});
}

void Scheduler::schedule_groups() {
    const auto& groups = context_.fusion.groups;
    const int count = static_cast<int>(groups.size());
    dying_.resize(count);
    for (const NodePtr& node : context_.nodes) {
        const Placement& placement = context_.fusion.placements.at(node.get());
        if (node->kind == Kind::result) {
            results_.emplace(node->operands[0].get(), node.get());
        }
        const Node& maker = node->kind == Kind::result ? *node->operands[0] : *node;
        const int home = context_.fusion.placements.at(&maker).home;
        const bool has_buffer = node->kind != Kind::loop && node->kind != Kind::external &&
                                (home != GANTRY_NONE || slots_.contains(node.get()));
        const int last = last_user(placement, home == GANTRY_NONE ? count - 1 : home);
        if (has_buffer && last >= 0 && !context_.kept.contains(node.get())) {
            dying_[last].push_back(node.get());
        }
    }
    for (int group = count - 1; group >= 0; --group) {
        const Node* other = groups[group].other;
        if (other == nullptr) {
            schedule_kernel(group);
        } else if (other->kind == Kind::external) {
            schedule_external(*other, group);
        } else if (other->kind == Kind::loop) {
            schedule_loop(*other, group);
        } else {
            slots_[other] = fresh_slot(other->bytes());
            add_step({});
        }
        for (const Node* node : dying_[group]) {
            if (!overwritten_.contains(node) && slots_.contains(node)) {
                release(slots_[node]);
            }
        }
        for (const int slot : std::exchange(unused_, {})) {
            release(slot);
        }
    }
}

// Whether the group is the last to need the node, and takes it whole at most once.
bool Scheduler::dies_in(const Node& node, int group) const {
    return std::ranges::count(dying_[group], &node) != 0 && !overwritten_.contains(&node) &&
           std::ranges::count(context_.fusion.placements.at(&node).whole_uses, group) <= 1;
}

// Whether each point of the group reads only what it writes itself, or what no point writes.
bool Scheduler::is_read_only_at(const Node& node, int group, const Access& written) const {
    const Space& space = context_.fusion.groups[group].space;
    return std::ranges::all_of(context_.fusion.placements.at(&node).uses, [&](const Use& use) {
        if (use.group != group) {
            return true;
        }
        Access read = use.access;
        read.extend_to(space.extents);
        return read == written || (space.grid() == 0 && written.axes() == 0) ||
               (read.shift == nullptr && written.shift == nullptr &&
                graph::are_disjoint(read.layout, written.layout, node.shape));
    });
}

int Scheduler::copy_of(const Node& node) {
    const int slot = fresh_slot(node.bytes());
    const BuiltKernel built = emit_copy(node, slots_.at(&node), slot);
    add_step(launch_of(built, context_.kernels.request(built.kernel, built.summary)));
    return slot;
}

int Scheduler::slot_to_overwrite(const Node& node, bool is_safe) {
    if (!is_safe) {
        return copy_of(node);
    }
    overwritten_.insert(&node);
    return slots_.at(&node);
}

int Scheduler::slot_for_store(const Group::Store& store, int group) {
    const Node& node = *store.node;
    Access access = store.access;
    access.extend_to(context_.fusion.groups[group].space.extents);
    if (node.kind == Kind::update || node.kind == Kind::scatter) {
        const Node& base = source_of(node.operands[0]);
        const auto& uses = context_.fusion.placements.at(&base).uses;
        const bool reads_are_safe = node.kind == Kind::update
                                        ? is_read_only_at(base, group, written_by(node, access))
                                        : std::ranges::count(uses, group, &Use::group) == 0;
        return slot_to_overwrite(base, dies_in(base, group) && reads_are_safe);
    }
    for (const Node* dying : dying_[group]) {
        const Placement& placement = context_.fusion.placements.at(dying);
        if (dying->type == node.type && dying->size == node.size && placement.home != group &&
            std::ranges::count(placement.whole_uses, group) == 0 && dies_in(*dying, group) &&
            is_read_only_at(*dying, group, access)) {
            return slot_to_overwrite(*dying, true);
        }
    }
    return fresh_slot(node.bytes());
}

void Scheduler::schedule_kernel(int group) {
    for (const Group::Store& store : context_.fusion.groups[group].stores) {
        slots_[store.node] = slot_for_store(store, group);
    }
    const graph::Nodes no_arguments;
    const BuiltKernel built =
        emit_group(context_.fusion, group, slots_,
                   context_.body_of != nullptr ? context_.body_of->arguments : no_arguments);
    add_step(launch_of(built, context_.kernels.request(built.kernel, built.summary)));
}

void Scheduler::bind_result(const Node& producer, std::size_t number, int slot) {
    const auto [first, last] = results_.equal_range(&producer);
    const auto found = std::find_if(first, last, [&](const auto& entry) {
        return entry.second->low == static_cast<std::int64_t>(number);
    });
    if (found != last) {
        slots_[found->second] = slot;
    } else {
        unused_.push_back(slot);
    }
}

void Scheduler::schedule_external(const Node& node, int group) {
    const graph::External& external = *node.external;
    Launch launch{.scalars = external.scalars};
    for (std::size_t number = 0; number < external.ports.size(); ++number) {
        const graph::External::Port& port = external.ports[number];
        if (port.operand == GANTRY_NONE) {
            launch.slots.push_back(fresh_slot(port.bytes));
        } else {
            const Node& input = source_of(node.operands[port.operand]);
            launch.slots.push_back(port.written ? slot_to_overwrite(input, dies_in(input, group))
                                                : slots_.at(&input));
            launch.bytes += input.bytes();
        }
        if (port.written) {
            bind_result(node, number, launch.slots.back());
            launch.bytes += port.bytes;
        }
    }
    launch.compiled = &context_.kernels.adopt(
        external.program,
        {.kind = external.kind, .shape = node.shape, .lines = {node.line}, .bytes = launch.bytes});
    add_step(std::move(launch));
}

void Scheduler::schedule_loop(const Node& node, int group) {
    const LoopPlan& loop = context_.loops.at(&node);
    std::vector<int> slots;
    for (std::size_t position = 0; position < node.operands.size(); ++position) {
        const Node& operand = source_of(node.operands[position]);
        const bool reads = loop.reads[position];
        if (position < loop.writes.size() && loop.writes[position]) {
            slots.push_back(reads ? slot_to_overwrite(operand, dies_in(operand, group))
                                  : fresh_slot(operand.bytes()));
            bind_result(node, position, slots.back());
        } else {
            slots.push_back(reads ? slots_.at(&operand) : GANTRY_NONE);
        }
    }
    for (Repeat part : loop.parts) {
        part.slots = slots;
        add_step(std::move(part));
    }
}

}  // namespace gantry::plan
