#pragma once

#include "schedule/schedule.hpp"

namespace gantry::cpu {

// Cuts the grid, or the inner axes, into boxes that are numbered in C order.
class Tiling {
public:
    // Boxes of about `points` points, as long as possible along the innermost loops.
    static Tiling of_grid(const Kernel& kernel, const Schedule& schedule, const Extents& extents,
                          std::int64_t points);
    static Tiling of_inner_axes(const Kernel& kernel, const Schedule& schedule,
                                const Extents& extents);

    [[nodiscard]] std::int64_t count() const { return count_; }
    [[nodiscard]] const Extents& sizes() const { return sizes_; }

    // Sets the box's bounds along the tiled axes only.
    void place(std::int64_t tile, Box& box) const;
    // Moves a placed box on to the next tile.
    void advance(Box& box) const;

private:
    Tiling(const Extents& extents, int first_axis, int last_axis);
    void grow(int axis, std::int64_t size, std::int64_t multiple);
    void fill(const Schedule& schedule, std::int64_t points);

    Extents extents_;
    Extents sizes_;
    int first_axis_;
    int last_axis_;
    std::int64_t count_ = 1;
};

}  // namespace gantry::cpu
