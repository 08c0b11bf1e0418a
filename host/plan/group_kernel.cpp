#include "plan/group_kernel.hpp"

#include <ranges>

#include "graph/walk.hpp"
#include "plan/emitter.hpp"

namespace gantry::plan {
namespace {

class GroupEmitter final : public Emitter {
public:
    GroupEmitter(const Fusion& fusion, int group, const Slots& slots, const graph::Nodes& arguments)
        : Emitter(fusion.groups[group].space),
          fusion_(fusion),
          group_(group),
          slots_(slots),
          arguments_(arguments) {}

    void store(const Node& node, const Access& access) {
        const Memory memory{slots_.at(&node), node.type, node.size};
        builder().note_line(node.line);
        if (node.kind == Kind::update) {
            builder().store(memory, address_of(written_by(node, access)), access.axes(),
                            value_of(*node.operands[1], access));
        } else if (node.kind == Kind::scatter) {
            const Address address = address_in(*node.operands[2], access);
            const Value value = value_of(*node.operands[1], access);
            builder().store(
                memory, address, access.axes(), value, node.combine,
                node.operands.size() > 3 ? value_of(*node.operands[3], access) : GANTRY_NONE);
        } else {
            builder().store(memory, {access}, access.axes(), value_of(node, access));
        }
    }

private:
    std::optional<Memory> memory_of(const Node& node) override {
        if (!fusion_.is_loaded(node, group_)) {
            return std::nullopt;
        }
        return Memory{slots_.at(&node), node.type, node.size};
    }

    std::optional<Value> special_value(const Node& node, const Access& /*access*/) override {
        if (node.kind != Kind::argument) {
            return std::nullopt;
        }
        return builder().argument(node.type,
                                  static_cast<int>(graph::position_among(arguments_, node)) + 1);
    }

    const Fusion& fusion_;
    int group_;
    const Slots& slots_;
    const graph::Nodes& arguments_;
};

}  // namespace

Access written_by(const Node& update, const Access& access) {
    Access written = *access.through(update.window);
    written.shift = update.operands.size() > 2 ? update.operands[2].get() : nullptr;
    return written;
}

BuiltKernel emit_group(const Fusion& fusion, int group, const Slots& slots,
                       const graph::Nodes& arguments) {
    const Space& space = fusion.groups[group].space;
    GroupEmitter emitter(fusion, group, slots, arguments);
    // Stores were added last first.
    for (const Group::Store& store : std::views::reverse(fusion.groups[group].stores)) {
        Access access = store.access;
        access.extend_to(space.extents);
        for (const Access& fixed : access.unrolled(space.unrolled & access.axes())) {
            emitter.store(*store.node, fixed);
        }
    }
    return emitter.builder().finish();
}

BuiltKernel emit_copy(const Node& node, int from_slot, int to_slot) {
    KernelBuilder builder(Space::over({node.size}));
    const Access access = Access::in_order(builder.space().extents);
    builder.store({to_slot, node.type, node.size}, {access}, access.axes(),
                  builder.load({from_slot, node.type, node.size}, {access}));
    BuiltKernel built = builder.finish();
    built.summary.kind = "copy";
    return built;
}

}  // namespace gantry::plan
