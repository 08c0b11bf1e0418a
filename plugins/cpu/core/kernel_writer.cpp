#include "core/kernel_writer.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace gantry::cpu {
namespace {

Instruction blank(gantry_op op, gantry_type type, int target = GANTRY_NONE) {
    return {.op = op,
            .type = type,
            .a = GANTRY_NONE,
            .b = GANTRY_NONE,
            .c = GANTRY_NONE,
            .target = target};
}

std::array<std::int64_t, 8> key_of(const Instruction& instruction) {
    const bool is_constant = instruction.op == GANTRY_OP_CONSTANT;
    const bool has_target = !is_constant && instruction.op <= GANTRY_OP_STORE;
    return {instruction.op | (instruction.type << 8) | (instruction.combine << 16),
            instruction.op == GANTRY_OP_REDUCE ? instruction.stage : 0,
            instruction.a,
            instruction.b,
            instruction.c,
            has_target ? instruction.target : 0,
            is_constant ? instruction.first.value.i : 0,
            is_constant ? instruction.first.argument : 0};
}

// A view is all whole numbers, with no padding.
bool same_view(const gantry_view& a, const gantry_view& b) {
    return std::bit_cast<std::array<std::byte, sizeof a>>(a) ==
           std::bit_cast<std::array<std::byte, sizeof b>>(b);
}

// Finishing one operand before starting on the next, the deepest first, keeps few values alive.
std::vector<int> depth_first_order(const Kernel& kernel) {
    const auto inputs_of = [&](int at) {
        const Instruction& user = kernel.code[at];
        return user.op == GANTRY_OP_CARRY ? std::array{user.a, GANTRY_NONE, GANTRY_NONE}
                                          : operands(user);
    };
    std::vector<int> depths(kernel.code.size());
    for (int at = 0; at < kernel.size(); ++at) {
        for (const int input : inputs_of(at)) {
            depths[at] =
                input == GANTRY_NONE ? depths[at] : std::max(depths[at], depths[input] + 1);
        }
    }
    std::vector<int> pending = kernel.all_results();
    for (const int at : kernel.find(GANTRY_OP_CARRY)) {
        pending.insert(pending.end(), {kernel.code[at].b, at});
    }
    std::ranges::reverse(pending);
    std::vector<int> order;
    Marks done(kernel.code.size());
    while (!pending.empty()) {
        int next = GANTRY_NONE;
        for (const int input : inputs_of(pending.back())) {
            if (input != GANTRY_NONE && !done[input] &&
                (next == GANTRY_NONE || depths[input] > depths[next])) {
                next = input;
            }
        }
        if (next != GANTRY_NONE) {
            pending.push_back(next);
            continue;
        }
        if (!done[pending.back()]) {
            done[pending.back()] = true;
            order.push_back(pending.back());
        }
        pending.pop_back();
    }
    std::ranges::stable_partition(order,
                                  [&](int at) { return kernel.code[at].op != GANTRY_OP_STORE; });
    return order;
}

bool has_short_last_axis(const Kernel& kernel) {
    constexpr int most_instructions = 400;
    constexpr std::int64_t least_points = 1024;
    const int axis = kernel.rank() - 1;
    if (axis < 1 || kernel.sweeps > 0 || kernel.is_repeated()) {
        return false;
    }
    const std::int64_t length = kernel.extents[axis].value.i;
    return plugin::is_fixed(kernel.extents[axis]) && length <= most_interleaved &&
           length * kernel.size() <= most_instructions &&
           count_points(kernel.extents_at(nullptr), 0, axis) >= least_points &&
           std::ranges::all_of(kernel.views, [&](const gantry_view& view) {
               return is_zero(view.rolls[axis]) &&
                      (is_zero(view.strides[axis]) ||
                       (plugin::is_fixed(view.strides[axis]) && plugin::is_fixed(view.offset)));
           });
}

}  // namespace

std::uint32_t KernelWriter::own_axes(const Instruction& instruction) const {
    if (instruction.op == GANTRY_OP_INDEX) {
        return 1U << instruction.target;
    }
    std::uint32_t axes = 0;
    if (is_access(instruction)) {
        for (int axis = 0; axis < kernel_.rank(); ++axis) {
            axes |= is_zero(kernel_.views[instruction.target].strides[axis]) ? 0 : 1U << axis;
        }
    }
    return axes;
}

int KernelWriter::add(Instruction instruction) {
    if (instruction.op != GANTRY_OP_STORE && instruction.op != GANTRY_OP_CARRY) {
        const auto [place, is_new] = written_.emplace(key_of(instruction), kernel_.size());
        if (!is_new) {
            return place->second;
        }
    }
    if (instruction.op == GANTRY_OP_REDUCE || instruction.op == GANTRY_OP_CARRY) {
        instruction.varies = (1U << kernel_.grid_rank) - 1;
    } else {
        instruction.varies = own_axes(instruction);
        for (const int at : operands(instruction)) {
            instruction.varies |= at == GANTRY_NONE ? 0 : kernel_.code[at].varies;
        }
    }
    kernel_.code.push_back(instruction);
    return kernel_.size() - 1;
}

int KernelWriter::view(const gantry_view& view) {
    const auto found = std::ranges::find_if(
        kernel_.views, [&](const auto& each) { return same_view(each, view); });
    const auto at = static_cast<int>(found - kernel_.views.begin());
    if (found == kernel_.views.end()) {
        kernel_.views.push_back(view);
    }
    return at;
}

int KernelWriter::constant(gantry_type type, const gantry_number& number) {
    Instruction result = blank(GANTRY_OP_CONSTANT, type);
    result.first = number;
    return add(result);
}

int KernelWriter::apply(gantry_op op, gantry_type type, int a, int b) {
    Instruction result = blank(op, type);
    result.a = a;
    result.b = b;
    return add(result);
}

int KernelWriter::index(int axis, gantry_type type, std::int64_t offset) {
    const int position = add(blank(GANTRY_OP_INDEX, type, axis));
    return offset == 0 ? position
                       : apply(GANTRY_OP_ADD, type, position, constant(type, fixed(offset)));
}

int KernelWriter::inside(const Instruction& inside, std::int64_t offset) {
    const auto is_small = [](const gantry_number& bound) {
        return plugin::is_fixed(bound) && bound.value.i >= INT32_MIN && bound.value.i <= INT32_MAX;
    };
    const bool is_narrow = (kernel_.flags & GANTRY_KERNEL_HUGE) == 0 && is_small(inside.first) &&
                           is_small(inside.second);
    const gantry_type type = is_narrow ? GANTRY_INT32 : GANTRY_INT64;
    const int position = index(inside.target, type, offset);
    const int below_end =
        apply(GANTRY_OP_LESS, GANTRY_BOOL, position, constant(type, inside.second));
    if (is_zero(inside.first)) {
        return below_end;
    }
    return apply(GANTRY_OP_AND, GANTRY_BOOL, below_end,
                 apply(GANTRY_OP_LESS_EQUAL, GANTRY_BOOL, constant(type, inside.first), position));
}

int KernelWriter::load(gantry_type type, const gantry_view& from) {
    return add(blank(GANTRY_OP_LOAD, type, view(from)));
}

void KernelWriter::store(const gantry_view& to, int value) {
    Instruction result = blank(GANTRY_OP_STORE, kernel_.code[value].type, view(to));
    result.b = value;
    add(result);
}

Kernel lowered(const Kernel& kernel) {
    Kernel result = kernel;
    result.code.clear();
    result.views.clear();
    KernelWriter writer(result);
    std::vector<int> moved(kernel.code.size());
    for (const int at : depth_first_order(kernel)) {
        Instruction instruction = kernel.code[at];
        for (std::int32_t* operand : {&instruction.a, &instruction.b, &instruction.c}) {
            const bool looks_ahead = instruction.op == GANTRY_OP_CARRY && operand == &instruction.b;
            *operand = *operand == GANTRY_NONE || looks_ahead ? *operand : moved[*operand];
        }
        if (is_access(instruction)) {
            instruction.target = writer.view(kernel.views[instruction.target]);
        }
        moved[at] = instruction.op == GANTRY_OP_INSIDE ? writer.inside(instruction)
                                                       : writer.add(instruction);
    }
    for (const int at : result.find(GANTRY_OP_CARRY)) {
        result.code[at].b = moved[result.code[at].b];
    }
    return result;
}

Kernel with_short_axis_unrolled(const Kernel& kernel) {
    if (!has_short_last_axis(kernel)) {
        return kernel;
    }
    const int axis = kernel.rank() - 1;
    Kernel result = kernel;
    result.code.clear();
    result.views.clear();
    result.extents.pop_back();
    result.grid_rank = axis;
    KernelWriter writer(result);
    // For each position along the axis, where each instruction has gone.
    std::vector<std::vector<int>> moved(kernel.extents[axis].value.i);
    for (const Instruction& original : kernel.code) {
        for (std::int64_t position = 0; std::vector<int> & places : moved) {
            Instruction copy = original;
            for (std::int32_t* operand : {&copy.a, &copy.b, &copy.c}) {
                *operand = *operand == GANTRY_NONE ? GANTRY_NONE : places[*operand];
            }
            if (is_access(copy)) {
                gantry_view view = kernel.views[copy.target];
                view.offset.value.i +=
                    position * std::exchange(view.strides[axis], fixed(0)).value.i;
                copy.target = writer.view(view);
            }
            const bool is_position = copy.op == GANTRY_OP_INDEX && copy.target == axis;
            places.push_back(is_position ? writer.constant(copy.type, fixed(position))
                                         : writer.add(copy));
            ++position;
        }
    }
    return lowered(result);
}

bool have_same_code(const Kernel& a, const Kernel& b) {
    return std::ranges::equal(a.code, b.code, {}, key_of, key_of) &&
           std::ranges::equal(a.views, b.views, same_view);
}

}  // namespace gantry::cpu
