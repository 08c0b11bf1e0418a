// Takes one step of a stencil apart into plain kernels.
//
// A step is one pass over the grid, or several if it shifts values that are costly to evaluate
// twice. Each pass is cut into regions in which every INSIDE is constant and no shift wraps, so
// that a region's kernel has neither masks nor work that belongs to the edges.
#pragma once

#include "core/kernel.hpp"

namespace gantry::cpu {

// The caller finds the rows that a kernel reaches along the first axes, called outer: all but the
// last, unless there is only one. Unused outer axes have the extent 1.
constexpr int most_outer_axes = 2;
using OuterPoint = std::array<std::int64_t, most_outer_axes>;

inline int outer_rank(const Kernel& kernel) { return kernel.rank() == 3 ? 2 : 1; }

struct Range {
    std::int64_t begin = 0;
    std::int64_t end = 0;

    [[nodiscard]] std::int64_t size() const { return end - begin; }
};
using OuterBox = std::array<Range, most_outer_axes>;

// A C-ordered array over the grid: a CARRY, or a value that one pass leaves for later ones.
struct Field {
    gantry_type type = GANTRY_BOOL;
    const gantry_view* source = nullptr;  // Both are null unless it is a CARRY.
    const gantry_view* target = nullptr;
    // If it only takes over another CARRY's last value, that field. No pass then writes it.
    int follows = GANTRY_NONE;
};

// A field as seen from some rows away. Tap k of a pass is buffer k after the stencil's own.
struct Tap {
    int field = 0;
    OuterPoint offset{};
    bool is_written = false;

    bool operator==(const Tap&) const = default;
};

struct Region {
    Box box;
    // After the stencil's own scalars come the STEP and, unless the rank is 1, each tap's strides
    // along the two outer axes.
    Kernel kernel;
    OuterPoint lowest_offset{};
    OuterPoint highest_offset{};
};

struct Pass {
    std::vector<Tap> taps;
    std::vector<Region> regions;
};

struct Step {
    std::vector<Field> fields;
    std::vector<Pass> passes;
};

// The result points into the kernel. Throws GANTRY_UNSUPPORTED if the step is too intricate.
Step split_into_passes(const Kernel& stencil);

[[noreturn]] void decline_stencil(const std::string& reason);

}  // namespace gantry::cpu
