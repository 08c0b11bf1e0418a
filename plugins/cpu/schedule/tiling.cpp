#include "schedule/tiling.hpp"

#include <algorithm>
#include <optional>

#include "core/program.hpp"

namespace gantry::cpu {
namespace {

// A view that leaps along the vector axis, and is contiguous along another.
struct Transposition {
    int contiguous_axis;
    std::int64_t leap;
};

std::optional<Transposition> find_transposition(const Kernel& kernel, int vector_axis) {
    if (vector_axis == GANTRY_NONE || vector_axis >= kernel.grid_rank) {
        return std::nullopt;
    }
    for (const gantry_view& view : kernel.views) {
        const std::int64_t leap = std::abs(view.strides[vector_axis].value.i);
        for (int axis = 0; axis < kernel.grid_rank; ++axis) {
            const std::int64_t step = std::abs(view.strides[axis].value.i);
            if (step != 0 && step <= 2 && leap > step) {
                return Transposition{axis, leap};
            }
        }
    }
    return std::nullopt;
}

}  // namespace

Tiling::Tiling(const Extents& extents, int first_axis, int last_axis)
    : extents_(extents), first_axis_(first_axis), last_axis_(last_axis) {
    sizes_.fill(1);
}

// The tiles along the axis come out about equal.
void Tiling::grow(int axis, std::int64_t size, std::int64_t multiple) {
    const std::int64_t pieces = divide_up(extents_[axis], std::max<std::int64_t>(size, 1));
    sizes_[axis] = std::min(round_up(divide_up(extents_[axis], pieces), multiple), extents_[axis]);
}

// Widens the axes that are still one point wide.
void Tiling::fill(const Schedule& schedule, std::int64_t points) {
    const auto widen = [&](int axis) {
        if (sizes_[axis] == 1) {
            grow(axis, points / count_points(sizes_, first_axis_, last_axis_),
                 axis == schedule.vector_axis ? schedule.lanes : 1);
        }
        return sizes_[axis] == extents_[axis];
    };
    const int vector_axis = schedule.vector_axis;
    bool has_room = vector_axis < first_axis_ || vector_axis >= last_axis_ || widen(vector_axis);
    for (int axis = last_axis_ - 1; axis >= first_axis_; --axis) {
        has_room = has_room && widen(axis);
        count_ *= divide_up(extents_[axis], sizes_[axis]);
    }
}

Tiling Tiling::of_grid(const Kernel& kernel, const Schedule& schedule, const Extents& extents,
                       std::int64_t points) {
    Tiling tiling(extents, 0, kernel.grid_rank);
    if (const auto transposition = find_transposition(kernel, schedule.vector_axis)) {
        // The tile's cache lines stay in the first-level cache while they are used.
        const std::int64_t width = std::max<std::int64_t>(2048 / transposition->leap, 32);
        tiling.grow(schedule.vector_axis, width, schedule.lanes);
        tiling.grow(transposition->contiguous_axis,
                    std::clamp<std::int64_t>(points / width, 16, 256), 16);
    }
    tiling.fill(schedule, points);
    return tiling;
}

Tiling Tiling::of_inner_axes(const Kernel& kernel, const Schedule& schedule,
                             const Extents& extents) {
    Tiling tiling(extents, kernel.grid_rank, kernel.rank());
    tiling.fill(schedule, schedule.chunk_points);
    return tiling;
}

void Tiling::place(std::int64_t tile, Box& box) const {
    for (int axis = last_axis_ - 1; axis >= first_axis_; --axis) {
        const std::int64_t pieces = divide_up(extents_[axis], sizes_[axis]);
        box.begin[axis] = tile % pieces * sizes_[axis];
        box.end[axis] = std::min(box.begin[axis] + sizes_[axis], extents_[axis]);
        tile /= pieces;
    }
}

void Tiling::advance(Box& box) const {
    for (int axis = last_axis_ - 1; axis >= first_axis_; --axis) {
        box.begin[axis] = box.end[axis] == extents_[axis] ? 0 : box.end[axis];
        box.end[axis] = std::min(box.begin[axis] + sizes_[axis], extents_[axis]);
        if (box.begin[axis] != 0) {
            return;
        }
    }
}

}  // namespace gantry::cpu
