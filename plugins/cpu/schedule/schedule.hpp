// How a kernel's points are laid onto loops and vector lanes.
#pragma once

#include "core/kernel.hpp"

namespace gantry::cpu {

struct Schedule {
    // The axis that lanes run along. It is the innermost loop of the grid or of the inner axes.
    int vector_axis = GANTRY_NONE;
    int lanes = 1;       // In each turn of that loop.
    int tail_lanes = 1;  // In the turns for what is left over, the last of which is masked.
    bool has_main_loop = true;
    bool has_tail_loop = true;
    // Turns may overlap, which keeps stores aligned and needs no mask. This suits a kernel that
    // loads nothing that it stores, run on boxes at least `tail_lanes` long.
    bool overlaps = false;
    // Lanes have 8 bits. That needs a kernel of only bytes and bools, with only the simplest ops.
    bool has_byte_lanes = false;
    int spare_registers = 0;  // For values that the innermost loop does not change.
    double nanoseconds_per_point = 0;
    // The most inner points that one call should reduce, for the sake of accuracy or the cache.
    std::int64_t chunk_points = 1;
    // Empty, or for each view how many bytes ahead of its loads to prefetch.
    std::vector<std::int32_t> fetch_ahead;

    [[nodiscard]] bool reduces_across_lanes(const Kernel& kernel) const {
        return vector_axis >= kernel.grid_rank;
    }
    // The axes from `first` up to `last`, outermost loop first.
    [[nodiscard]] std::vector<int> loop_order(int first, int last) const;
};

// For less work than this, a main loop would take longer to compile than it could save.
constexpr double least_unrolled_nanoseconds = 1e5;

// Chooses by the kernel's typical extents; any schedule is right for all extents. `runs` says
// about how many times the code will pass over them.
Schedule choose_schedule(const Kernel& kernel, double runs = 1);

// About how many simple instructions' time an op takes for one register.
double cost_of(const Instruction& instruction);

}  // namespace gantry::cpu
