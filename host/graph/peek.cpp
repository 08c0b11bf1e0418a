#include "graph/peek.hpp"

#include <array>

#include "gantry/evaluate.h"

namespace gantry::graph {
namespace {

constexpr int most_visits = 200;
// Each of these is a round trip to a device with memory of its own.
constexpr int most_remote_reads = 4;

// How far into a window of that shape its element number `position` lies.
std::int64_t distance_to(std::int64_t position, const Shape& shape, const Strides& strides) {
    std::int64_t distance = 0;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        distance += position % shape[axis] * strides[axis];
        position /= shape[axis];
    }
    return distance;
}

std::int64_t stride_of(const Node& node, int axis) { return c_order_strides(node.shape)[axis]; }

}  // namespace

std::optional<gantry_scalar> Peeker::element(const Node& node, std::int64_t position) {
    if (++visits_ > most_visits) {
        return std::nullopt;
    }
    if (node.open) {
        open_nodes_.push_back(&node);
    }
    switch (node.kind) {
        case Kind::constant:
        case Kind::argument: return node.value;
        case Kind::index: return gantry_scalar{.i = position};
        case Kind::inside: return gantry_scalar{.i = position >= node.low && position < node.high};
        case Kind::buffer: return stored_element(node, position);
        case Kind::placeholder: return element(*node.operands[0], position);
        case Kind::elementwise: return computed_element(node, position);
        case Kind::update: return updated_element(node, position);
        case Kind::view: {
            const auto offset = window_offset(node, 1);
            return offset ? element(*node.operands[0], *offset + distance_to(position, node.shape,
                                                                             node.window.strides))
                          : std::nullopt;
        }
        case Kind::stack: {
            const std::int64_t stride = stride_of(node, node.axis);
            const std::int64_t count = node.shape[node.axis];
            return element(*node.operands[position / stride % count],
                           (position / stride / count * stride) + (position % stride));
        }
        case Kind::gather: {
            const auto source = element(*node.operands[1], position);
            return source ? element(*node.operands[0], source->i) : std::nullopt;
        }
        default: return std::nullopt;
    }
}

std::optional<gantry_scalar> Peeker::stored_element(const Node& node, std::int64_t position) {
    const gantry_type type = abi_type(node.type);
    if (node.data) {
        return gantry_load(type, node.data.get(), position);
    }
    if (++device_reads_ > most_remote_reads && !device_.traits().has(GANTRY_FEATURE_HOST_MEMORY)) {
        return std::nullopt;
    }
    std::array<std::byte, sizeof(gantry_scalar)> bytes{};
    const std::int64_t width = byte_size(node.type);
    device_.read(*node.buffer, position * width, std::span(bytes).first(width));
    return gantry_load(type, bytes.data(), 0);
}

std::optional<gantry_scalar> Peeker::computed_element(const Node& node, std::int64_t position) {
    std::array<gantry_scalar, 3> values{};
    for (std::size_t slot = 0; slot < node.operands.size(); ++slot) {
        const Node& operand = *node.operands[slot];
        std::int64_t below = operand.size == 1 ? 0 : position;
        if (operand.size != 1 && operand.size != node.size) {
            below = distance_to(position, node.shape,
                                Layout::c_order(operand.shape).broadcast_to(node.shape).strides);
        }
        const auto value = element(operand, below);
        if (!value) {
            return std::nullopt;
        }
        values.at(slot) = *value;
    }
    return gantry_evaluate(node.op, abi_type(node.type), abi_type(node.operands[0]->type),
                           values[0], values[1], values[2]);
}

std::optional<gantry_scalar> Peeker::updated_element(const Node& node, std::int64_t position) {
    const auto offset = node.operands[1]->size == 1 ? window_offset(node, 2) : std::nullopt;
    if (!offset) {
        return std::nullopt;
    }
    return *offset == position ? element(*node.operands[1]) : element(*node.operands[0], position);
}

std::optional<std::int64_t> Peeker::window_offset(const Node& node, std::size_t shift_operand) {
    if (node.operands.size() <= shift_operand) {
        return node.window.offset;
    }
    const auto shift = element(*node.operands[shift_operand]);
    return shift ? std::optional(node.window.offset + shift->i) : std::nullopt;
}

}  // namespace gantry::graph
