#include "plan/access.hpp"

#include <algorithm>
#include <utility>

#include "graph/walk.hpp"

namespace gantry::plan {
namespace {

using graph::Layout;
using Needs = std::vector<Need>;

std::optional<Needs> one_need(const NodePtr& node, std::optional<Access> access) {
    if (!access) {
        return std::nullopt;
    }
    Needs needs;
    needs.push_back({node.get(), std::move(*access)});
    return needs;
}

std::optional<Needs> broadcast_needs(const Node& node, const Access& access) {
    Needs needs;
    needs.reserve(node.operands.size());
    for (const NodePtr& operand : node.operands) {
        std::optional<Access> below;
        if (operand->size == 1) {
            below = Access::uniform(access.layout.shape);
        } else if (operand->size == node.size) {
            below = access;
        } else {
            below = access.through(Layout::c_order(operand->shape).broadcast_to(node.shape));
        }
        if (!below) {
            return std::nullopt;
        }
        needs.push_back({operand.get(), std::move(*below)});
    }
    return needs;
}

std::optional<Access> through_roll(const Node& roll, Access access) {
    const auto coordinates = graph::coordinates_of(access.layout, roll.shape);
    if (!coordinates) {
        return std::nullopt;
    }
    const std::int64_t extent = roll.shape[roll.axis];
    const bool all_wrap = coordinates->least[roll.axis] + roll.low >= extent;
    if (all_wrap || coordinates->greatest[roll.axis] + roll.low < extent) {
        access.layout.offset +=
            (roll.low - (all_wrap ? extent : 0)) * c_order_strides(roll.shape)[roll.axis];
        return access;
    }
    for (int axis = 0; axis < access.layout.rank(); ++axis) {
        const Strides& step = coordinates->steps[axis];
        if (step[roll.axis] == 1 && access.layout.shape[axis] == extent &&
            std::ranges::count(step, 0) == roll.rank() - 1) {
            access.rolls[axis] = (access.rolls[axis] + roll.low) % extent;
            return access;
        }
    }
    return std::nullopt;
}

std::optional<Needs> stack_needs(const Node& stack, const Access& access) {
    const std::int64_t part =
        access.layout.offset / c_order_strides(stack.shape)[stack.axis] % stack.shape[stack.axis];
    const NodePtr& operand = stack.operands[part];
    return one_need(
        operand,
        access.through(
            Layout::c_order(operand->shape).with_axis(stack.axis, stack.shape[stack.axis])));
}

std::optional<Needs> reduction_needs(const Node& reduction, const Access& access, Axes inner) {
    const NodePtr& operand = reduction.operands[0];
    const Strides strides = c_order_strides(operand->shape);
    std::optional<Access> first = access.through({reduction.shape, strides});
    if (!first) {
        return std::nullopt;
    }
    const Shape reduced_strides = extents_of(reduction.axes, strides);
    if (!graph::is_short_reduction(reduction)) {
        auto stride = reduced_strides.begin();
        for (int axis = 0; axis < access.layout.rank(); ++axis) {
            if (has_axis(inner, axis)) {
                first->layout.strides[axis] = *stride++;
            }
        }
        return one_need(operand, std::move(first));
    }
    const Access elements{{extents_of(reduction.axes, operand->shape), reduced_strides},
                          Strides(reduced_strides.size())};
    Needs needs;
    for (const Access& element : elements.unrolled(elements.axes())) {
        needs.push_back({operand.get(), *first});
        needs.back().access.layout.offset += element.layout.offset;
    }
    return needs;
}

}  // namespace

Shape extents_of(Axes axes, const Shape& extents) {
    Shape chosen;
    for (int axis = 0; axis < std::ssize(extents); ++axis) {
        if (has_axis(axes, axis)) {
            chosen.push_back(extents[axis]);
        }
    }
    return chosen;
}

Access Access::in_order(const Shape& extents) {
    return {Layout::c_order(extents), Strides(extents.size())};
}

Access Access::uniform(const Shape& extents) {
    return {{extents, Strides(extents.size())}, Strides(extents.size())};
}

Axes Access::axes() const {
    Axes axes = 0;
    for (int axis = 0; axis < layout.rank(); ++axis) {
        axes |= layout.strides[axis] != 0 ? 1U << axis : 0;
    }
    return axes;
}

bool Access::is_rolled() const {
    return std::ranges::any_of(rolls, [](std::int64_t roll) { return roll != 0; });
}

void Access::extend_to(const Shape& extents) {
    layout.shape = extents;
    layout.strides.resize(extents.size());
    rolls.resize(extents.size());
}

std::vector<Access> Access::unrolled(Axes axes) const {
    std::vector<Access> accesses(1, *this);
    for (int axis = 0; axis < layout.rank(); ++axis) {
        if (!has_axis(axes, axis)) {
            continue;
        }
        const std::int64_t extent = layout.shape[axis];
        for (const Access& outer : std::exchange(accesses, {})) {
            for (std::int64_t position = 0; position < extent; ++position) {
                Access& fixed = accesses.emplace_back(outer);
                fixed.layout.offset += (position + rolls[axis]) % extent * layout.strides[axis];
                fixed.layout.strides[axis] = fixed.rolls[axis] = 0;
            }
        }
    }
    return accesses;
}

std::optional<Access> Access::through(const Layout& window) const {
    auto direct = graph::compose(layout, window);
    if (!direct) {
        return std::nullopt;
    }
    Access result{std::move(*direct), rolls};
    for (int axis = 0; axis < layout.rank(); ++axis) {
        if (result.layout.strides[axis] == 0) {
            result.rolls[axis] = 0;
        }
    }
    return result;
}

std::optional<Needs> needs_of(const Node& node, const Access& access, Axes inner) {
    if (access.shift != nullptr) {
        return std::nullopt;
    }
    switch (node.kind) {
        case Kind::elementwise: return broadcast_needs(node, access);
        case Kind::roll: return one_need(node.operands[0], through_roll(node, access));
        case Kind::stack: return stack_needs(node, access);
        case Kind::reduce: return reduction_needs(node, access, inner);
        case Kind::gather: return one_need(node.operands[1], access);
        case Kind::view: {
            auto below = access.through(node.window);
            if (below && node.operands.size() > 1) {
                below->shift = node.operands[1].get();
            }
            return one_need(node.operands[0], std::move(below));
        }
        default: return Needs{};
    }
}

std::optional<Axes> axes_that_choose(const Node& stack, const Access& access) {
    const auto coordinates = graph::coordinates_of(access.layout, stack.shape);
    if (!coordinates) {
        return std::nullopt;
    }
    Axes axes = 0;
    for (int axis = 0; axis < access.layout.rank(); ++axis) {
        axes |= coordinates->steps[axis][stack.axis] != 0 ? 1U << axis : 0;
    }
    return axes;
}

}  // namespace gantry::plan
