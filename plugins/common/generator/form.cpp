#include "generator/form.hpp"

#include <algorithm>
#include <set>

namespace gantry::generator {
namespace {

bool is_multiple(const gantry_number& number, int64_t size) {
    return is_fixed(number) && number.value.i % size == 0;
}

// 1 if packing makes vectors of this access, -1 if it only scatters it, and 0 if in between.
int64_t packing_gain(const gantry_kernel& kernel, const gantry_instruction& access,
                     std::uint32_t axis, int64_t width) {
    const gantry_view& view = kernel.views[access.target];
    const bool plain = access.c == GANTRY_NONE && access.combine == GANTRY_COMBINE_NONE;
    bool regular = plain && is_fixed(view.offset) && is_fixed(view.strides[axis]) &&
                   view.strides[axis].value.i == 1 &&
                   (is_zero(view.rolls[axis]) ||
                    (is_fixed(view.rolls[axis]) && is_multiple(kernel.extents[axis], width)));
    for (std::uint32_t other = 0; other < kernel.rank; ++other) {
        regular = regular && (other == axis || is_multiple(view.strides[other], width));
    }
    if (!regular) {
        return -1;
    }
    if (is_multiple(view.offset, width) && is_multiple(view.rolls[axis], width)) {
        return 1;
    }
    return access.op == GANTRY_OP_LOAD ? 0 : -1;
}

}  // namespace

PointCount::PointCount(const gantry_kernel& kernel, Axes axes)
    : extents_(kernel.extents + axes.begin, kernel.extents + axes.end) {
    if (axes.rows > 1) {
        int64_t& extent = extents_[extents_.size() - 2].value.i;
        extent = divide_up(extent, axes.rows);
    }
}

bool PointCount::fixed() const { return std::ranges::all_of(extents_, is_fixed); }

int64_t PointCount::typical() const {
    int64_t points = 1;
    for (const gantry_number& extent : extents_) {
        points *= std::max<int64_t>(extent.value.i, 1);
    }
    return points;
}

int64_t PointCount::at_launch(const gantry_scalar* scalars) const {
    int64_t points = 1;
    for (const gantry_number& extent : extents_) {
        points *= plugin::value_at_launch(extent, scalars).i;
    }
    return points;
}

Ids operands(const gantry_instruction& instruction) {
    Ids ids{instruction.a, instruction.b, instruction.c};
    std::erase(ids, GANTRY_NONE);
    return ids;
}

Ids find_all(const gantry_kernel& kernel, const InstructionTest& test) {
    Ids ids;
    for (std::uint32_t id = 0; id < kernel.instruction_count; ++id) {
        if (test(kernel.instructions[id])) {
            ids.push_back(static_cast<Id>(id));
        }
    }
    return ids;
}

Ids find_all(const gantry_kernel& kernel, gantry_op op) {
    return find_all(kernel, [op](const gantry_instruction& each) { return each.op == op; });
}

int64_t cost(const gantry_instruction& instruction) {
    const int64_t words = gantry_type_bytes(instruction.type) == 8 ? 2 : 1;
    switch (instruction.op) {
        case GANTRY_OP_CONSTANT:
        case GANTRY_OP_CARRY:
        case GANTRY_OP_SHIFT: return 0;
        case GANTRY_OP_DIVIDE:
        case GANTRY_OP_SQRT: return 10 * words;
        case GANTRY_OP_REMAINDER:
        case GANTRY_OP_POW:
        case GANTRY_OP_SIN:
        case GANTRY_OP_COS:
        case GANTRY_OP_TAN: return 60 * words;
        default: return (instruction.op >= GANTRY_OP_EXP ? 20 : 1) * words;
    }
}

int64_t cost(const gantry_kernel& kernel) {
    int64_t total = 1;
    for (const gantry_instruction& instruction : instructions(kernel)) {
        total += cost(instruction);
    }
    return total;
}

int64_t whole_width(const gantry_kernel& kernel) {
    if (kernel.grid_rank == 0) {
        return 1;
    }
    const gantry_number& extent = kernel.extents[kernel.grid_rank - 1];
    return is_fixed(extent) && extent.value.i <= 4 ? extent.value.i : 1;
}

int64_t packed_width(const gantry_kernel& kernel, Axes axes) {
    if (axes.count() == 0) {
        return 1;
    }
    const Ids accesses = find_all(kernel, [&](const gantry_instruction& each) {
        return is_direct(each) && !is_zero(kernel.views[each.target].strides[axes.last()]);
    });
    int64_t widest = 1;
    for (const Id id : accesses) {
        widest = std::max<int64_t>(widest, gantry_type_bytes(kernel.instructions[id].type));
    }
    for (int64_t width = vector_bytes / widest; width > 1; width /= 2) {
        int64_t gain = 0;
        for (const Id id : accesses) {
            const gantry_instruction& access = kernel.instructions[id];
            gain +=
                packing_gain(kernel, access, axes.last(), width) * gantry_type_bytes(access.type);
        }
        if (gain > 0 && (axes.count() == 1 || is_multiple(kernel.extents[axes.last()], width))) {
            return width;
        }
    }
    return 1;
}

int64_t strip_rows(const gantry_kernel& kernel, Axes axes, int64_t width, int64_t most) {
    constexpr int64_t shortest_row = 32;
    if (axes.count() < 2 || !PointCount(kernel, axes).fixed() ||
        kernel.extents[axes.last()].value.i < shortest_row * width) {
        return 1;
    }
    std::set<std::uint64_t> loaded;
    bool overlaps = false;
    for (const gantry_instruction& each : instructions(kernel)) {
        if (each.op == GANTRY_OP_LOAD && varies_along(each, axes.last() - 1)) {
            overlaps = !loaded.insert(kernel.views[each.target].buffer).second || overlaps;
        }
    }
    int64_t rows = std::min<int64_t>(most, width == 1 ? 8 : (overlaps ? 4 : 1));
    // The last strip may be partly idle, but not so that much is wasted.
    const int64_t extent = kernel.extents[axes.last() - 1].value.i;
    while (rows > 1 && 8 * (round_up(extent, rows) - extent) > extent) {
        rows /= 2;
    }
    return std::max<int64_t>(rows, 1);
}

}  // namespace gantry::generator
