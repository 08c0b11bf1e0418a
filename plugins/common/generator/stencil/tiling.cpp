#include "generator/stencil/tiling.hpp"

#include <algorithm>
#include <numeric>

#include "generator/function.hpp"
#include "generator/stencil/estimate.hpp"

namespace gantry::generator {
namespace {

constexpr int64_t most_pipelined_steps = 5;
// So that a launch never takes so long that the device seems to hang.
constexpr int64_t most_steps = 16384;

// Tries every shape of block, each with every number of steps.
class Search {
public:
    Search(const Stencil& stencil, const Target& target)
        : stencil_(stencil), target_(target), estimator_(stencil, target) {}

    std::vector<Tiling> run() {
        try_shapes({}, 0);
        // With fewer axes, a tile in registers is large enough for its halo to matter little.
        if (stencil_.kernel.rank == 3 && !stencil_.delicate) {
            const int64_t known = std::ssize(stencil_.axes[0].reach) - 1;
            for (int64_t steps = 1; steps <= std::min(known, most_pipelined_steps); ++steps) {
                pipelines_.emplace_back(stencil_, steps);
            }
            try_shapes({.streams = true}, 1);
        }
        // The host may need several passes for a step, so tiles get the benefit of the doubt.
        const double slowest = (target_.cpu ? 8 : 2) * estimator_.untiled_cycles();
        std::erase_if(found_, [&](const Tiling& tiling) { return tiling.cycles > slowest; });
        return std::move(found_);
    }

private:
    [[nodiscard]] bool suits(std::uint32_t axis, int64_t patch) const {
        // An edge should share a patch with its neighbour.
        if (stencil_.axes[axis].has_edges && patch % 2 != 0) {
            return false;
        }
        // Along a row, a warp should cover whole cache lines.
        return axis != stencil_.last_axis() ||
               (patch == power_of_two_down(patch) &&
                (axis == 0 || patch <= std::max<int64_t>(estimator_.vector_width(), 4)));
    }

    void try_shapes(Tiling tiling, std::uint32_t axis) {
        if (tiling.threads() > block_threads(target_, 1024) ||
            tiling.patch_points() > (target_.cpu ? 8 : 64) || !estimator_.is_compact(tiling)) {
            return;
        }
        if (axis == stencil_.kernel.rank) {
            if (tiling.threads() >= block_threads(target_, 4 * warp_size)) {
                try_steps(tiling);
            }
            return;
        }
        const int64_t fewest = axis == stencil_.last_axis() ? block_threads(target_, 8) : 1;
        for (const int64_t patch : {1, 2, 3, 4, 6, 8, 12, 16}) {
            for (int64_t threads = fewest; threads <= 1024 && suits(axis, patch); threads *= 2) {
                tiling.axes[axis] = {.threads = threads, .patch = patch};
                try_shapes(tiling, axis + 1);
            }
        }
    }

    void try_steps(Tiling tiling) {
        std::optional<Tiling> best;
        const auto consider = [&](int64_t steps) {
            tiling.steps = steps;
            const bool fits =
                cut(tiling) && estimator_.is_compact(tiling) &&
                (tiling.streams ? estimator_.time_streaming(tiling, pipelines_[steps - 1])
                                : estimator_.time_resident(tiling));
            if (fits && (!best || tiling.cycles < best->cycles)) {
                best = tiling;
            }
            return fits;
        };
        const int64_t repeats = stencil_.kernel.repeats.value.i;
        const int64_t most =
            tiling.streams ? std::ssize(pipelines_) : std::min(repeats, widest_reach);
        for (int64_t steps = 1; steps <= most && consider(steps);) {
            ++steps;
        }
        // A tile that needs no halo can do them all.
        if (!tiling.streams) {
            consider(divide_up(repeats, divide_up(repeats, most_steps)));
        }
        if (best) {
            best->blocks_per_unit =
                std::min(best->blocks_per_unit, divide_up(best->blocks(), target_.units));
            found_.push_back(*best);
        }
    }

    // Fills in halos and counts of tiles, unless no core would be left.
    bool cut(Tiling& tiling) const {
        for (std::uint32_t axis = tiling.streams ? 1 : 0; axis < stencil_.kernel.rank; ++axis) {
            if (!cut_axis(tiling.axes[axis], axis, tiling.steps)) {
                return false;
            }
        }
        return true;
    }

    bool cut_axis(AxisTiling& cut, std::uint32_t index, int64_t steps) const {
        const StencilAxis& axis = stencil_.axes[index];
        const int64_t known = std::ssize(axis.reach) - 1;
        // Neighbours wrap around the tile, which is right if the tile is the whole axis.
        if (known > 0 && (axis.wraps ? cut.size() == axis.extent : cut.size() >= axis.extent)) {
            cut = {cut.threads, cut.patch, 0, cut.size(), 1};
            return true;
        }
        if (steps > known) {
            return false;
        }
        // Aligned patches can be moved as vectors, and keep an edge and its neighbour together.
        const int64_t vector =
            index == stencil_.last_axis() ? std::gcd(estimator_.vector_width(), axis.extent) : 1;
        const int64_t grain =
            std::gcd(cut.patch, axis.has_edges ? std::max<int64_t>(vector, 4) : vector);
        const Reach reach = axis.reach[steps];
        cut.before = round_up(reach.before, axis.wraps ? grain : std::gcd(grain, vector));
        cut.core = (cut.size() - cut.before - reach.after) / grain * grain;
        if (cut.core <= 0) {
            return false;
        }
        // Without wrapping, the first and last tile need no halo on their outer sides.
        const int64_t spared = axis.wraps ? 0 : cut.size() - cut.core;
        cut.tiles = divide_up(axis.extent - spared, cut.core);
        return true;
    }

    const Stencil& stencil_;
    const Target& target_;
    Estimator estimator_;
    std::vector<Pipeline> pipelines_;  // For 1, 2, ... steps.
    std::vector<Tiling> found_;
};

}  // namespace

std::vector<Tiling> rank_tilings(const Stencil& stencil, const Target& target) {
    std::vector<Tiling> tilings = Search(stencil, target).run();
    std::ranges::stable_sort(tilings, {}, &Tiling::cycles);
    return tilings;
}

bool shuffles_along_rows(const Stencil& stencil, const Target& target, const Tiling& tiling) {
    return has_ptx(target) && tiling.axes[stencil.last_axis()].threads <= warp_size &&
           tiling.threads() % warp_size == 0;
}

}  // namespace gantry::generator
