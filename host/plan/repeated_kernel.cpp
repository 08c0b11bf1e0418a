#include "plan/repeated_kernel.hpp"

#include <algorithm>
#include <cstdlib>

#include "graph/walk.hpp"
#include "graph/widen.hpp"
#include "plan/emitter.hpp"

namespace gantry::plan {
namespace {

// Bounds on one launch, so that a run can be cancelled and a display's watchdog does not end it.
constexpr std::int64_t most_points_times_steps = std::int64_t{1} << 33;
constexpr std::int64_t most_steps_per_launch = 1 << 20;

constexpr std::size_t most_nodes = 1500;
constexpr std::size_t most_instructions = 2000;
constexpr std::size_t most_stencil_axes = 3;

// Slot k is the loop's operand k. A stencil stores to further slots after those.
class LoopEmitter final : public Emitter {
public:
    LoopEmitter(const Node& node, bool is_stencil)
        : Emitter(Space::over(node.loop->next.front()->shape)),
          node_(node),
          loop_(*node.loop),
          is_stencil_(is_stencil),
          own_point_(Access::in_order(builder().space().extents)) {}

    BuiltKernel emit(const LoopPlan& plan, std::int64_t steps) {
        for (std::size_t array = 0; array < loop_.next.size(); ++array) {
            const Node& first = *graph::resolved(node_.operands[array]);
            carries_.push_back(builder().carry(plan.reads[array]
                                                   ? builder().load(memory(array), {own_point_})
                                                   : builder().constant(first.type, first.value)));
        }
        for (std::size_t array = 0; array < loop_.next.size(); ++array) {
            builder().close_carry(carries_[array], value_of(*loop_.next[array], own_point_));
            if (plan.writes[array]) {
                Memory target = memory(array);
                target.slot += is_stencil_ ? static_cast<int>(node_.operands.size()) : 0;
                builder().store(target, {own_point_}, own_point_.axes(), carries_[array]);
            }
        }
        return builder().finish(steps);
    }

private:
    [[nodiscard]] Memory memory(std::size_t operand) const {
        const Node& node = *node_.operands[operand];
        return {static_cast<int>(operand), node.type, node.size};
    }

    std::optional<Memory> memory_of(const Node& node) override {
        if (node.kind != Kind::parameter) {
            return std::nullopt;
        }
        const std::size_t position = graph::position_among(loop_.parameters, node);
        return position < loop_.next.size() ? std::nullopt : std::optional(memory(position));
    }

    std::optional<Value> special_value(const Node& node, const Access& access) override {
        if (node.kind == Kind::argument) {
            const Value step = builder().apply(GANTRY_OP_ADD, DType::int32, builder().step(),
                                               builder().argument(DType::int32, 0));
            return builder().load(
                memory(loop_.parameters.size() + graph::position_among(loop_.arguments, node)),
                {builder().space().uniform(), step});
        }
        if (node.kind != Kind::parameter && (node.kind != Kind::roll || !is_stencil_)) {
            return std::nullopt;
        }
        if (access != own_point_) {
            throw CannotEmit{};
        }
        if (node.kind == Kind::parameter) {
            return carries_[graph::position_among(loop_.parameters, node)];
        }
        const std::int64_t distance = graph::signed_distance(node.low, node.shape[node.axis]);
        if (std::abs(distance) > graph::most_stencil_radius ||
            Space::over(node.shape).extents != builder().space().extents) {
            throw CannotEmit{};
        }
        const auto ones = std::count(node.shape.begin(), node.shape.begin() + node.axis, 1);
        return builder().shift(value_of(*node.operands[0], access),
                               node.axis - static_cast<int>(ones), distance);
    }

    const Node& node_;
    const graph::Loop& loop_;
    bool is_stencil_;
    Access own_point_;
    std::vector<Value> carries_;
};

bool keeps_the_rules(const Kernel& kernel, const DeviceTraits& traits) {
    const auto is_rolled = [](const gantry_view& view) {
        return std::ranges::any_of(view.rolls,
                                   [](gantry_number roll) { return roll.value.i != 0; });
    };
    return kernel.instructions.size() <= most_instructions &&
           kernel.buffers.size() + kernel.scalar_count < traits.max_arguments &&
           (!kernel.is_stencil() || (kernel.extents.size() <= most_stencil_axes &&
                                     std::ranges::none_of(kernel.views, is_rolled)));
}

Plan body_of(const Node& loop, Launch launch, bool is_stencil) {
    Plan body;
    for (const NodePtr& operand : loop.operands) {
        body.slot_bytes.push_back(operand->bytes());
    }
    std::vector<int> results;
    Step step{.action = std::move(launch)};
    for (std::size_t array = 0; is_stencil && array < loop.loop->next.size(); ++array) {
        results.push_back(static_cast<int>(body.slot_bytes.size()));
        step.acquired.push_back(results.back());
        body.slot_bytes.push_back(loop.operands[array]->bytes());
    }
    body.steps.push_back(std::move(step));
    rotate_results_to_front(body, results);
    return body;
}

}  // namespace

Repeat part_of(const Node& loop, Plan body, std::int64_t rounds) {
    Repeat part{.body = std::make_shared<Plan>(std::move(body)),
                .rounds = rounds,
                .carried = loop.loop->next.size()};
    for (const NodePtr& argument : loop.loop->arguments) {
        part.arguments.push_back(argument->type);
    }
    return part;
}

std::optional<LoopPlan> as_repeated_kernel(const Node& loop, const std::vector<bool>& wanted,
                                           KernelLibrary& kernels) try {
    const graph::Nodes& next = loop.loop->next;
    const graph::Nodes body = graph::in_program_order(next);
    const auto is_like_the_first = [&](const NodePtr& node) {
        return node->shape == next[0]->shape;
    };
    if (body.size() > most_nodes || !std::ranges::all_of(next, is_like_the_first)) {
        return std::nullopt;
    }
    const bool is_stencil = std::ranges::count(body, Kind::roll, &Node::kind) != 0;
    const std::int64_t count = loop.loop->count;
    const std::int64_t most_steps =
        std::clamp<std::int64_t>(most_points_times_steps / next[0]->size, 1, most_steps_per_launch);

    LoopPlan plan{.reads = std::vector(loop.operands.size(), true),
                  .writes = std::vector(next.size(), true)};
    if (!is_stencil && count <= most_steps) {
        plan.writes = wanted;
        for (std::size_t array = 0; array < next.size(); ++array) {
            const Kind first = graph::resolved(loop.operands[array])->kind;
            plan.reads[array] = first != Kind::constant && first != Kind::uninitialised;
        }
    }
    for (std::int64_t done = 0; done < count;) {
        std::int64_t steps = std::min(count - done, most_steps);
        const BuiltKernel built = LoopEmitter(loop, is_stencil).emit(plan, steps);
        auto binding = keeps_the_rules(built.kernel, kernels.traits())
                           ? kernels.offer(built.kernel, built.summary)
                           : std::nullopt;
        if (!binding) {
            return std::nullopt;
        }
        if (built.kernel.is_stencil()) {
            steps = std::clamp<std::int64_t>(binding->compiled->program->info.repeats, 1, steps);
        }
        Repeat part =
            part_of(loop, body_of(loop, launch_of(built, std::move(*binding)), is_stencil),
                    (count - done) / steps);
        part.first_step = done;
        part.steps_per_round = steps;
        done += part.rounds * steps;
        plan.parts.push_back(std::move(part));
    }
    return plan;
} catch (const CannotEmit&) {
    return std::nullopt;
}

}  // namespace gantry::plan
