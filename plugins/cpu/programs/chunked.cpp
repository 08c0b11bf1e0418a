#include "programs/chunked.hpp"

#include <algorithm>

#include "core/program.hpp"

namespace gantry::cpu {
namespace {

constexpr std::int64_t wanted_tasks = 128;
constexpr double least_task_nanoseconds = 4e3;
// A tile's records, and a chunk of its rows, then stay in the cache.
constexpr std::int64_t widest_tile = 1024;

}  // namespace

ChunkedReduction::ChunkedReduction(Compiler& compiler, const Kernel& kernel,
                                   const Schedule& schedule, std::string* listing)
    : kernel_(kernel), schedule_(schedule) {
    for (int sweep = 0; sweep <= kernel.sweeps; ++sweep) {
        sweeps_.push_back(compiler.compile(kernel, schedule, {Phase::Kind::sweep, sweep}, listing));
        if (sweep < kernel.sweeps) {
            merges_.push_back(
                compiler.compile(kernel, schedule, {Phase::Kind::merge, sweep}, listing));
        }
    }
}

std::int64_t ChunkedReduction::tile_points(const Extents& extents, double nanoseconds) const {
    const std::int64_t points = count_points(extents, 0, kernel_.grid_rank);
    if (schedule_.reduces_across_lanes(kernel_)) {
        const auto worthwhile = static_cast<std::int64_t>(static_cast<double>(points) *
                                                          least_task_nanoseconds / nanoseconds);
        return std::clamp<std::int64_t>(worthwhile, 1, widest_tile);
    }
    const bool reads_columns = std::ranges::any_of(kernel_.code, [&](const Instruction& each) {
        return is_access(each) && (each.varies & kernel_.inner_axes()) != 0 &&
               (schedule_.vector_axis == GANTRY_NONE || varies_along(each, schedule_.vector_axis));
    });
    return reads_columns
               ? widest_tile
               : std::clamp<std::int64_t>(points / wanted_tasks, schedule_.lanes, widest_tile);
}

// For the most turns that the grid's loops can take in one tile.
std::int64_t ChunkedReduction::records_bytes(const Tiling& tiles) const {
    std::int64_t turns = 1;
    for (int axis = 0; axis < kernel_.grid_rank; ++axis) {
        const std::int64_t size = tiles.sizes()[axis];
        const std::int64_t segments =
            1 + std::ranges::count_if(kernel_.views, [&](const gantry_view& view) {
                return !is_zero(view.rolls[axis]);
            });
        turns *=
            axis == schedule_.vector_axis
                ? (size / schedule_.lanes) + (segments * schedule_.lanes / schedule_.tail_lanes)
                : size;
    }
    return round_up(turns * sweeps_[0].record_bytes, cache_line_bytes);
}

void ChunkedReduction::sweep_chunks(int sweep, const Extents& extents, const Tiling& chunks,
                                    std::int64_t first, std::int64_t end, Frame& frame) const {
    chunks.place(first, frame.box);
    for (std::int64_t chunk = first; chunk < end; ++chunk) {
        frame.starts_records = chunk == first ? 1 : 0;
        frame.first_position = 0;
        for (int axis = kernel_.grid_rank; axis < kernel_.rank(); ++axis) {
            frame.first_position = (frame.first_position * extents[axis]) + frame.box.begin[axis];
        }
        sweeps_[sweep](frame);
        chunks.advance(frame.box);
    }
}

void ChunkedReduction::run(ThreadPool& pool, const Frame& whole, double nanoseconds,
                           bool may_share) const {
    const Extents& extents = whole.box.end;
    const Tiling tiles =
        Tiling::of_grid(kernel_, schedule_, extents, tile_points(extents, nanoseconds));
    const Tiling chunks = Tiling::of_inner_axes(kernel_, schedule_, extents);
    const std::int64_t bytes = records_bytes(tiles);
    const std::int64_t tasks =
        std::min(wanted_tasks, static_cast<std::int64_t>(nanoseconds / least_task_nanoseconds));
    const std::int64_t runs = std::clamp<std::int64_t>(tasks / tiles.count(), 1, chunks.count());
    const double shared_nanoseconds = may_share ? nanoseconds : 0;
    const auto frame_for = [&](std::int64_t tile, std::byte* totals, std::byte* partials) {
        Frame frame = whole;
        tiles.place(tile, frame.box);
        frame.totals = totals;
        frame.partials = partials;
        return frame;
    };
    if (runs == 1) {
        pool.run(tiles.count(), shared_nanoseconds, [&](std::int64_t tile, int worker) {
            std::byte* const records = pool.scratch(worker, bytes);
            Frame frame = frame_for(tile, records, records);
            for (int sweep = 0; sweep < kernel_.sweeps; ++sweep) {
                sweep_chunks(sweep, extents, chunks, 0, chunks.count(), frame);
            }
            sweeps_.back()(frame);
        });
        return;
    }
    // The records of a tile's first run become its totals.
    std::byte* const scratch = pool.shared_scratch(tiles.count() * runs * bytes);
    const auto records = [&](std::int64_t tile, std::int64_t run) {
        return scratch + (((tile * runs) + run) * bytes);
    };
    std::array<std::int64_t, wanted_tasks> used_bytes{};
    for (int sweep = 0; sweep < kernel_.sweeps; ++sweep) {
        pool.run(tiles.count() * runs, shared_nanoseconds, [&](std::int64_t task, int /*worker*/) {
            const std::int64_t tile = task / runs;
            const std::int64_t run = task % runs;
            Frame frame = frame_for(tile, records(tile, 0), records(tile, run));
            sweep_chunks(sweep, extents, chunks, chunks.count() * run / runs,
                         chunks.count() * (run + 1) / runs, frame);
            if (run == 0) {
                used_bytes[tile] = frame.used_bytes;
            }
        });
        for (std::int64_t tile = 0; tile < tiles.count(); ++tile) {
            Frame frame = frame_for(tile, records(tile, 0), nullptr);
            frame.used_bytes = used_bytes[tile];
            for (std::int64_t run = 1; run < runs; ++run) {
                frame.partials = records(tile, run);
                merges_[sweep](frame);
            }
            if (sweep + 1 == kernel_.sweeps) {
                sweeps_.back()(frame);
            }
        }
    }
}

}  // namespace gantry::cpu
