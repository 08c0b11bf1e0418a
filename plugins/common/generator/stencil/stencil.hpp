// What the schedules need to know of a repeated kernel with shifts.
#pragma once

#include <array>
#include <optional>

#include "generator/form.hpp"

namespace gantry::generator {

inline constexpr size_t most_stencil_axes = 3;
// No halo is worth being wider.
inline constexpr int64_t widest_reach = 64;

using Offset = std::array<int64_t, most_stencil_axes>;

// How far the points that a value depends on lie before and after it.
struct Reach {
    int64_t before = 0;
    int64_t after = 0;
};

struct StencilAxis {
    int64_t extent = 1;
    bool wraps = false;      // Something depends on a point beyond an end.
    bool has_edges = false;  // Some mask picks out a point or two.
    // After each number of steps, from 0 to as many as are worth doing at once. Masks count: an
    // edge that copies its neighbour inside reaches no further out than that neighbour.
    std::vector<Reach> reach;
    // The longest run of positions over which no mask changes.
    int64_t interior_begin = 0;
    int64_t interior_end = 0;
};

struct Stencil {
    explicit Stencil(const gantry_kernel& kernel);

    [[nodiscard]] const gantry_instruction& at(Id id) const { return kernel.instructions[id]; }
    [[nodiscard]] std::uint32_t last_axis() const { return kernel.rank - 1; }
    // A SHIFT's distance, the shorter way round.
    [[nodiscard]] int64_t distance(const gantry_instruction& shift) const;

    const gantry_kernel& kernel;
    Ids carries;
    Ids stores;
    // For each instruction, whether it follows from the position alone, so that any thread can
    // compute it for any point.
    std::vector<bool> positional;
    // Has an indexed load or an integer division, which made-up operands could break.
    bool delicate = false;
    std::vector<StencilAxis> axes;
};

inline int64_t register_words(gantry_type type) { return divide_up(gantry_type_bytes(type), 4); }

inline bool is_fixed_mask(const gantry_instruction& instruction) {
    return instruction.op == GANTRY_OP_INSIDE && is_fixed(instruction.first) &&
           is_fixed(instruction.second);
}

// What is known of a bool before the kernel runs.
using Truth = std::optional<bool>;

// Of an AND, OR or NOT; nothing for any other instruction.
Truth fold_logic(const gantry_instruction& instruction, Truth a, Truth b);

}  // namespace gantry::generator
