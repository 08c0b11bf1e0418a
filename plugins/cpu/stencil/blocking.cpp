#include "stencil/blocking.hpp"

#include <algorithm>
#include <numeric>

#include "core/program.hpp"

namespace gantry::cpu {
namespace {

// One thread's rings should fit its share of the last-level cache.
constexpr std::int64_t most_ring_bytes = 6 << 20;
constexpr std::int64_t most_ring_bytes_in_all = 32 << 20;
// Each turn of the wavefront has pointers to find and edges to do, so it is made long.
constexpr std::int64_t bytes_per_turn = 192 << 10;
// Fewer steps than this save too little memory traffic, and more than that save no more.
constexpr std::int64_t worthwhile_steps = 4;
constexpr std::int64_t ample_steps = 20;
// For a grid that stays in the cache, where more steps save only launches.
constexpr std::int64_t most_steps = 64;
// A band is at least this many times as wide as the rows that are evaluated twice at its side.
constexpr std::int64_t band_per_halo = 8;
constexpr double least_task_nanoseconds = 1e3;
constexpr double least_shared_nanoseconds = 3e5;

// A number of steps near `wanted` that leaves none over, if there is one.
std::int64_t even_steps(std::int64_t wanted, std::int64_t total) {
    for (std::int64_t steps = std::min(wanted + (wanted / 4), total); steps > wanted / 2; --steps) {
        if (total % steps == 0) {
            return steps;
        }
    }
    return std::min(wanted, total);
}

// The rows that a pass reads to write `written`, and those rows themselves.
Range rows_needed(const Pass& pass, int axis, std::int64_t extent, Range written) {
    Range needed = written;
    for (std::int64_t lap = written.begin - wrapped(written.begin, extent); lap < written.end;
         lap += extent) {
        for (const Region& region : pass.regions) {
            const Range common{std::max(written.begin, lap + region.box.begin[axis]),
                               std::min(written.end, lap + region.box.end[axis])};
            if (common.size() > 0) {
                needed.begin = std::min(needed.begin, common.begin + region.lowest_offset[axis]);
                needed.end = std::max(needed.end, common.end + region.highest_offset[axis]);
            }
        }
    }
    return needed;
}

class Chooser {
public:
    Chooser(const Kernel& stencil, const Step& step)
        : stencil_(stencil), step_(step), extents_(outer_extents(stencil)) {
        for (int field = 0; field < std::ssize(step.fields); ++field) {
            row_bytes_ +=
                std::int64_t{ring_count(step, field)} * gantry_type_bytes(step.fields[field].type);
        }
        row_bytes_ *=
            count_points(stencil.extents_at(nullptr), outer_rank(stencil), stencil.rank());
        for (const Pass& pass : step.passes) {
            for (const Tap& tap : pass.taps) {
                lag_ = std::max(lag_, std::abs(tap.offset[0]));
            }
            for (int axis = 0; axis < outer_rank(stencil); ++axis) {
                const std::int64_t middle = extents_[axis] / 2;
                growth_[axis] +=
                    rows_needed(pass, axis, extents_[axis], {middle, middle + 1}).size() / 2;
            }
        }
    }

    Blocking choose(int threads, double nanoseconds_per_step) {
        const std::int64_t total_steps = stencil_.repeats.value.i;
        const std::int64_t ring_bytes = std::min(most_ring_bytes, most_ring_bytes_in_all / threads);
        const bool is_shared =
            nanoseconds_per_step * static_cast<double>(total_steps) > least_shared_nanoseconds;
        const auto worthwhile_tasks =
            static_cast<std::int64_t>(nanoseconds_per_step / least_task_nanoseconds);
        cut_bands(is_shared ? std::clamp<std::int64_t>(worthwhile_tasks, 1, threads) : 1,
                  ring_bytes);

        Blocking blocking{.lag = lag_};
        blocking.rows_per_turn = std::max<std::int64_t>(bytes_per_turn / slab_bytes(), 1);
        std::int64_t steps = steps_fitting(ring_bytes, blocking.rows_per_turn);
        for (int axis = 0; axis < outer_rank(stencil_); ++axis) {
            if (growth_[axis] > 0 && (is_cut(axis) || (axis == 0 && wraps_round()))) {
                steps = std::min(steps, band(axis) / (band_per_halo * growth_[axis]));
            }
        }
        blocking.steps = even_steps(std::clamp<std::int64_t>(steps, 1, most_steps), total_steps);
        lay_out_tasks(blocking);
        const bool has_rings = blocking.tasks[0].size() > 1;
        if (has_rings && blocking.ring_extents[0] * blocking.ring_extents[1] * row_bytes_ >
                             ring_bytes + (ring_bytes / 2)) {
            decline_stencil("has rows too long for the cache");
        }
        return blocking;
    }

private:
    [[nodiscard]] bool is_cut(int axis) const { return bands_[axis] > 1; }
    [[nodiscard]] std::int64_t band(int axis) const {
        return divide_up(extents_[axis], bands_[axis]);
    }
    [[nodiscard]] std::int64_t slab_bytes() const { return row_bytes_ * band(1); }
    [[nodiscard]] std::int64_t lag_per_step() const { return lag_ * std::ssize(step_.passes); }

    [[nodiscard]] bool wraps_round() const {
        return std::ranges::any_of(step_.passes, [&](const Pass& pass) {
            return rows_needed(pass, 0, extents_[0], {0, extents_[0]}).size() > extents_[0];
        });
    }

    [[nodiscard]] std::int64_t steps_fitting(std::int64_t bytes, std::int64_t rows_per_turn) const {
        const std::int64_t rows = bytes / slab_bytes();
        if (rows >= band(0) || (lag_ == 0 && rows >= rows_per_turn)) {
            return band(0) * slab_bytes() <= 4 * bytes_per_turn ? most_steps : ample_steps;
        }
        return std::min((rows - rows_per_turn) / std::max<std::int64_t>(lag_per_step(), 1),
                        ample_steps);
    }

    // First until the rings can fit, and then the widest bands until there are enough tasks.
    void cut_bands(std::int64_t tasks, std::int64_t ring_bytes) {
        while (steps_fitting(ring_bytes, 1) < worthwhile_steps &&
               band(1) > 2 * band_per_halo * std::max<std::int64_t>(growth_[1], 1)) {
            ++bands_[1];
        }
        while (tasks % 2 == 0 && bands_[1] < tasks &&
               band(1) > 2 * extents_[0] * bands_[1] / tasks && band(1) > 1) {
            bands_[1] *= 2;
        }
        bands_[0] = std::min(tasks / std::gcd(tasks, bands_[1]), extents_[0]);
    }

    void lay_out_tasks(Blocking& blocking) const {
        const std::int64_t levels = blocking.steps * std::ssize(step_.passes);
        for (std::int64_t task = 0; task < bands_[0] * bands_[1]; ++task) {
            std::vector<OuterBox>& boxes = blocking.tasks.emplace_back(levels);
            for (int axis = 0; axis < most_outer_axes; ++axis) {
                const std::int64_t which = axis == 0 ? task / bands_[1] : task % bands_[1];
                Range rows{extents_[axis] * which / bands_[axis],
                           extents_[axis] * (which + 1) / bands_[axis]};
                for (std::int64_t level = levels - 1; level >= 0; --level) {
                    boxes[level][axis] = rows;
                    if (axis == 0 || is_cut(axis)) {
                        rows = rows_needed(step_.passes[level % std::ssize(step_.passes)], axis,
                                           extents_[axis], rows);
                    }
                }
                blocking.ring_extents[axis] =
                    std::max(blocking.ring_extents[axis], boxes[0][axis].size());
            }
        }
        blocking.ring_extents[0] =
            std::min(blocking.ring_extents[0], blocking.rows_per_turn + (levels * lag_));
    }

    const Kernel& stencil_;
    const Step& step_;
    OuterPoint extents_;
    std::int64_t row_bytes_ = 0;  // Of one row along the last axis, in all the rings together.
    std::int64_t lag_ = 0;
    OuterPoint growth_{};  // Of a band's halo in one step, away from the edges.
    OuterPoint bands_{1, 1};
};

}  // namespace

OuterPoint outer_extents(const Kernel& stencil) {
    return {stencil.extents[0].value.i, outer_rank(stencil) == 2 ? stencil.extents[1].value.i : 1};
}

int ring_count(const Step& step, int field) {
    if (step.fields[field].source == nullptr) {
        return 1;
    }
    if (step.fields[field].follows != GANTRY_NONE) {
        return 0;
    }
    return std::ranges::count(step.fields, field, &Field::follows) > 0 ? 3 : 2;
}

Blocking choose_blocking(const Kernel& stencil, const Step& step, int threads,
                         double nanoseconds_per_step) {
    return Chooser(stencil, step).choose(threads, nanoseconds_per_step);
}

}  // namespace gantry::cpu
