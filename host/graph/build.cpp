#include "graph/build.hpp"

#include <algorithm>
#include <array>

#include "gantry/evaluate.h"

namespace gantry::graph {
namespace {

// A longer stack would make too long a kernel.
constexpr std::size_t most_fused_parts = 16;

bool is_constant(const NodePtr& node) { return node->kind == Kind::constant; }

bool is_comparison(gantry_op op) { return op >= GANTRY_OP_EQUAL && op <= GANTRY_OP_LESS_EQUAL; }

NodePtr elementwise(gantry_op op, DType type, Nodes operands) {
    Shape shape;
    for (NodePtr& operand : operands) {
        operand = NodePtr(resolved(operand));
        if (operand->shape != shape) {
            shape = broadcast_shapes(shape, operand->shape);
        }
    }
    if (element_count(shape) == 0) {
        return uninitialised(type, std::move(shape));
    }
    if (std::ranges::all_of(operands, is_constant)) {
        std::array<gantry_scalar, 3> values{};
        std::ranges::transform(operands, values.begin(), &Node::value);
        const gantry_scalar result = gantry_evaluate(
            op, abi_type(type), abi_type(operands[0]->type), values[0], values[1], values[2]);
        return constant_bits(type, result, std::move(shape));
    }
    if (op == GANTRY_OP_SELECT && is_constant(operands[0])) {
        return broadcast(operands[operands[0]->value.u != 0 ? 1 : 2], shape);
    }
    NodePtr node = make_node(Kind::elementwise, type, std::move(shape), std::move(operands));
    node->op = op;
    return node;
}

// A constant shift goes into the window.
Layout absorb(const Layout& window, NodePtr& shift) {
    Layout result = window;
    if (shift && is_constant(shift)) {
        result.offset += shift->value.i;
        shift = nullptr;
    }
    return result;
}

NodePtr windowed(Kind kind, Shape shape, Nodes operands, Layout window, NodePtr shift) {
    const DType type = operands[0]->type;
    if (shift) {
        operands.push_back(std::move(shift));
    }
    NodePtr node = make_node(kind, type, std::move(shape), std::move(operands));
    node->window = std::move(window);
    return node;
}

// Evenly spaced windows of one array, stacked, are just another window of it. Gives the stack of as
// many of the first parts as that holds for, and at least of one.
NodePtr leading_run(std::span<const NodePtr> parts, int axis) {
    const Node& first = *parts[0];
    const bool is_window = first.kind == Kind::view && first.operands.size() == 1;
    const std::int64_t spacing =
        parts.size() > 1 ? parts[1]->window.offset - first.window.offset : 0;
    Layout expected = first.window;
    std::int64_t count = 1;
    for (; is_window && count < std::ssize(parts); ++count) {
        const Node& part = *parts[count];
        expected.offset += spacing;
        if (part.kind != Kind::view || part.operands != first.operands || part.window != expected) {
            break;
        }
    }
    if (count == 1) {
        return reshape(parts[0], Layout::c_order(first.shape).with_axis(axis).shape);
    }
    Layout window = first.window.with_axis(axis, count);
    window.strides[axis] = spacing;
    return view(first.operands[0], window);
}

}  // namespace

NodePtr constant_bits(DType type, gantry_scalar value, Shape shape) {
    NodePtr node = make_node(Kind::constant, type, std::move(shape));
    node->value = value;
    return node;
}

NodePtr constant(DType type, double value, Shape shape) {
    return constant_bits(type, gantry_cast(abi_type(type), GANTRY_FLOAT64, {.f64 = value}),
                         std::move(shape));
}

NodePtr integer_constant(DType type, std::int64_t value, Shape shape) {
    return constant_bits(type, gantry_cast(abi_type(type), GANTRY_INT64, {.i = value}),
                         std::move(shape));
}

NodePtr uninitialised(DType type, Shape shape) {
    return make_node(Kind::uninitialised, type, std::move(shape));
}

NodePtr from_host(const HostArray& real_array) {
    const DType type = real_array.dtype;
    if (real_array.size() == 0) {
        return uninitialised(type, real_array.shape);
    }
    if (real_array.size() == 1) {
        return constant_bits(type, gantry_load(abi_type(type), real_array.data.get(), 0),
                             real_array.shape);
    }
    NodePtr node = make_node(Kind::buffer, type, real_array.shape);
    node->data = real_array.data;
    return node;
}

NodePtr unfolded(NodePtr scalar) {
    if (!is_constant(scalar)) {
        return scalar;
    }
    const HostArray element = HostArray::allocate(scalar->type, {});
    gantry_store(abi_type(scalar->type), element.data.get(), 0, scalar->value);
    NodePtr node = make_node(Kind::buffer, scalar->type, {});
    node->data = element.data;
    return node;
}

NodePtr from_device(DType type, Shape shape, BufferPtr buffer) {
    NodePtr node = make_node(Kind::buffer, type, std::move(shape));
    node->buffer = std::move(buffer);
    return node;
}

NodePtr index(std::int64_t count) {
    return count <= 1 ? integer_constant(DType::int64, 0, {count})
                      : make_node(Kind::index, DType::int64, {count});
}

NodePtr inside(std::int64_t count, std::int64_t low, std::int64_t high) {
    low = std::max<std::int64_t>(low, 0);
    high = std::min(high, count);
    if (low >= high || high - low == count) {
        return integer_constant(DType::boolean, low < high ? 1 : 0, {count});
    }
    NodePtr node = make_node(Kind::inside, DType::boolean, {count});
    node->low = low;
    node->high = high;
    return node;
}

NodePtr apply(gantry_op op, NodePtr a, NodePtr b, NodePtr c) {
    const DType value_type = op == GANTRY_OP_SELECT ? b->type : a->type;
    Nodes operands;
    operands.reserve(c ? 3 : 2);
    for (NodePtr* operand : {&a, &b, &c}) {
        if (*operand) {
            operands.push_back(std::move(*operand));
        }
    }
    return elementwise(op, is_comparison(op) ? DType::boolean : value_type, std::move(operands));
}

NodePtr cast(NodePtr node, DType type) {
    return node->type == type ? node : elementwise(GANTRY_OP_CAST, type, {std::move(node)});
}

NodePtr bitcast(NodePtr node, DType type) {
    return node->type == type ? node : elementwise(GANTRY_OP_BITCAST, type, {std::move(node)});
}

NodePtr view(NodePtr source, const Layout& window, NodePtr shift) {
    source = NodePtr(resolved(source));
    if (element_count(window.shape) == 0 || source->kind == Kind::uninitialised) {
        return uninitialised(source->type, window.shape);
    }
    if (is_constant(source)) {
        return constant_bits(source->type, source->value, window.shape);
    }
    Layout placed = absorb(window, shift);
    if (!shift && source->data && element_count(placed.shape) == 1) {
        const gantry_scalar value =
            gantry_load(abi_type(source->type), source->data.get(), placed.offset);
        return constant_bits(source->type, value, window.shape);
    }
    if (!shift && placed.shape == source->shape && placed.is_c_order()) {
        return source;
    }
    if (source->kind == Kind::view && !shift) {
        if (const auto direct = compose(placed, source->window)) {
            const Nodes& below = source->operands;
            return view(below[0], *direct, below.size() > 1 ? below[1] : nullptr);
        }
    }
    return windowed(Kind::view, window.shape, {std::move(source)}, std::move(placed),
                    std::move(shift));
}

NodePtr reshape(NodePtr source, Shape shape) {
    return source->shape == shape ? source
                                  : view(std::move(source), Layout::c_order(std::move(shape)));
}

NodePtr broadcast(NodePtr source, const Shape& shape) {
    if (source->shape == shape) {
        return source;
    }
    const Layout window = Layout::c_order(source->shape).broadcast_to(shape);
    return view(std::move(source), window);
}

NodePtr roll(NodePtr source, int axis, std::int64_t shift) {
    source = NodePtr(resolved(source));
    const std::int64_t extent = source->shape[axis];
    if (source->size == 0 || shift % extent == 0 || is_constant(source)) {
        return source;
    }
    NodePtr node = make_node(Kind::roll, source->type, source->shape, {source});
    node->axis = axis;
    node->low = (extent - (shift % extent)) % extent;
    return node;
}

NodePtr stack(Nodes parts, int axis) {
    Shape shape = Layout::c_order(parts[0]->shape).with_axis(axis).shape;
    if (parts[0]->size == 1 && std::ranges::all_of(parts, is_constant)) {
        shape[axis] = std::ssize(parts);
        const HostArray numbers = HostArray::allocate(parts[0]->type, std::move(shape));
        for (std::int64_t position = 0; position < std::ssize(parts); ++position) {
            gantry_store(abi_type(numbers.dtype), numbers.data.get(), position,
                         parts[position]->value);
        }
        return from_host(numbers);
    }
    Nodes runs;
    for (std::size_t done = 0; done < parts.size(); done += runs.back()->shape[axis]) {
        runs.push_back(leading_run(std::span(parts).subspan(done), axis));
    }
    if (runs.size() == 1 || parts.size() > most_fused_parts || parts[0]->size == 0) {
        return runs.size() == 1 ? runs[0] : concatenate(runs, axis);
    }
    shape[axis] = std::ssize(parts);
    const DType type = parts[0]->type;
    NodePtr node = make_node(Kind::stack, type, std::move(shape), std::move(parts));
    node->axis = axis;
    return node;
}

NodePtr concatenate(const Nodes& parts, int axis) {
    Shape shape = parts[0]->shape;
    shape[axis] = 0;
    for (const NodePtr& part : parts) {
        shape[axis] += part->shape[axis];
    }
    const Layout whole = Layout::c_order(shape);
    NodePtr result = uninitialised(parts[0]->type, shape);
    std::int64_t start = 0;
    for (const NodePtr& part : parts) {
        result = update(std::move(result), whole.sliced(axis, start, part->shape[axis]), part);
        start += part->shape[axis];
    }
    return result;
}

NodePtr reduce(gantry_combine combine, NodePtr operand, std::uint32_t axes) {
    const bool finds_position = combine >= GANTRY_COMBINE_ARGMIN;
    const DType type = finds_position ? DType::int64 : operand->type;
    Shape shape = operand->shape;
    for (int axis = 0; axis < operand->rank(); ++axis) {
        const std::uint32_t bit = 1U << axis;
        if (shape[axis] == 1) {
            axes &= ~bit;
        } else if ((axes & bit) != 0) {
            shape[axis] = 1;
        }
    }
    axes &= (1U << operand->rank()) - 1;
    if (operand->size == 0) {
        const bool one = combine == GANTRY_COMBINE_PRODUCT || combine == GANTRY_COMBINE_MIN;
        return integer_constant(type, one ? 1 : 0, std::move(shape));
    }
    if (axes == 0) {
        return finds_position ? integer_constant(type, 0, std::move(shape)) : operand;
    }
    NodePtr node = make_node(Kind::reduce, type, std::move(shape), {std::move(operand)});
    node->combine = combine;
    node->axes = axes;
    return node;
}

NodePtr gather(NodePtr source, NodePtr positions) {
    const DType type = source->type;
    Shape shape = positions->shape;
    if (positions->size == 0 || source->size == 0) {
        return integer_constant(type, 0, std::move(shape));
    }
    if (is_constant(resolved(source)) || is_constant(positions)) {
        const Layout one{shape, Strides(shape.size()), positions->value.i};
        return view(std::move(source), one);
    }
    return make_node(Kind::gather, type, std::move(shape),
                     {std::move(source), std::move(positions)});
}

NodePtr update(NodePtr base, const Layout& window, NodePtr value, NodePtr shift) {
    if (value->size == 0) {
        return base;
    }
    Layout placed = absorb(window, shift);
    Shape shape = base->shape;
    const Node& source = *resolved(value);
    const bool writes_itself = source.kind == Kind::view && source.window == placed &&
                               resolved(source.operands[0]) == resolved(base) &&
                               (source.operands.size() > 1 ? source.operands[1] : nullptr) == shift;
    if (writes_itself) {
        return base;
    }
    if (value->size == base->size && covers_once(placed, base->size)) {
        if (placed.is_c_order()) {
            return reshape(std::move(value), std::move(shape));
        }
        base = uninitialised(base->type, shape);
    }
    return windowed(Kind::update, std::move(shape), {std::move(base), std::move(value)},
                    std::move(placed), std::move(shift));
}

NodePtr scatter(NodePtr base, NodePtr positions, NodePtr values, gantry_combine combine,
                NodePtr mask) {
    Shape space = broadcast_shapes(positions->shape, values->shape);
    if (mask) {
        space = broadcast_shapes(space, mask->shape);
    }
    if (element_count(space) == 0 || base->size == 0 ||
        (mask && is_constant(mask) && mask->value.u == 0)) {
        return base;
    }
    Nodes operands{base, broadcast(std::move(values), space),
                   broadcast(std::move(positions), space)};
    if (mask) {
        operands.push_back(broadcast(std::move(mask), space));
    }
    NodePtr node = make_node(Kind::scatter, base->type, base->shape, std::move(operands));
    node->combine = combine;
    return node;
}

Nodes external(std::string kind, ProgramPtr program, const std::vector<Port>& ports,
               std::vector<gantry_scalar> scalars) {
    External launch{std::move(kind), std::move(program), {}, std::move(scalars)};
    Nodes inputs;
    Shape shape;
    for (const Port& port : ports) {
        launch.ports.push_back({port.input ? static_cast<int>(inputs.size()) : GANTRY_NONE,
                                port.written, element_count(port.shape) * byte_size(port.type)});
        if (port.input) {
            inputs.push_back(port.input);
        }
        if (port.written) {
            shape = port.shape;
        }
    }
    const NodePtr node = make_node(Kind::external, DType::boolean, shape, std::move(inputs));
    node->external = std::make_shared<External>(std::move(launch));
    Nodes results;
    for (std::size_t position = 0; position < ports.size(); ++position) {
        if (const Port& port = ports[position]; port.written) {
            results.push_back(make_node(Kind::result, port.type, port.shape, {node}));
            results.back()->low = static_cast<std::int64_t>(position);
        }
    }
    return results;
}

}  // namespace gantry::graph
