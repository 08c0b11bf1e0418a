// Questions about a kernel that more than one schedule asks.
#pragma once

#include <functional>
#include <span>

#include "gantry/plugin.hpp"
#include "generator/integers.hpp"
#include "generator/writer.hpp"

namespace gantry::generator {

using plugin::instructions;
using plugin::is_fixed;

// The position of an instruction in the kernel.
using Id = std::int32_t;
using Ids = std::vector<Id>;
using InstructionTest = std::function<bool(const gantry_instruction&)>;

inline constexpr int64_t vector_bytes = 16;

// The axes from `begin` up to `end`, whose points are numbered in C order.
struct Axes {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    // If above 1, a strip of so many positions along the last axis but one counts as one.
    int64_t rows = 1;

    [[nodiscard]] std::uint32_t count() const { return end - begin; }
    [[nodiscard]] std::uint32_t last() const { return end - 1; }
    [[nodiscard]] std::uint32_t mask() const { return (1U << end) - (1U << begin); }
};

inline Axes grid_axes(const gantry_kernel& kernel) { return {0, kernel.grid_rank}; }
inline Axes inner_axes(const gantry_kernel& kernel) { return {kernel.grid_rank, kernel.rank}; }

// The number of points along some axes. It keeps no pointer into the kernel.
class PointCount {
public:
    PointCount(const gantry_kernel& kernel, Axes axes);

    [[nodiscard]] bool fixed() const;
    [[nodiscard]] int64_t typical() const;
    [[nodiscard]] int64_t at_launch(const gantry_scalar* scalars) const;

private:
    std::vector<gantry_number> extents_;
};

inline bool is_repeated(const gantry_kernel& kernel) {
    return (kernel.flags & GANTRY_KERNEL_REPEATED) != 0;
}
inline bool is_zero(const gantry_number& number) { return is_fixed(number) && number.value.i == 0; }
inline bool varies_along(const gantry_instruction& instruction, std::uint32_t axis) {
    return (instruction.varies >> axis & 1U) != 0;
}
// A load or store whose address follows from the point alone.
inline bool is_direct(const gantry_instruction& instruction) {
    return (instruction.op == GANTRY_OP_LOAD || instruction.op == GANTRY_OP_STORE) &&
           instruction.a == GANTRY_NONE;
}

// The instructions among a, b and c that exist.
Ids operands(const gantry_instruction& instruction);
Ids find_all(const gantry_kernel& kernel, const InstructionTest& test);
Ids find_all(const gantry_kernel& kernel, gantry_op op);

// Roughly how many machine instructions it takes, to weigh schedules by.
int64_t cost(const gantry_instruction& instruction);
int64_t cost(const gantry_kernel& kernel);

// The extent of a last grid axis as short as x, y, z, or else 1. Its points share most of their
// work, so a thread may take them all.
int64_t whole_width(const gantry_kernel& kernel);

// How many neighbours along the last of `axes` a thread should take, to move them as vectors.
// That divides the extent, unless there is only one axis.
int64_t packed_width(const gantry_kernel& kernel, Axes axes);

// How many rows, up to `most`, a thread should take `width` points of. They share the work of
// finding their position, and whatever a shifted view has in common with the next row.
int64_t strip_rows(const gantry_kernel& kernel, Axes axes, int64_t width, int64_t most);

}  // namespace gantry::generator
