// A kernel that owns its parts, and the questions that both engines ask of one.
#pragma once

#include <array>
#include <vector>

#include "gantry/plugin.hpp"

namespace gantry::cpu {

using Instruction = gantry_instruction;
using Extents = std::array<std::int64_t, GANTRY_MAX_AXES>;
// One flag for each instruction.
using Marks = std::vector<bool>;

// A last axis up to this long, such as that of complex parts or of colours, is written out in full,
// and its stores are merged into whole registers.
constexpr std::int64_t most_interleaved = 4;

struct Kernel {
    Kernel() = default;
    explicit Kernel(const gantry_kernel& kernel);

    std::uint32_t flags = 0;
    int grid_rank = 0;
    int sweeps = 0;
    std::int64_t scalar_count = 0;
    std::vector<gantry_number> extents;
    std::vector<gantry_buffer_use> buffers;
    std::vector<gantry_view> views;
    std::vector<Instruction> code;
    gantry_number repeats{};

    [[nodiscard]] int rank() const { return static_cast<int>(extents.size()); }
    [[nodiscard]] int size() const { return static_cast<int>(code.size()); }
    [[nodiscard]] bool is_repeated() const { return (flags & GANTRY_KERNEL_REPEATED) != 0; }
    [[nodiscard]] std::uint32_t inner_axes() const { return (1U << rank()) - (1U << grid_rank); }

    // With null `scalars`, the typical extents.
    [[nodiscard]] Extents extents_at(const gantry_scalar* scalars) const;

    // The positions of the instructions with this op.
    [[nodiscard]] std::vector<int> find(gantry_op op) const;
    // The REDUCEs that a sweep feeds and the STOREs that it does. Sweep `sweeps` is the final part.
    [[nodiscard]] std::vector<int> results_of(int sweep) const;
    [[nodiscard]] std::vector<int> all_results() const;
    // What must be evaluated to get the operands of `users`. The search does not look past a
    // REDUCE, a SHIFT or anything in `known`.
    [[nodiscard]] Marks needed_by(const std::vector<int>& users, const Marks& known = {}) const;
    // For each instruction, how many of the marked ones have it as an operand.
    [[nodiscard]] std::vector<int> count_uses(const Marks& users) const;
};

inline std::array<int, 3> operands(const Instruction& instruction) {
    return {instruction.a, instruction.b, instruction.c};
}

inline bool is_zero(const gantry_number& number) {
    return plugin::is_fixed(number) && number.value.i == 0;
}

inline bool is_one(const gantry_number& number) {
    return plugin::is_fixed(number) && number.value.i == 1;
}

inline bool is_access(const Instruction& instruction) {
    return instruction.op == GANTRY_OP_LOAD || instruction.op == GANTRY_OP_STORE;
}

inline bool varies_along(const Instruction& instruction, int axis) {
    return axis != GANTRY_NONE && (instruction.varies >> axis & 1) != 0;
}

inline bool finds_position(gantry_combine combine) {
    return combine == GANTRY_COMBINE_ARGMIN || combine == GANTRY_COMBINE_ARGMAX;
}

// The points with begin[k] <= position k < end[k].
struct Box {
    Extents begin{};
    Extents end{};
};

// The op that a SUM, PRODUCT, MIN or MAX combines values with.
gantry_op combining_op(gantry_combine combine, gantry_type type);

// The product of extents[first] to extents[last - 1].
std::int64_t count_points(const Extents& extents, int first, int last);

}  // namespace gantry::cpu
