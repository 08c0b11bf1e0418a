#include "plan/emitter.hpp"

#include "graph/walk.hpp"

namespace gantry::plan {

using Value = Emitter::Value;

Value Emitter::value_of(const Node& node, const Access& access) {
    if (node.kind == Kind::constant) {
        return builder_.constant(node.type, node.value);
    }
    for (const auto& [known_access, value] : known_[&node]) {
        if (known_access == access) {
            return value;
        }
    }
    Value value = GANTRY_NONE;
    if (const auto memory = memory_of(node)) {
        value = builder_.load(*memory, address_of(access));
    } else {
        builder_.note_line(node.line);
        const auto special = special_value(node, access);
        value = special ? *special : compute(node, access);
    }
    known_[&node].emplace_back(access, value);
    return value;
}

Address Emitter::address_of(const Access& access) {
    return {access, access.shift != nullptr ? value_of(*access.shift, builder_.space().uniform())
                                            : GANTRY_NONE};
}

std::vector<Need> Emitter::needs(const Node& node, const Access& access) const {
    const bool is_sayable = node.kind == Kind::stack
                                ? axes_that_choose(node, access) == Axes{0}
                                : node.kind == Kind::gather || graph::is_pointwise(node) ||
                                      (node.kind == Kind::reduce && builder_.space().inner != 0);
    auto found = is_sayable ? needs_of(node, access, builder_.space().inner) : std::nullopt;
    if (!found) {
        throw CannotEmit{};
    }
    return std::move(*found);
}

Value Emitter::compute(const Node& node, const Access& access) {
    const std::vector<Need> below = needs(node, access);
    if (node.kind == Kind::gather) {
        const auto memory = memory_of(*graph::without_reshape(node.operands[0]));
        if (!memory) {
            throw CannotEmit{};
        }
        return builder_.load(*memory, address_in(*below[0].node, below[0].access));
    }
    std::vector<Value> values;
    values.reserve(below.size());
    for (const Need& need : below) {
        values.push_back(value_of(*need.node, need.access));
    }
    switch (node.kind) {
        case Kind::uninitialised: return builder_.constant(node.type, {});
        case Kind::index: return builder_.position(access, node.size);
        case Kind::inside: return builder_.inside(access, node);
        case Kind::elementwise:
            values.resize(3, GANTRY_NONE);
            return builder_.apply(node.op, node.type, values[0], values[1], values[2]);
        case Kind::reduce:
            return graph::is_short_reduction(node)
                       ? written_out_reduction(node, values)
                       : builder_.reduce(node.combine, node.type, values[0]);
        default: return values[0];
    }
}

Value Emitter::written_out_reduction(const Node& node, const std::vector<Value>& elements) {
    const DType type = node.operands[0]->type;
    Value best = elements.front();
    if (node.combine < GANTRY_COMBINE_ARGMIN) {
        for (const Value element : std::span(elements).subspan(1)) {
            best = builder_.apply(graph::op_that_combines(node), type, best, element);
        }
        return best;
    }
    const auto test = [&](gantry_op op, Value a, Value b = GANTRY_NONE) {
        return builder_.apply(op, DType::boolean, a, b);
    };
    Value position = builder_.constant(DType::int32, {.i = 0});
    for (std::int64_t next = 1; next < std::ssize(elements); ++next) {
        const Value element = elements[next];
        // The best so far stays if it is no worse, or is NaN. A new NaN fails the comparison.
        Value stays = node.combine == GANTRY_COMBINE_ARGMIN
                          ? test(GANTRY_OP_LESS_EQUAL, best, element)
                          : test(GANTRY_OP_LESS_EQUAL, element, best);
        if (is_float(type)) {
            stays = test(GANTRY_OP_OR, stays, test(GANTRY_OP_NOT_EQUAL, best, best));
        }
        best = builder_.apply(GANTRY_OP_SELECT, type, stays, best, element);
        position = builder_.apply(GANTRY_OP_SELECT, DType::int32, stays, position,
                                  builder_.constant(DType::int32, {.i = next}));
    }
    return builder_.apply(GANTRY_OP_CAST, DType::int64, position);
}

Address Emitter::address_in(const Node& positions, const Access& access) {
    Address address{builder_.space().uniform()};
    graph::Layout& layout = address.access.layout;
    const bool is_open = !memory_of(positions) && access.shift == nullptr;
    const auto is_op = [&](gantry_op op) {
        return is_open && positions.kind == Kind::elementwise && positions.op == op;
    };
    const auto accumulate = [&](const Address& term, std::int64_t factor) {
        layout.offset += term.access.layout.offset * factor;
        for (int axis = 0; axis < layout.rank(); ++axis) {
            layout.strides[axis] += term.access.layout.strides[axis] * factor;
        }
        if (term.moved_by != GANTRY_NONE) {
            const Value scaled = builder_.apply(GANTRY_OP_MULTIPLY, DType::int64, term.moved_by,
                                                builder_.constant(DType::int64, {.i = factor}));
            address.moved_by =
                address.moved_by == GANTRY_NONE
                    ? scaled
                    : builder_.apply(GANTRY_OP_ADD, DType::int64, address.moved_by, scaled);
        }
    };
    if (positions.kind == Kind::constant) {
        layout.offset = positions.value.i;
    } else if (is_open && positions.kind == Kind::index && !access.is_rolled()) {
        address.access = access;
    } else if (is_op(GANTRY_OP_ADD) || (is_open && positions.kind == Kind::view)) {
        for (const Need& need : needs(positions, access)) {
            accumulate(address_in(*need.node, need.access), 1);
        }
    } else if (is_op(GANTRY_OP_MULTIPLY) && positions.operands[1]->kind == Kind::constant) {
        const Need need = needs(positions, access).front();
        accumulate(address_in(*need.node, need.access), positions.operands[1]->value.i);
    } else {
        address.moved_by = value_of(positions, access);
    }
    return address;
}

}  // namespace gantry::plan
