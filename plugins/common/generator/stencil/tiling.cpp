// Tries every shape of block against a rough model of a GPU, in cycles of one unit.
#include "generator/stencil/tiling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "generator/function.hpp"
#include "generator/stencil/pipeline.hpp"

namespace gantry::generator {
namespace {

constexpr double instructions_per_cycle = 105;
constexpr double memory_bytes_per_cycle = 12;
constexpr double cache_bytes_per_cycle = 28;
constexpr double memory_latency = 1400;
constexpr double barrier_latency = 90;
constexpr double launch_cycles = 3500;
constexpr int64_t spare_registers = 32;
constexpr int64_t most_pipelined_steps = 8;

int64_t words_of(const gantry_instruction& instruction) {
    return divide_up(gantry_type_bytes(instruction.type), 4);
}

// What one point takes.
struct Load {
    double instructions = 0;  // In each step.
    double bytes_read = 0;
    double bytes_written = 0;
    int64_t words = 0;  // Of registers, from step to step.
    // For each axis, the words that are read from one neighbour, times the distance, on both sides.
    Offset exchanged{};
    int64_t vector_width = vector_bytes;
};

Load load_of(const Stencil& stencil, const Target& target) {
    const double float64_weight = has_quick_float64(target) ? 1 : 16;
    const std::uint32_t all_axes = grid_axes(stencil.kernel).mask();
    Load load;
    std::set<Id> kept(stencil.carries.begin(), stencil.carries.end());
    std::set<std::array<int64_t, 3>> borders;
    for (Id id = 0; id < static_cast<Id>(stencil.kernel.instruction_count); ++id) {
        const gantry_instruction& each = stencil.at(id);
        const bool everywhere = each.varies == all_axes;
        if (is_direct(each) && everywhere) {
            (each.op == GANTRY_OP_LOAD ? load.bytes_read : load.bytes_written) +=
                gantry_type_bytes(each.type);
            load.vector_width =
                std::min(load.vector_width, vector_bytes / gantry_type_bytes(each.type));
        }
        if (each.stage != 1 || stencil.positional[id] || each.op == GANTRY_OP_CARRY) {
            continue;
        }
        if (each.op == GANTRY_OP_SHIFT) {
            Id source = each.a;
            while (stencil.at(source).op == GANTRY_OP_SHIFT) {
                source = stencil.at(source).a;
            }
            // What the edges copy is mostly within one patch.
            if (stencil.at(source).op != GANTRY_OP_SELECT || !stencil.axes[each.target].has_edges) {
                const int64_t distance = stencil.distance(each);
                for (int64_t apart = 1; apart <= std::abs(distance); ++apart) {
                    const bool added =
                        borders.insert({source, each.target, distance < 0 ? -apart : apart}).second;
                    load.exchanged[each.target] += added ? words_of(each) : 0;
                }
            }
        }
        const bool masks = each.op == GANTRY_OP_SELECT && stencil.positional[each.a];
        load.instructions += static_cast<double>(cost(each)) *
                             (masks ? 0.5 : (each.type == GANTRY_FLOAT64 ? float64_weight : 1));
        for (const Id operand : operands(each)) {
            if (stencil.at(operand).stage == 0 && stencil.at(operand).varies == all_axes &&
                !stencil.positional[operand]) {
                kept.insert(operand);
            }
        }
    }
    for (const Id id : kept) {
        load.words += words_of(stencil.at(id));
    }
    return load;
}

class Search {
public:
    Search(const Stencil& stencil, const Target& target)
        : stencil_(stencil), target_(target), load_(load_of(stencil, target)) {
        double points = 1;
        for (const StencilAxis& axis : stencil.axes) {
            points *= static_cast<double>(axis.extent);
        }
        cached_ = points * (load_.bytes_read + load_.bytes_written) < 0.5 * target.cache_bytes;
        try_shapes({}, 0);
        if (stencil.kernel.rank > 1 && !stencil.delicate) {
            const int64_t most =
                std::min(most_pipelined_steps, std::ssize(stencil.axes[0].reach) - 1);
            for (int64_t steps = 1; steps <= most; ++steps) {
                pipelines_.emplace_back(stencil, steps);
            }
            try_shapes({.streams = true}, 1);
        }
    }

    std::vector<Tiling> found;

private:
    [[nodiscard]] int64_t repeats() const { return stencil_.kernel.repeats.value.i; }

    void try_shapes(Tiling tiling, std::uint32_t axis) {
        const int64_t most_points = target_.cpu ? 8 : 128;
        if (tiling.threads() > block_threads(target_, 1024) ||
            tiling.patch_points() > most_points ||
            tiling.patch_points() * load_.instructions > unrolled_cost / 2) {
            return;
        }
        if (axis == stencil_.kernel.rank) {
            try_steps(tiling);
            return;
        }
        // Along a row, a warp must cover whole cache lines without gaps.
        const bool is_row = axis == stencil_.last_axis();
        const int64_t extent = stencil_.axes[axis].extent;
        const int64_t widest = is_row && axis > 0 ? std::max<int64_t>(load_.vector_width, 4) : 16;
        for (int64_t patch = 1; patch <= widest;
             patch += patch < 4 && !is_row ? 1 : power_of_two_down(is_row ? patch : patch / 2)) {
            for (int64_t threads = is_row ? 8 : 1; threads <= 1024; threads *= 2) {
                tiling.axes[axis] = {.threads = threads, .patch = patch};
                try_shapes(tiling, axis + 1);
                if (threads * patch >= 2 * extent && threads >= warp_size) {
                    break;
                }
            }
        }
    }

    void try_steps(Tiling tiling) {
        if (tiling.threads() < std::min(warp_size, block_threads(target_, warp_size))) {
            return;
        }
        std::optional<Tiling> best;
        const auto consider = [&](int64_t steps) {
            tiling.steps = steps;
            if (!cut(tiling) ||
                !(tiling.streams ? time_streaming(tiling) : time_resident(tiling))) {
                return false;
            }
            if (!best || tiling.cycles < best->cycles) {
                best = tiling;
            }
            return true;
        };
        const int64_t most =
            tiling.streams ? std::ssize(pipelines_) : std::min<int64_t>(repeats(), 64);
        for (int64_t steps = 1; steps <= most && consider(steps);) {
            ++steps;
        }
        // A tile with no halo can go on, though not so long that the device seems to hang.
        if (!tiling.streams) {
            consider(divide_up(repeats(), divide_up(repeats(), 16384)));
        }
        if (best) {
            found.push_back(*best);
        }
    }

    // Fills in halos and counts of tiles, unless no core would be left.
    bool cut(Tiling& tiling) const {
        for (std::uint32_t index = tiling.streams ? 1 : 0; index < stencil_.kernel.rank; ++index) {
            const StencilAxis& axis = stencil_.axes[index];
            AxisTiling& cut = tiling.axes[index];
            const bool unshifted =
                axis.reach.size() > 1 && axis.reach.back().before + axis.reach.back().after == 0;
            if (axis.reach.size() > 1 && (axis.wraps && !unshifted ? cut.size() == axis.extent
                                                                   : cut.size() >= axis.extent)) {
                cut = {cut.threads, cut.patch, 0, cut.size(), 1};
                continue;
            }
            if (tiling.steps >= std::ssize(axis.reach)) {
                return false;
            }
            // Aligned patches can be moved as vectors, and keep an edge and its neighbour together.
            const bool is_row = index == stencil_.last_axis();
            const int64_t vector = is_row ? std::gcd(load_.vector_width, axis.extent) : 1;
            const int64_t grain =
                std::gcd(cut.patch, axis.has_edges ? std::max<int64_t>(vector, 4) : vector);
            const Reach reach = axis.reach[tiling.steps];
            cut.before = round_up(reach.before, axis.wraps ? grain : std::gcd(grain, vector));
            cut.core = (cut.size() - cut.before - reach.after) / grain * grain;
            if (cut.core <= 0) {
                return false;
            }
            // Without wrapping, the first and last tile need no halo on their outer sides.
            const int64_t spared = axis.wraps ? 0 : cut.size() - cut.core;
            cut.tiles = divide_up(axis.extent - spared, cut.core);
        }
        return true;
    }

    // What a thread reads from its neighbours in a step.
    struct Exchange {
        double shuffled = 0;
        double shared = 0;
    };

    [[nodiscard]] Exchange exchange(const Tiling& tiling) const {
        Exchange total;
        for (std::uint32_t axis = 0; axis < stencil_.kernel.rank; ++axis) {
            const bool shuffles =
                axis == stencil_.last_axis() && shuffles_along_rows(stencil_, target_, tiling);
            if (tiling.axes[axis].threads > 1) {
                (shuffles ? total.shuffled : total.shared) += static_cast<double>(
                    load_.exchanged[axis] * tiling.patch_points() / tiling.axes[axis].patch);
            }
        }
        return total;
    }

    // Sets how many blocks share a unit, unless not even one fits.
    bool place(Tiling& tiling, double registers, double shared_words) const {
        const int64_t needed = round_up(static_cast<int64_t>(registers) + spare_registers, 8);
        const int64_t threads = round_up(tiling.threads(), warp_size);
        const double shared_bytes = (4 * shared_words * threads) + 1024;
        if (needed > 256 || shared_bytes > target_.shared_bytes) {
            return false;
        }
        tiling.blocks_per_unit = std::min<int64_t>(
            {registers_per_unit / (needed * threads), 2 * threads_per_unit / threads, 16,
             static_cast<int64_t>(unit_shared_bytes(target_) / shared_bytes)});
        return tiling.blocks_per_unit > 0;
    }

    // The cycles that `blocks` on one unit take to update their patches `updates` times between
    // barriers.
    [[nodiscard]] double compute_cycles(const Tiling& tiling, double blocks, double updates) const {
        const Exchange words = exchange(tiling);
        const double moves = words.shuffled + (2 * words.shared);
        const double work = updates * ((tiling.patch_points() * load_.instructions) + moves) + 8;
        const double threads = blocks * tiling.threads();
        const double busy = threads * std::max(work / instructions_per_cycle, updates * moves / 28);
        const double alone =
            (1.5 * work) + (words.shared > 0 ? barrier_latency : barrier_latency / 3);
        return std::hypot(busy, alone);
    }

    // The cycles that a block takes to read `read` points and to write `written` of them.
    [[nodiscard]] double memory_cycles(const Tiling& tiling, double read, double written) const {
        const AxisTiling& row = tiling.axes[stencil_.last_axis()];
        const int64_t vector = std::gcd(row.patch, stencil_.axes.back().extent);
        const double scattered =
            std::sqrt(static_cast<double>(row.patch) / std::min(vector, load_.vector_width));
        // Rows start and end in the middle of cache lines.
        const double ragged = 1 + (2.0 * load_.vector_width / row.core);
        const double through_cache =
            scattered * ((read * load_.bytes_read) + (written * load_.bytes_written));
        const double from_memory = cached_ ? 0 : written * (load_.bytes_read + load_.bytes_written);
        return ragged * std::hypot(through_cache / cache_bytes_per_cycle,
                                   from_memory / memory_bytes_per_cycle);
    }

    // `wave` gives the cycles for some number of blocks that share a unit.
    template <typename Wave>
    [[nodiscard]] double total_cycles(const Tiling& tiling, const Wave& wave) const {
        const int64_t each = divide_up(tiling.blocks(), target_.units);
        const int64_t left = each % tiling.blocks_per_unit;
        const int64_t waves = each / tiling.blocks_per_unit;
        const double launch =
            launch_cycles + (waves * wave(tiling.blocks_per_unit)) + (left == 0 ? 0 : wave(left));
        return launch * divide_up(repeats(), tiling.steps);
    }

    bool time_resident(Tiling& tiling) const {
        const Exchange words = exchange(tiling);
        if (!place(tiling, (1.15 * tiling.patch_points() * load_.words) + words.shared,
                   words.shared)) {
            return false;
        }
        const double memory = memory_cycles(tiling, tiling.threads() * tiling.patch_points(),
                                            tiling.product(&AxisTiling::core));
        tiling.cycles = total_cycles(tiling, [&](double blocks) {
            const double compute = tiling.steps * compute_cycles(tiling, blocks, 1);
            // Blocks that share a unit hide each other's loads.
            return std::max(compute, blocks * memory) +
                   (std::min(compute, blocks * memory) + memory_latency) / blocks;
        });
        return true;
    }

    bool time_streaming(Tiling& tiling) const {
        const Pipeline& pipeline = pipelines_[tiling.steps - 1];
        const int64_t words = pipeline.waiting_words() + load_.words;
        if (tiling.steps * tiling.patch_points() * load_.instructions > unrolled_cost / 2 ||
            !place(tiling, tiling.patch_points() * words, tiling.steps * exchange(tiling).shared)) {
            return false;
        }
        const double memory = memory_cycles(tiling, tiling.threads() * tiling.patch_points(),
                                            tiling.axes[1].core * tiling.axes[2].core);
        const int64_t planes = stencil_.axes[0].extent;
        const int64_t columns = tiling.axes[1].tiles * tiling.axes[2].tiles;
        std::optional<Tiling> best;
        for (const int64_t waves : {1, 2, 3, 4, 6}) {
            const int64_t wanted =
                std::max<int64_t>(waves * target_.units * tiling.blocks_per_unit / columns, 1);
            tiling.axes[0].core = divide_up(planes, wanted);
            tiling.axes[0].tiles = divide_up(planes, tiling.axes[0].core);
            tiling.cycles = total_cycles(tiling, [&](double blocks) {
                return (tiling.axes[0].core + pipeline.warm_up()) *
                       std::hypot(compute_cycles(tiling, blocks, tiling.steps), blocks * memory,
                                  memory_latency);
            });
            if (!best || tiling.cycles < best->cycles) {
                best = tiling;
            }
        }
        tiling = *best;
        return true;
    }

    const Stencil& stencil_;
    const Target& target_;
    Load load_;
    bool cached_ = false;
    std::vector<Pipeline> pipelines_;  // For 1, 2, ... steps.
};

}  // namespace

std::vector<Tiling> rank_tilings(const Stencil& stencil, const Target& target) {
    std::vector<Tiling> tilings = Search(stencil, target).found;
    std::ranges::stable_sort(tilings, {}, &Tiling::cycles);
    return tilings;
}

bool shuffles_along_rows(const Stencil& stencil, const Target& target, const Tiling& tiling) {
    return has_ptx(target) && tiling.axes[stencil.last_axis()].threads <= warp_size &&
           tiling.threads() % warp_size == 0;
}

}  // namespace gantry::generator
