#include "schedule/prefetch.hpp"

#include <algorithm>

#include "system/system.hpp"

namespace gantry::cpu {
namespace {

// Whether the accesses to this view's buffer use every cache line that the lanes pass over.
bool is_dense(const Kernel& kernel, const gantry_view& view, int axis) {
    constexpr std::int64_t widest_step = 2 * cache_line_bytes;
    const gantry_number& stride = view.strides[axis];
    const std::int64_t step = stride.value.i * gantry_type_bytes(kernel.buffers[view.buffer].type);
    const std::int64_t views = std::ranges::count(kernel.views, view.buffer, &gantry_view::buffer);
    return plugin::is_fixed(stride) && step > 0 && step <= widest_step &&
           (step <= widest_step / 2 || 2 * views >= stride.value.i);
}

}  // namespace

double bytes_reached(const Kernel& kernel, const Instruction& access) {
    double bytes = gantry_type_bytes(access.type);
    for (int axis = 0; axis < kernel.rank(); ++axis) {
        bytes *= varies_along(access, axis) ? static_cast<double>(kernel.extents[axis].value.i) : 1;
    }
    return bytes;
}

std::vector<std::int32_t> choose_prefetches(const Kernel& kernel, const Schedule& schedule) {
    constexpr double least_bytes = 4 << 20;
    constexpr std::int64_t stream_distance = 3072;
    constexpr std::int64_t farthest = 1 << 28;
    std::vector<std::int32_t> distances(kernel.views.size());
    std::vector<bool> is_fetched(kernel.buffers.size());
    for (const Instruction& access : kernel.code) {
        if (!is_access(access) || access.a != GANTRY_NONE) {
            continue;
        }
        const gantry_view& view = kernel.views[access.target];
        const auto spacing = static_cast<double>(view.strides[schedule.vector_axis].value.i);
        if (is_fetched[view.buffer] || !is_dense(kernel, view, schedule.vector_axis) ||
            bytes_reached(kernel, access) * spacing < least_bytes) {
            continue;
        }
        is_fetched[view.buffer] = true;
        const bool reads_columns = kernel.sweeps > 0 && !schedule.reduces_across_lanes(kernel) &&
                                   varies_along(access, kernel.rank() - 1);
        const std::int64_t next_chunk = schedule.chunk_points *
                                        view.strides[kernel.rank() - 1].value.i *
                                        gantry_type_bytes(access.type);
        distances[access.target] = static_cast<std::int32_t>(
            reads_columns && spacing == 1 ? std::clamp(next_chunk, -farthest, farthest)
                                          : stream_distance);
    }
    return distances;
}

}  // namespace gantry::cpu
