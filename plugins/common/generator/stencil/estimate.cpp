#include "generator/stencil/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "generator/function.hpp"

namespace gantry::generator {
namespace {

constexpr double instructions_per_cycle = 115;
constexpr double exchanges_per_cycle = 28;
constexpr double memory_bytes_per_cycle = 13;
constexpr double cache_bytes_per_cycle = 38;
constexpr double memory_latency = 1100;
constexpr double barrier_latency = 50;
constexpr double launch_cycles = 2000;
constexpr double slow_float64 = 16;

}  // namespace

Estimator::Estimator(const Stencil& stencil, const Target& target)
    : stencil_(stencil), target_(target) {
    count_traffic();
    count_work();
    count_borders();
}

void Estimator::count_traffic() {
    for (const gantry_instruction& each : instructions(stencil_.kernel)) {
        if (is_direct(each) && each.varies == grid_axes(stencil_.kernel).mask()) {
            const int64_t bytes = gantry_type_bytes(each.type);
            (each.op == GANTRY_OP_LOAD ? bytes_read_ : bytes_written_) += bytes;
            vector_width_ = std::min(vector_width_, vector_bytes / bytes);
        }
    }
    points_ = PointCount(stencil_.kernel, grid_axes(stencil_.kernel)).typical();
    cached_ = points_ * (bytes_read_ + bytes_written_) < 0.5 * target_.cache_bytes;
}

void Estimator::count_work() {
    std::set<Id> kept(stencil_.carries.begin(), stencil_.carries.end());
    for (Id id = 0; id < std::ssize(stencil_.positional); ++id) {
        const gantry_instruction& each = stencil_.at(id);
        if (each.stage != 1 || stencil_.positional[id] || each.op == GANTRY_OP_CARRY) {
            continue;
        }
        // Most tiles skip the masks.
        if (each.op == GANTRY_OP_SELECT && stencil_.positional[each.a]) {
            instructions_ += 0.5 * cost(each);
        } else {
            const bool slow = each.type == GANTRY_FLOAT64 && !has_quick_float64(target_);
            instructions_ += cost(each) * (slow ? slow_float64 : 1);
        }
        for (const Id operand : operands(each)) {
            const gantry_instruction& used = stencil_.at(operand);
            if (used.stage == 0 && used.varies == each.varies && !stencil_.positional[operand]) {
                kept.insert(operand);
            }
        }
    }
    for (const Id id : kept) {
        words_ += register_words(stencil_.at(id).type);
    }
}

void Estimator::count_borders() {
    std::set<std::array<int64_t, 3>> layers;
    for (const Id id : find_all(stencil_.kernel, GANTRY_OP_SHIFT)) {
        const gantry_instruction& shift = stencil_.at(id);
        Id source = shift.a;
        while (stencil_.at(source).op == GANTRY_OP_SHIFT) {
            source = stencil_.at(source).a;
        }
        // What an edge copies is mostly within its own patch.
        if (stencil_.at(source).op == GANTRY_OP_SELECT && stencil_.axes[shift.target].has_edges) {
            continue;
        }
        const int64_t distance = stencil_.distance(shift);
        for (int64_t layer = distance; layer != 0; layer += layer < 0 ? 1 : -1) {
            if (layers.insert({source, shift.target, layer}).second) {
                borders_[shift.target] += register_words(shift.type);
            }
        }
    }
}

bool Estimator::is_compact(const Tiling& tiling) const {
    const int64_t updates = tiling.patch_points() * (tiling.streams ? tiling.steps : 1);
    return 2 * updates * std::min<double>(instructions_, cost(stencil_.kernel)) <= unrolled_cost;
}

Estimator::Exchange Estimator::exchange(const Tiling& tiling) const {
    Exchange total;
    for (std::uint32_t axis = 0; axis < stencil_.kernel.rank; ++axis) {
        const bool shuffles =
            axis == stencil_.last_axis() && shuffles_along_rows(stencil_, target_, tiling);
        const int64_t face = tiling.patch_points() / tiling.axes[axis].patch;
        if (tiling.axes[axis].threads > 1) {
            (shuffles ? total.shuffled : total.shared) += borders_[axis] * face;
        }
    }
    return total;
}

bool Estimator::place(Tiling& tiling, double registers, double shared_words) const {
    const int64_t needed = round_up(static_cast<int64_t>(registers), 8);
    const int64_t threads = round_up(tiling.threads(), 4 * warp_size);
    const double shared_bytes = (4 * shared_words * tiling.threads()) + 1024;
    if (needed > 256 || shared_bytes > target_.shared_bytes) {
        return false;
    }
    tiling.blocks_per_unit =
        std::min<int64_t>({registers_per_unit / (needed * threads), 2 * threads_per_unit / threads,
                           static_cast<int64_t>(unit_shared_bytes(target_) / shared_bytes)});
    return tiling.blocks_per_unit > 0;
}

// For `blocks` on one unit to update their patches `updates` times between barriers, with `extra`
// instructions for each point.
double Estimator::compute_cycles(const Tiling& tiling, double blocks, double updates,
                                 double extra) const {
    const Exchange words = exchange(tiling);
    const double moves = updates * (words.shuffled + (2 * words.shared));
    const double work = (tiling.patch_points() * ((updates * instructions_) + extra)) + moves + 12;
    const double busy = blocks * tiling.threads() *
                        std::max(work / instructions_per_cycle, moves / exchanges_per_cycle);
    return std::hypot(busy, (1.5 * work) + barrier_latency + (tiling.threads() / 4.0));
}

// For a block to read its tile, or a plane of it, and to store `written` points.
double Estimator::memory_cycles(const Tiling& tiling, double written) const {
    const AxisTiling& row = tiling.axes[stencil_.last_axis()];
    const int64_t vector =
        std::gcd(std::gcd(row.patch, vector_width_), stencil_.axes.back().extent);
    const double scattered = std::sqrt(static_cast<double>(row.patch) / vector);
    // Rows start and end in the middle of cache lines.
    const double ragged = 1 + (2.0 * vector_width_ / row.core);
    const double read = tiling.threads() * tiling.patch_points();
    const double through_cache = scattered * ((read * bytes_read_) + (written * bytes_written_));
    const double from_memory = cached_ ? 0 : written * (bytes_read_ + bytes_written_);
    return ragged *
           std::hypot(through_cache / cache_bytes_per_cycle, from_memory / memory_bytes_per_cycle);
}

// `wave` gives the cycles for some number of blocks that share a unit.
double Estimator::total_cycles(const Tiling& tiling,
                               const std::function<double(double blocks)>& wave) const {
    const int64_t each = divide_up(tiling.blocks(), target_.units);
    const int64_t waves = each / tiling.blocks_per_unit;
    const int64_t left = each % tiling.blocks_per_unit;
    const double launch =
        launch_cycles + (waves * wave(tiling.blocks_per_unit)) + (left == 0 ? 0 : wave(left));
    return launch * divide_up(stencil_.kernel.repeats.value.i, tiling.steps);
}

bool Estimator::time_resident(Tiling& tiling) const {
    const Exchange words = exchange(tiling);
    if (!place(tiling, (1.2 * tiling.patch_points() * words_) + words.shared + 36, words.shared)) {
        return false;
    }
    const double memory = memory_cycles(tiling, tiling.product(&AxisTiling::core));
    tiling.cycles = total_cycles(tiling, [&](double blocks) {
        const double compute = tiling.steps * compute_cycles(tiling, blocks, 1, 0);
        // Blocks that share a unit hide each other's loads.
        return std::max(compute, blocks * memory) +
               ((std::min(compute, blocks * memory) + memory_latency) / blocks);
    });
    return true;
}

bool Estimator::time_streaming(Tiling& tiling, const Pipeline& pipeline) const {
    const int64_t waiting = pipeline.waiting_words();
    const double shared_words = tiling.steps * exchange(tiling).shared;
    if (!place(tiling, (1.1 * tiling.patch_points() * (waiting + words_)) + 40, shared_words)) {
        return false;
    }
    const double memory = memory_cycles(tiling, tiling.axes[1].core * tiling.axes[2].core);
    const int64_t planes = stencil_.axes[0].extent;
    const int64_t columns = tiling.axes[1].tiles * tiling.axes[2].tiles;
    std::optional<Tiling> best;
    for (const int64_t waves : {1, 2, 3, 4, 6}) {
        const int64_t blocks = waves * target_.units * tiling.blocks_per_unit;
        tiling.axes[0].core = divide_up(planes, std::max<int64_t>(blocks / columns, 1));
        tiling.axes[0].tiles = divide_up(planes, tiling.axes[0].core);
        tiling.cycles = total_cycles(tiling, [&](double together) {
            // Each waiting word moves on to another register, and every step has its masks.
            const double compute =
                compute_cycles(tiling, together, tiling.steps, waiting + tiling.steps);
            // With few warps, nothing hides the wait for a shuffle or for the next plane.
            const double stalls = together * tiling.threads() < threads_per_unit / 2.0 ? 1.4 : 1;
            return stalls * (tiling.axes[0].core + pipeline.warm_up()) *
                   std::hypot(compute, together * memory, memory_latency);
        });
        if (!best || tiling.cycles < best->cycles) {
            best = tiling;
        }
    }
    tiling = *best;
    return true;
}

double Estimator::untiled_cycles() const {
    const double rate = cached_ ? cache_bytes_per_cycle : memory_bytes_per_cycle;
    const double point =
        std::max((bytes_read_ + bytes_written_) / rate, instructions_ / instructions_per_cycle);
    return stencil_.kernel.repeats.value.i *
           (launch_cycles + memory_latency + (point * points_ / target_.units));
}

}  // namespace gantry::generator
