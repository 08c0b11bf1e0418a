#include "lang/library/elements.hpp"

#include <algorithm>

#include "gantry/evaluate.h"
#include "lang/values/conversion.hpp"
#include "lang/values/session.hpp"
#include "lang/values/tape.hpp"

namespace gantry::lang::library {
namespace {

// On a line that works on the host, a scalar that is still on the device is fetched to join it.
std::optional<gantry_scalar> known_value(const Array& array) {
    if (!array.is_scalar() || is_complex(array.dtype())) {
        return std::nullopt;
    }
    if (!array.known() && session().works_on_host()) {
        return session().element(array.read());
    }
    return array.known();
}

std::optional<std::int64_t> known_integer(const Value& value) {
    if (const auto* scalar = value.as<Scalar>()) {
        const bool is_plain =
            scalar->kind() == NumberKind::integer && !scalar->exceeds_int64() && !scalar->varies();
        return is_plain ? std::optional(std::get<std::int64_t>(scalar->read())) : std::nullopt;
    }
    const auto* array = value.as<Array>();
    const auto known =
        array != nullptr && is_signed(array->dtype()) ? known_value(*array) : std::nullopt;
    return known ? std::optional(known->i) : std::nullopt;
}

// Where in the storage the element is, if the index names one and the storage is on the host.
std::optional<std::int64_t> host_position(const Array& array, const Value& index) {
    const std::span<const Value> parts =
        index.is<Tuple>() ? std::span(*index.items()) : std::span(&index, 1);
    const auto is_number = [](const Value& part) {
        return part.is<Scalar>() || (part.is<Array>() && part.as<Array>()->is_scalar());
    };
    if (parts.empty() || std::ssize(parts) != array.rank() || is_complex(array.dtype()) ||
        !std::ranges::all_of(parts, is_number) || !array.storage()->use_element_on_host()) {
        return std::nullopt;
    }
    const graph::Layout& layout = array.layout();
    std::int64_t position = layout.offset + std::get<std::int64_t>(array.shift().read());
    for (int axis = 0; axis < layout.rank(); ++axis) {
        const auto given = known_integer(parts[axis]);
        if (!given || *given < -layout.shape[axis] || *given >= layout.shape[axis]) {
            return std::nullopt;
        }
        position += (*given < 0 ? *given + layout.shape[axis] : *given) * layout.strides[axis];
    }
    return position;
}

// A NumPy scalar of that very type, or a Python number that takes it on.
std::optional<gantry_scalar> known_as(const Value& value, DType type) {
    if (const auto* array = value.as<Array>()) {
        return array->dtype() == type ? known_value(*array) : std::nullopt;
    }
    const auto* scalar = value.as<Scalar>();
    if (scalar == nullptr || scalar->varies() || scalar->exceeds_int64() ||
        scalar->kind() > (is_float(type) ? NumberKind::real : NumberKind::integer)) {
        return std::nullopt;
    }
    return to_element(scalar->read(), type);
}

struct Primitive {
    gantry_op op;
    bool is_swapped = false;
};

std::optional<Primitive> primitive_for(BinaryOperator op, DType type) {
    switch (op) {
        case BinaryOperator::add: return Primitive{GANTRY_OP_ADD};
        case BinaryOperator::subtract: return Primitive{GANTRY_OP_SUBTRACT};
        case BinaryOperator::multiply: return Primitive{GANTRY_OP_MULTIPLY};
        case BinaryOperator::divide:
            return is_float(type) ? std::optional(Primitive{GANTRY_OP_DIVIDE}) : std::nullopt;
        case BinaryOperator::equal: return Primitive{GANTRY_OP_EQUAL};
        case BinaryOperator::not_equal: return Primitive{GANTRY_OP_NOT_EQUAL};
        case BinaryOperator::less: return Primitive{GANTRY_OP_LESS};
        case BinaryOperator::less_equal: return Primitive{GANTRY_OP_LESS_EQUAL};
        case BinaryOperator::greater: return Primitive{GANTRY_OP_LESS, true};
        case BinaryOperator::greater_equal: return Primitive{GANTRY_OP_LESS_EQUAL, true};
        default: return std::nullopt;
    }
}

}  // namespace

std::optional<Array> element_on_host(const Array& array, const Value& index) {
    const auto position = host_position(array, index);
    if (!position) {
        return std::nullopt;
    }
    return Array(array.dtype(), array.storage()->host_element(*position));
}

bool set_element_on_host(const Array& array, const Value& index, const Value& value) {
    const auto position = host_position(array, index);
    if (!position) {
        return false;
    }
    const auto* given = value.as<Array>();
    const auto element = given != nullptr && given->is_scalar() && given->dtype() != array.dtype()
                             ? known_value(to_array(value, array.dtype()))
                             : known_as(value, array.dtype());
    if (element) {
        array.storage()->set_host_element(*position, *element);
    }
    return element.has_value();
}

std::optional<Array> binary_on_host(BinaryOperator op, const Value& left, const Value& right) {
    const auto* array = left.is<Array>() ? left.as<Array>() : right.as<Array>();
    if (array == nullptr || !array->is_scalar()) {
        return std::nullopt;
    }
    const DType type = array->dtype();
    const auto primitive =
        is_float(type) || type == DType::int64 ? primitive_for(op, type) : std::nullopt;
    auto a = primitive ? known_as(left, type) : std::nullopt;
    auto b = a ? known_as(right, type) : std::nullopt;
    if (!b) {
        return std::nullopt;
    }
    if (primitive->is_swapped) {
        std::swap(a, b);
    }
    const DType result = primitive->op < GANTRY_OP_ADD ? DType::boolean : type;
    return Array(result,
                 gantry_evaluate(primitive->op, abi_type(result), abi_type(type), *a, *b, {}));
}

}  // namespace gantry::lang::library
