#include "conformance/kernel_builder.hpp"

#include <algorithm>

#include "gantry/evaluate.h"
#include "gantry/plugin.hpp"

namespace gantry::conformance {
namespace {

gantry_instruction blank(gantry_op op, gantry_type type) {
    return {
        .op = op, .type = type, .target = GANTRY_NONE, .first = Integer(0), .second = Integer(0)};
}

gantry_instruction along(gantry_op op, gantry_type type, int axis) {
    gantry_instruction result = blank(op, type);
    result.target = axis;
    result.varies = 1U << axis;
    return result;
}

}  // namespace

gantry_type Value::type() const { return builder->instruction(*this).type; }

const gantry_instruction& KernelBuilder::instruction(Value value) const {
    return values_[value.at];
}

void KernelBuilder::set_space(const std::vector<Integer>& grid, const std::vector<Integer>& inner) {
    grid_rank_ = static_cast<int>(grid.size());
    extents_.assign(grid.begin(), grid.end());
    extents_.insert(extents_.end(), inner.begin(), inner.end());
}

void KernelBuilder::set_repeats(Integer repeats) {
    flags_ |= GANTRY_KERNEL_REPEATED;
    repeats_ = repeats;
}

Shape KernelBuilder::extents() const {
    Shape result;
    for (const gantry_number& extent : extents_) {
        result.push_back(plugin::value_at_launch(extent, scalars_.data()).i);
    }
    return result;
}

Integer KernelBuilder::argument(std::int64_t actual, std::int64_t typical) {
    scalars_.push_back({.i = actual});
    return gantry_number{{.i = typical}, std::ssize(scalars_) - 1};
}

int KernelBuilder::buffer(gantry_type type) {
    buffers_.push_back({.type = type});
    return static_cast<int>(buffers_.size()) - 1;
}

Value KernelBuilder::add(gantry_instruction instruction, Value a, Value b, Value c) {
    instruction.a = a.at;
    instruction.b = b.at;
    instruction.c = c.at;
    for (const Value operand : {a, b, c}) {
        if (operand.at != GANTRY_NONE) {
            instruction.varies |= values_[operand.at].varies;
            instruction.stage = std::max(instruction.stage, values_[operand.at].stage);
        }
    }
    values_.push_back(instruction);
    return {this, static_cast<std::int32_t>(values_.size()) - 1};
}

Value KernelBuilder::constant(gantry_type type, double value) {
    return constant(type, {gantry_cast(type, GANTRY_FLOAT64, {.f64 = value}), GANTRY_NONE});
}

Value KernelBuilder::constant(gantry_type type, const gantry_number& number) {
    gantry_instruction result = blank(GANTRY_OP_CONSTANT, type);
    result.first = number;
    return add(result);
}

Value KernelBuilder::index(int axis, gantry_type type) {
    return add(along(GANTRY_OP_INDEX, type, axis));
}

Value KernelBuilder::inside(int axis, Integer first, Integer end) {
    gantry_instruction result = along(GANTRY_OP_INSIDE, GANTRY_BOOL, axis);
    result.first = first;
    result.second = end;
    return add(result);
}

gantry_instruction KernelBuilder::access(gantry_op op, int buffer, const Layout& layout) {
    gantry_instruction result = blank(op, buffers_[buffer].type);
    gantry_view view{.buffer = static_cast<std::uint64_t>(buffer), .offset = layout.offset};
    for (std::size_t axis = 0; axis < GANTRY_MAX_AXES; ++axis) {
        view.strides[axis] = axis < layout.strides.size() ? layout.strides[axis] : Integer(0);
        view.rolls[axis] = axis < layout.rolls.size() ? layout.rolls[axis] : Integer(0);
        if (!plugin::is_fixed(view.strides[axis]) || view.strides[axis].value.i != 0) {
            result.varies |= 1U << axis;
        }
    }
    result.target = static_cast<std::int32_t>(views_.size());
    views_.push_back(view);
    return result;
}

Value KernelBuilder::load(int buffer, const Layout& layout, Value moved_by) {
    buffers_[buffer].loaded = 1;
    return add(access(GANTRY_OP_LOAD, buffer, layout), moved_by);
}

void KernelBuilder::store(int buffer, const Layout& layout, Value value,
                          const StoreOptions& options) {
    buffers_[buffer].stored = 1;
    gantry_instruction result = access(GANTRY_OP_STORE, buffer, layout);
    result.combine = options.combine;
    stores_.push_back(instruction(add(result, options.moved_by, value, options.where)));
    values_.pop_back();
}

Value KernelBuilder::reduce(gantry_combine combine, Value value) {
    const bool finds_position = combine >= GANTRY_COMBINE_ARGMIN;
    const Value result = add(
        blank(GANTRY_OP_REDUCE, finds_position ? gantry_type{GANTRY_INT64} : value.type()), value);
    values_.back().combine = combine;
    values_.back().varies &= grid_axes();
    ++values_.back().stage;
    return result;
}

Value KernelBuilder::carry(Value start) {
    const Value result = add(blank(GANTRY_OP_CARRY, start.type()), start);
    values_.back().varies = grid_axes();
    values_.back().stage = 1;
    return result;
}

void KernelBuilder::set_next(Value carry, Value next) { values_[carry.at].b = next.at; }

Value KernelBuilder::step() {
    gantry_instruction result = blank(GANTRY_OP_STEP, GANTRY_INT32);
    result.stage = 1;
    return add(result);
}

Value KernelBuilder::shift(Value value, int axis, std::int64_t distance) {
    gantry_instruction result = along(GANTRY_OP_SHIFT, value.type(), axis);
    result.first = Integer(distance);
    return add(result, value);
}

Value KernelBuilder::convert(gantry_op op, gantry_type type, Value value) {
    return add(blank(op, type), value);
}

Value KernelBuilder::apply(gantry_op op, Value a, Value b, Value c) {
    if (op >= GANTRY_OP_EQUAL && op <= GANTRY_OP_LESS_EQUAL) {
        return add(blank(op, GANTRY_BOOL), a, b);
    }
    return add(blank(op, op == GANTRY_OP_SELECT ? b.type() : a.type()), a, b, c);
}

gantry_kernel KernelBuilder::finish() {
    const auto varies_inside = [&](const gantry_instruction& store) {
        return (store.varies & ~grid_axes()) != 0;
    };
    int sweeps = 0;
    code_ = values_;
    if (std::ssize(extents_) > grid_rank_) {
        for (const gantry_instruction& value : values_) {
            sweeps = std::max<int>(sweeps, value.stage);
        }
        for (const gantry_instruction& store : stores_) {
            sweeps = std::max(sweeps, store.stage + (varies_inside(store) ? 1 : 0));
        }
    }
    for (gantry_instruction store : stores_) {
        const bool is_repeated = (flags_ & GANTRY_KERNEL_REPEATED) != 0;
        store.stage = is_repeated ? 2 : sweeps - (varies_inside(store) ? 1 : 0);
        code_.push_back(store);
    }
    return {.size = sizeof(gantry_kernel),
            .flags = flags_,
            .rank = static_cast<std::uint32_t>(extents_.size()),
            .grid_rank = static_cast<std::uint32_t>(grid_rank_),
            .sweeps = static_cast<std::uint32_t>(sweeps),
            .buffer_count = static_cast<std::uint32_t>(buffers_.size()),
            .view_count = static_cast<std::uint32_t>(views_.size()),
            .instruction_count = static_cast<std::uint32_t>(code_.size()),
            .scalar_count = scalars_.size(),
            .extents = extents_.data(),
            .buffers = buffers_.data(),
            .views = views_.data(),
            .instructions = code_.data(),
            .repeats = repeats_};
}

Value cast(gantry_type type, Value value) {
    return value.type() == type ? value : value.builder->convert(GANTRY_OP_CAST, type, value);
}

Value select(Value condition, Value yes, Value no) {
    return yes.builder->apply(GANTRY_OP_SELECT, condition, yes, no);
}

Value like(Value model, double value) { return model.builder->constant(model.type(), value); }

Value operator+(Value a, Value b) { return a.builder->apply(GANTRY_OP_ADD, a, b); }
Value operator-(Value a, Value b) { return a.builder->apply(GANTRY_OP_SUBTRACT, a, b); }
Value operator*(Value a, Value b) { return a.builder->apply(GANTRY_OP_MULTIPLY, a, b); }
Value operator/(Value a, Value b) { return a.builder->apply(GANTRY_OP_DIVIDE, a, b); }
Value operator<(Value a, Value b) { return a.builder->apply(GANTRY_OP_LESS, a, b); }
Value operator&(Value a, Value b) { return a.builder->apply(GANTRY_OP_AND, a, b); }

}  // namespace gantry::conformance
