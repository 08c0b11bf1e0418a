#pragma once

#include "compiler/compiler.hpp"
#include "schedule/tiling.hpp"
#include "system/thread_pool.hpp"

namespace gantry::cpu {

// A reduction over more inner points than one call should take. Each chunk's results are added to
// records in memory. If the grid is too small to keep threads busy, the chunks are dealt into
// runs with records of their own. No grouping depends on the number of threads.
class ChunkedReduction {
public:
    // The kernel and the schedule must outlive it.
    ChunkedReduction(Compiler& compiler, const Kernel& kernel, const Schedule& schedule,
                     std::string* listing);

    void run(ThreadPool& pool, const Frame& whole, double nanoseconds, bool may_share) const;

private:
    [[nodiscard]] std::int64_t tile_points(const Extents& extents, double nanoseconds) const;
    [[nodiscard]] std::int64_t records_bytes(const Tiling& tiles) const;
    void sweep_chunks(int sweep, const Extents& extents, const Tiling& chunks, std::int64_t first,
                      std::int64_t end, Frame& frame) const;

    const Kernel& kernel_;
    const Schedule& schedule_;
    std::vector<Routine> sweeps_;  // The last is the final part.
    std::vector<Routine> merges_;
};

}  // namespace gantry::cpu
