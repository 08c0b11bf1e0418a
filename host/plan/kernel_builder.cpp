#include "plan/kernel_builder.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "gantry/evaluate.h"
#include "plan/tidy.hpp"

namespace gantry::plan {
namespace {

using Value = KernelBuilder::Value;

constexpr std::array<Value, 3> no_operands = {GANTRY_NONE, GANTRY_NONE, GANTRY_NONE};

// Beyond these, views that move from step to step share one scalar through an operand.
constexpr std::size_t most_scalars_for_offsets = 6;

bool has_exact_reciprocal(double value) {
    int exponent = 0;
    return std::abs(std::frexp(value, &exponent)) == 0.5 && std::abs(exponent) < 100;
}

gantry_view to_abi(const Access& access, std::uint64_t buffer, int offset_scalar) {
    gantry_view view{buffer, {{.i = access.layout.offset}, offset_scalar}};
    std::ranges::fill(view.strides, fixed_number(0));
    std::ranges::fill(view.rolls, fixed_number(0));
    std::ranges::transform(access.layout.strides, std::begin(view.strides), fixed_number);
    std::ranges::transform(access.rolls, std::begin(view.rolls), fixed_number);
    return view;
}

}  // namespace

void KernelBuilder::note_line(int line) {
    if (line > 0) {
        lines_.insert(line);
    }
}

Value KernelBuilder::add(gantry_op op, DType type, std::array<Value, 3> operands, Axes axes,
                         int target, gantry_number first, gantry_number second,
                         gantry_combine combine) {
    const auto [a, b, c] = operands;
    const std::int64_t tag = op | (abi_type(type) << 8) | (combine << 16);
    const auto [known, is_new] =
        known_.try_emplace({tag, a, b, c, target, first.value.i, first.argument, second.value.i},
                           static_cast<Value>(code_.size()));
    if (is_new) {
        gantry_instruction instruction{op, abi_type(type), combine, 0,     axes, a, b,
                                       c,  target,         first,   second};
        for (const Value operand : operands) {
            if (operand != GANTRY_NONE) {
                instruction.varies |= code_[operand].varies;
                instruction.stage = std::max(instruction.stage, code_[operand].stage);
            }
        }
        code_.push_back(instruction);
    }
    return known->second;
}

Value KernelBuilder::constant(DType type, gantry_scalar value) {
    return add(GANTRY_OP_CONSTANT, type, no_operands, 0, GANTRY_NONE, {value, GANTRY_NONE});
}

int KernelBuilder::scalar_for(ScalarSource source) {
    const auto position = std::ranges::find(scalars_, source) - scalars_.begin();
    if (position == std::ssize(scalars_)) {
        scalars_.push_back(source);
    }
    return static_cast<int>(position);
}

Value KernelBuilder::argument(DType type, int argument) {
    return add(GANTRY_OP_CONSTANT, type, no_operands, 0, GANTRY_NONE, {{}, scalar_for({argument})});
}

Value KernelBuilder::position(const Access& access, std::int64_t size) {
    const DType type = size < INT32_MAX / 2 ? DType::int32 : DType::int64;
    const auto number = [&](std::int64_t value) { return constant(type, {.i = value}); };
    Value sum = number(access.layout.offset);
    for (int axis = 0; axis < access.layout.rank(); ++axis) {
        if (access.layout.strides[axis] == 0) {
            continue;
        }
        Value along = add(GANTRY_OP_INDEX, type, no_operands, 1U << axis, axis);
        if (const std::int64_t roll = access.rolls[axis]; roll != 0) {
            const std::int64_t extent = space_.extents[axis];
            const Value stays = apply(GANTRY_OP_LESS, DType::boolean, along, number(extent - roll));
            along =
                apply(GANTRY_OP_ADD, type, along,
                      apply(GANTRY_OP_SELECT, type, stays, number(roll), number(roll - extent)));
        }
        sum =
            apply(GANTRY_OP_ADD, type,
                  apply(GANTRY_OP_MULTIPLY, type, along, number(access.layout.strides[axis])), sum);
    }
    return apply(GANTRY_OP_CAST, DType::int64, sum);
}

Value KernelBuilder::inside(const Access& access, const Node& range) {
    const Axes axes = access.axes();
    const int axis = std::countr_zero(axes);
    if (std::has_single_bit(axes) && access.layout.strides[axis] == 1 && !access.is_rolled()) {
        const auto bound = [&](std::int64_t at) {
            return fixed_number(
                std::clamp<std::int64_t>(at - access.layout.offset, 0, space_.extents[axis]));
        };
        return add(GANTRY_OP_INSIDE, DType::boolean, no_operands, axes, axis, bound(range.low),
                   bound(range.high));
    }
    const Value at = position(access, range.size);
    const auto is_below = [&](std::int64_t bound) {
        return apply(GANTRY_OP_LESS, DType::boolean, at, constant(DType::int64, {.i = bound}));
    };
    return apply(GANTRY_OP_XOR, DType::boolean, is_below(range.low), is_below(range.high));
}

bool KernelBuilder::is_constant(Value value) const {
    return code_[value].op == GANTRY_OP_CONSTANT && code_[value].first.argument == GANTRY_NONE;
}

std::optional<Value> KernelBuilder::simplified(gantry_op op, DType type,
                                               std::array<Value, 3> operands) {
    const auto [a, b, c] = operands;
    const gantry_instruction first = code_[a];
    const auto value_of = [&](Value value) {
        return value == GANTRY_NONE ? gantry_scalar{} : code_[value].first.value;
    };
    if (std::ranges::all_of(operands,
                            [&](Value each) { return each == GANTRY_NONE || is_constant(each); })) {
        return constant(type, gantry_evaluate(op, abi_type(type), first.type, value_of(a),
                                              value_of(b), value_of(c)));
    }
    if (op == GANTRY_OP_SELECT && (is_constant(a) || b == c)) {
        return value_of(a).u != 0 ? b : c;
    }
    if (op == GANTRY_OP_CAST && first.type == abi_type(type)) {
        return a;
    }
    // Positions are widened to int64 only to be narrowed or converted again.
    if (op == GANTRY_OP_CAST && first.op == GANTRY_OP_CAST && first.type == GANTRY_INT64 &&
        code_[first.a].type <= GANTRY_INT32) {
        return apply(op, type, first.a);
    }
    if (b == GANTRY_NONE || !is_constant(b)) {
        return std::nullopt;
    }
    const double right = gantry_to_double(code_[b].type, value_of(b));
    if ((op == GANTRY_OP_MULTIPLY && right == 1) ||
        (op == GANTRY_OP_ADD && right == 0 && is_integer(type))) {
        return a;
    }
    if (op == GANTRY_OP_DIVIDE && is_float(type) && has_exact_reciprocal(right)) {
        return apply(GANTRY_OP_MULTIPLY, type, a,
                     constant(type, gantry_from_double(abi_type(type), 1 / right)));
    }
    return std::nullopt;
}

Value KernelBuilder::apply(gantry_op op, DType type, Value a, Value b, Value c) {
    const auto simpler = simplified(op, type, {a, b, c});
    return simpler ? *simpler : add(op, type, {a, b, c});
}

Value KernelBuilder::reduce(gantry_combine combine, DType type, Value operand) {
    const Value value = add(GANTRY_OP_REDUCE, type, {operand, GANTRY_NONE, GANTRY_NONE}, 0,
                            GANTRY_NONE, fixed_number(0), fixed_number(0), combine);
    code_[value].varies &= ~space_.inner;
    code_[value].stage = code_[operand].stage + 1;
    return value;
}

std::pair<int, Value> KernelBuilder::view_for(const Memory& memory, const Address& address) {
    View view{memory, address.access};
    view.access.shift = nullptr;
    Value moved_by = address.moved_by;
    if (moved_by != GANTRY_NONE) {
        const gantry_instruction& mover = code_[moved_by];
        if (is_constant(moved_by)) {
            view.access.layout.offset += mover.first.value.i;
            moved_by = GANTRY_NONE;
        } else if (mover.op == GANTRY_OP_CONSTANT && scalars_.size() <= most_scalars_for_offsets) {
            view.scalar =
                scalar_for({scalars_[mover.first.argument].argument, view.access.layout.offset});
            moved_by = GANTRY_NONE;
        } else if (mover.op == GANTRY_OP_CAST && code_[mover.a].type == GANTRY_INT32) {
            moved_by = mover.a;
        }
    }
    const auto position = std::ranges::find_if(views_,
                                               [&](const View& known) {
                                                   return known.memory.slot == memory.slot &&
                                                          known.access == view.access &&
                                                          known.scalar == view.scalar;
                                               }) -
                          views_.begin();
    if (position == std::ssize(views_)) {
        views_.push_back(std::move(view));
    }
    return {static_cast<int>(position), moved_by};
}

Value KernelBuilder::load(const Memory& memory, const Address& address) {
    const auto [view, moved_by] = view_for(memory, address);
    return add(GANTRY_OP_LOAD, memory.type, {moved_by, GANTRY_NONE, GANTRY_NONE},
               address.access.axes(), view);
}

void KernelBuilder::store(const Memory& memory, const Address& address, Axes axes, Value value,
                          gantry_combine combine, Value mask) {
    const auto [view, moved_by] = view_for(memory, address);
    stores_.push_back({GANTRY_OP_STORE, abi_type(memory.type), combine, 0, axes, moved_by, value,
                       mask, view, fixed_number(0), fixed_number(0)});
}

Value KernelBuilder::carry(Value first) {
    code_.push_back({GANTRY_OP_CARRY, code_[first].type, GANTRY_COMBINE_NONE, 1, space_.all(),
                     first, GANTRY_NONE, GANTRY_NONE, GANTRY_NONE, fixed_number(0),
                     fixed_number(0)});
    return static_cast<Value>(code_.size()) - 1;
}

Value KernelBuilder::step() {
    const Value value = add(GANTRY_OP_STEP, DType::int32, no_operands);
    code_[value].stage = 1;
    return value;
}

Value KernelBuilder::shift(Value operand, int axis, std::int64_t distance) {
    if (!has_axis(code_[operand].varies, axis)) {
        return operand;
    }
    return add(GANTRY_OP_SHIFT, static_cast<DType>(code_[operand].type),
               {operand, GANTRY_NONE, GANTRY_NONE}, 0, axis, fixed_number(distance));
}

BuiltKernel KernelBuilder::finish(std::int64_t repeats) {
    BuiltKernel built{.summary = {.lines = {lines_.begin(), lines_.end()}}, .scalars = scalars_};
    Kernel& kernel = built.kernel;
    kernel.scalar_count = scalars_.size();
    kernel.repeats = fixed_number(repeats);
    kernel.flags = repeats != 0 ? GANTRY_KERNEL_REPEATED : 0;
    kernel.instructions = std::move(code_);
    kernel.instructions.insert(kernel.instructions.end(), stores_.begin(), stores_.end());
    std::ranges::transform(space_.extents, std::back_inserter(kernel.extents), fixed_number);
    drop_dead_code(kernel.instructions);

    // Views and buffers are numbered as the surviving code meets them.
    std::vector<int> numbers(views_.size(), GANTRY_NONE);
    std::vector<std::array<std::int64_t, 2>> traffic;  // Elements loaded and stored, by buffer.
    for (gantry_instruction& instruction : kernel.instructions) {
        const bool stores = instruction.op == GANTRY_OP_STORE;
        if (!stores && instruction.op != GANTRY_OP_LOAD) {
            continue;
        }
        const View& view = views_[instruction.target];
        const Memory& memory = view.memory;
        const auto buffer = std::ranges::find(built.slots, memory.slot) - built.slots.begin();
        if (buffer == std::ssize(built.slots)) {
            built.slots.push_back(memory.slot);
            kernel.buffers.push_back(
                {.type = abi_type(memory.type), .huge = memory.size > INT32_MAX});
            traffic.emplace_back();
        }
        (stores ? kernel.buffers[buffer].stored : kernel.buffers[buffer].loaded) = 1;
        std::int64_t& moved = traffic[buffer].at(stores ? 1 : 0);
        const std::int64_t more = std::min(space_.points(instruction.varies), memory.size - moved);
        moved += more;
        built.summary.bytes += more * byte_size(memory.type);

        int& number = numbers[instruction.target];
        if (number == GANTRY_NONE) {
            number = static_cast<int>(kernel.views.size());
            kernel.views.push_back(to_abi(view.access, buffer, view.scalar));
        }
        instruction.target = number;
    }
    arrange_axes(kernel, space_.inner);
    assign_store_stages(kernel);

    for (const gantry_number& extent : kernel.extents) {
        built.summary.shape.push_back(extent.value.i);
    }
    if (kernel.is_repeated()) {
        built.summary.kind = kernel.is_stencil() ? "stencil" : "loop";
    } else {
        built.summary.kind = kernel.sweeps > 0 ? "reduction" : "elementwise";
    }
    return built;
}

}  // namespace gantry::plan
