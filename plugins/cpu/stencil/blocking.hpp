// How a stencil's steps are overlapped so that each row is fetched from memory once for them all.
//
// A task owns a band of the outer axes. Its levels are the passes of all its steps. They move down
// the first axis as a wavefront, each a few rows behind the one before, and hand rows on through
// rings that stay in the cache. Early levels also evaluate the rows round the band that later ones
// need, so tasks never wait for one another.
#pragma once

#include "stencil/passes.hpp"

namespace gantry::cpu {

struct Blocking {
    std::int64_t steps = 1;
    std::int64_t rows_per_turn = 1;  // How far the wavefront moves at a time.
    std::int64_t lag = 0;            // In rows, from one level to the next.
    OuterPoint ring_extents{};
    // For each task, the box of each level, in positions that do not wrap.
    std::vector<std::vector<OuterBox>> tasks;
};

OuterPoint outer_extents(const Kernel& stencil);

// How many rings a field takes turns in.
int ring_count(const Step& step, int field);

Blocking choose_blocking(const Kernel& stencil, const Step& step, int threads,
                         double nanoseconds_per_step);

}  // namespace gantry::cpu
