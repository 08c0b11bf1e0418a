// How the threads of a reduction share its grid points and its inner points.
#pragma once

#include "generator/points.hpp"

namespace gantry::generator {

// A block has `grid.threads` teams of `inner.threads` lanes, and takes one tile of the grid. If
// there are too few tiles to fill the device, several blocks split the inner points of each.
struct ReductionPlan {
    Share grid;
    Share inner;
    Axes inner_axes;             // Perhaps in strips.
    bool lanes_adjacent = true;  // Neighbouring threads are in one team, as suits rows.
    bool resident = false;       // One pass takes all inner points, which then stay in registers.
    int64_t most_blocks = 1;     // When split.
    int64_t least_passes = 1;    // That are worth a block of their own.

    [[nodiscard]] int64_t threads() const { return grid.threads * inner.threads; }
    [[nodiscard]] int64_t tiles(int64_t grid_points) const {
        return divide_up(grid_points, grid.points());
    }
    [[nodiscard]] int64_t splits(int64_t grid_points, int64_t inner_points) const;
};

ReductionPlan plan_reduction(const gantry_kernel& kernel, const Target& target);

}  // namespace gantry::generator
