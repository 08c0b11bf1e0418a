#include "plan/space.hpp"

#include <bit>

namespace gantry::plan {
namespace {

constexpr std::int64_t most_unrolled_points = 16;
// A row that is swept several times should stay in registers or in the nearest cache.
constexpr std::int64_t longest_swept_row = 1 << 14;
// Rows that lie side by side in memory are swept one to a thread, so there must be many.
constexpr std::int64_t fewest_strided_rows = 1 << 14;

}  // namespace

Space Space::over(const Shape& shape) {
    Space space{shape};
    std::erase(space.extents, 1);
    return space;
}

std::int64_t Space::points(Axes axes) const {
    std::int64_t count = 1;
    for (int axis = 0; axis < std::ssize(extents); ++axis) {
        count *= has_axis(axes, axis) ? extents[axis] : 1;
    }
    return count;
}

std::int64_t Space::evaluations(Axes axes) const {
    const Axes shared = (unrolled & ~axes) | ((axes & inner) == 0 ? inner : 0);
    return points(all() & ~shared);
}

bool Space::allows_sweeps() const {
    return points(inner) <= longest_swept_row &&
           (rows_are_contiguous || points(grid()) >= fewest_strided_rows ||
            points(all()) <= longest_swept_row);
}

bool Space::unroll(Axes axes) {
    unrolled |= axes;
    return (axes & inner) == 0 && points(unrolled) <= most_unrolled_points;
}

bool Space::host(const Node& reduction, Axes axes) {
    const Shape& source = reduction.operands[0]->shape;
    const Shape reduced = extents_of(reduction.axes, source);
    const Axes free = grid() & ~axes & ~unrolled;
    if (inner != 0) {
        return (axes & inner) == 0 && extents_of(inner, extents) == reduced && unroll(free);
    }
    const int last_reduced = static_cast<int>(std::bit_width(reduction.axes)) - 1;
    rows_are_contiguous = c_order_strides(source)[last_reduced] == 1;
    if (extents_of(free, extents) == reduced) {
        inner = free;
        return allows_sweeps();
    }
    if (!unroll(free) || extents.size() + reduced.size() > GANTRY_MAX_AXES) {
        return false;
    }
    const Axes old_axes = all();
    extents.insert(extents.end(), reduced.begin(), reduced.end());
    inner = all() & ~old_axes;
    return true;
}

}  // namespace gantry::plan
