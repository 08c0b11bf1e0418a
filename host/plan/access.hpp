// Which element of a node each point of a kernel needs, and how that carries down to operands.
// Fusion and kernel emission both follow these rules.
#pragma once

#include "graph/node.hpp"

namespace gantry::plan {

using graph::Kind;
using graph::Node;
using graph::NodePtr;

// A set of a kernel's axes, a bit for each.
using Axes = std::uint32_t;

constexpr bool has_axis(Axes axes, int axis) { return ((axes >> axis) & 1U) != 0; }

// The extents of these axes, in order.
Shape extents_of(Axes axes, const Shape& extents);

// As a gantry_view, but into a node's flat elements.
struct Access {
    graph::Layout layout;  // Its shape is the kernel's extents.
    Strides rolls;
    const Node* shift = nullptr;  // A scalar to add to the offset.

    // Each point needs its own element, in C order.
    static Access in_order(const Shape& extents);
    // All points need the first element.
    static Access uniform(const Shape& extents);

    bool operator==(const Access&) const = default;
    [[nodiscard]] Axes axes() const;
    [[nodiscard]] bool is_rolled() const;

    // For a kernel that has since gained axes at its end.
    void extend_to(const Shape& extents);
    // One access for each point of these axes, in C order, each constant along them.
    [[nodiscard]] std::vector<Access> unrolled(Axes axes) const;
    // Into the array that `window` looks into; nothing if no access can say that.
    [[nodiscard]] std::optional<Access> through(const graph::Layout& window) const;
};

struct Need {
    const Node* node;
    Access access;
};

// What an element of `node` is computed from, when that is the same at every point: for a stack,
// `access` must be constant along the axes that choose a part. Nothing if it cannot be said. A
// reduction that is not short takes its elements along the kernel's `inner` axes.
// For a gather, this is only the position.
std::optional<std::vector<Need>> needs_of(const Node& node, const Access& access, Axes inner);

// The kernel's axes that choose a part of a stack.
std::optional<Axes> axes_that_choose(const Node& stack, const Access& access);

}  // namespace gantry::plan
