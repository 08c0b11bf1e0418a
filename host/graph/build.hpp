// Makes nodes. These know nothing of NumPy: types must already be as gantry/kernel.h asks, and
// its promises (no division by zero, no wide shift, no stray position) are the caller's to keep.
// Constants are folded, views are merged, and empty arrays need no special care.
#pragma once

#include "graph/node.hpp"

namespace gantry::graph {

NodePtr constant_bits(DType type, gantry_scalar value, Shape shape = {});
// `value` must be one that the type can hold, or round to.
NodePtr constant(DType type, double value, Shape shape = {});
// Wraps into an integer type, and rounds into a float one.
NodePtr integer_constant(DType type, std::int64_t value, Shape shape = {});
NodePtr uninitialised(DType type, Shape shape);
NodePtr from_host(const HostArray& real_array);
// A constant scalar as data that kernels load, so that they are not compiled again for each value.
// Any other node is returned as it is.
NodePtr unfolded(NodePtr scalar);
NodePtr from_device(DType type, Shape shape, BufferPtr buffer);
// 0, 1, ... count - 1 as int64.
NodePtr index(std::int64_t count);
// Bools of shape (count,), true from `low` up to but not including `high`.
NodePtr inside(std::int64_t count, std::int64_t low, std::int64_t high);

// Any op from GANTRY_OP_SELECT on. Operands broadcast as in NumPy.
NodePtr apply(gantry_op op, NodePtr a, NodePtr b = nullptr, NodePtr c = nullptr);
NodePtr cast(NodePtr node, DType type);
NodePtr bitcast(NodePtr node, DType type);

// `shift`, if given, is an int64 scalar that is added to the window's offset.
NodePtr view(NodePtr source, const Layout& window, NodePtr shift = nullptr);
NodePtr reshape(NodePtr source, Shape shape);
NodePtr broadcast(NodePtr source, const Shape& shape);
// As np.roll along one axis.
NodePtr roll(NodePtr source, int axis, std::int64_t shift);
// Parts of one shape and type, along a new axis. Short stacks fuse with their producers.
NodePtr stack(Nodes parts, int axis);
NodePtr concatenate(const Nodes& parts, int axis);

// Over the axes whose bits are set, which stay with extent 1. The result has the operand's type,
// or int64 for ARGMIN and ARGMAX. Over no elements, SUM gives 0, PRODUCT 1, and on bools MIN
// gives true and MAX false; the caller refuses the other cases.
NodePtr reduce(gantry_combine combine, NodePtr operand, std::uint32_t axes);

// `positions` are flat, int64 and within `source`; the result has their shape.
NodePtr gather(NodePtr source, NodePtr positions);
// `base` with `value`, which has the window's shape, in the window.
NodePtr update(NodePtr base, const Layout& window, NodePtr value, NodePtr shift = nullptr);
// `base` with `values` written at the flat `positions` where `mask`, if any, holds; the three
// broadcast together. `combine` is as for GANTRY_OP_STORE: with NONE, no position may be given
// two different values.
NodePtr scatter(NodePtr base, NodePtr positions, NodePtr values,
                gantry_combine combine = GANTRY_COMBINE_NONE, NodePtr mask = nullptr);

// One buffer of an external launch. None may be empty.
struct Port {
    NodePtr input;  // Null for a buffer that is only written.
    bool written = false;
    DType type = DType::boolean;  // Of the result, if it is written.
    Shape shape;

    static Port read(NodePtr input) { return {std::move(input)}; }
    static Port write(DType type, Shape shape) { return {nullptr, true, type, std::move(shape)}; }
    static Port modify(const NodePtr& input) { return {input, true, input->type, input->shape}; }
};

// Launches a prepared program, and gives one result for each written port.
Nodes external(std::string kind, ProgramPtr program, const std::vector<Port>& ports,
               std::vector<gantry_scalar> scalars = {});

}  // namespace gantry::graph
