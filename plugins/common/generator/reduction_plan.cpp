#include "generator/reduction_plan.hpp"

#include <algorithm>
#include <cstdlib>

namespace gantry::generator {
namespace {

// The most values of one array that a thread keeps in registers.
constexpr int64_t resident_points = 32;

// Which way the arrays that are read only once lie in memory.
enum class Layout {
    rows,      // Along the inner axes.
    columns,   // Along the grid.
    all_pairs  // There are none: each grid point meets the same inner operands.
};

// A last grid axis that a thread takes whole counts as one point here.
struct Problem {
    const gantry_kernel& kernel;
    const Target& target;
    int64_t whole = whole_width(kernel);
    int64_t grid = PointCount(kernel, grid_axes(kernel)).typical() / whole;
    int64_t inner = PointCount(kernel, inner_axes(kernel)).typical();
    bool inner_fixed = PointCount(kernel, inner_axes(kernel)).fixed();
    int64_t full = target.units * threads_per_unit;  // Threads that keep the device busy.
    int64_t most_points =
        power_of_two_down(std::min(unrolled_cost / cost(kernel), resident_points) / whole);
};

Layout layout_of(const Problem& problem) {
    const gantry_kernel& kernel = problem.kernel;
    if (problem.grid == 1) {
        return Layout::rows;
    }
    const std::uint32_t axis = kernel.grid_rank - (problem.whole > 1 ? 2 : 1);
    int64_t rows = 0;
    int64_t columns = 0;
    for (const gantry_instruction& access : instructions(kernel)) {
        if (!is_direct(access)) {
            continue;
        }
        const gantry_view& view = kernel.views[access.target];
        const int64_t along_grid = std::abs(view.strides[axis].value.i);
        const int64_t along_inner = std::abs(view.strides[kernel.rank - 1].value.i);
        // Overlapping windows, as in a convolution, count as columns.
        if (along_grid != 0 && (access.varies & inner_axes(kernel).mask()) != 0) {
            ++(along_inner != 0 && along_inner < along_grid ? rows : columns);
        }
    }
    if (rows + columns == 0) {
        return problem.grid < warp_size ? Layout::rows : Layout::all_pairs;
    }
    return rows >= columns ? Layout::rows : Layout::columns;
}

// The largest width up to `wanted` that divides the last extent.
int64_t dividing_width(const gantry_kernel& kernel, Axes axes, int64_t wanted) {
    const gantry_number& extent = kernel.extents[axes.last()];
    while (wanted > 1 && (!is_fixed(extent) || extent.value.i % wanted != 0)) {
        wanted /= 2;
    }
    return wanted;
}

// Takes all inner points in one pass if they fit in `most` a thread, and else `packs` at a time.
void choose_passes(const Problem& problem, ReductionPlan& plan, int64_t most, int64_t packs) {
    const int64_t each = plan.grid.packs * plan.grid.width * plan.inner.width;
    const int64_t all = divide_up(problem.inner, plan.inner.threads * plan.inner.width);
    plan.resident = problem.inner_fixed && problem.inner % plan.inner.width == 0 &&
                    (all == 1 || all * each <= std::min(most, 2 * problem.most_points));
    plan.inner.packs =
        plan.resident ? all : std::clamp<int64_t>(problem.most_points / each, 1, packs);
}

// Strips take the points out of order, which suits a long sum but no search for the first extreme.
void choose_strips(Problem& problem, ReductionPlan& plan) {
    constexpr int64_t fewest_points = 65536;
    const auto searches = [](const auto& each) { return each.combine >= GANTRY_COMBINE_ARGMIN; };
    if (problem.inner >= fewest_points && find_all(problem.kernel, searches).empty()) {
        plan.inner_axes.rows = strip_rows(problem.kernel, plan.inner_axes, plan.inner.width,
                                          problem.most_points / plan.inner.width);
        problem.inner = PointCount(problem.kernel, plan.inner_axes).typical();
        problem.most_points /= plan.inner_axes.rows;
    }
}

// On a CPU a team's lanes would only take turns, and PoCL 5 miscompiles some of their loops.
int64_t team_size(const Target& target, int64_t wanted) { return target.cpu ? 1 : wanted; }

ReductionPlan plan_rows(Problem problem) {
    const bool revisits = problem.kernel.sweeps > 1;
    ReductionPlan plan{.inner_axes = inner_axes(problem.kernel)};
    plan.inner.width = std::min(packed_width(problem.kernel, inner_axes(problem.kernel)),
                                std::min(problem.most_points, power_of_two_down(problem.inner)));
    choose_strips(problem, plan);
    const int64_t packs = divide_up(problem.inner, plan.inner.width);
    const int64_t each = std::clamp<int64_t>(problem.most_points / plan.inner.width, 1,
                                             plan.inner.width >= 4 ? 4 : 8);
    // A team reads at least a whole cache line, and is larger if there are few rows.
    const int64_t lanes =
        std::max({power_of_two_up(divide_up(packs, each)), std::min<int64_t>(packs / 2, 4),
                  std::min(problem.full / problem.grid, packs),
                  problem.inner_fixed ? int64_t{1} : warp_size});
    // A row that is too long for registers stays in the cache if few rows are under way at once.
    const int64_t widest = revisits ? 1024 : (problem.grid < problem.target.units ? 512 : 256);
    plan.inner.threads =
        team_size(problem.target, block_threads(problem.target, std::min(lanes, widest)));
    plan.grid.threads = std::clamp<int64_t>(block_threads(problem.target, 128) / plan.inner.threads,
                                            1, power_of_two_up(problem.grid));
    choose_passes(problem, plan, revisits ? resident_points : each * plan.inner.width,
                  std::max<int64_t>((plan.inner.width == 1 ? 8 : 4) / plan.inner_axes.rows, 1));
    return plan;
}

// Gives each grid point a team only if there are too few of them to fill the device.
void choose_teams(const Problem& problem, ReductionPlan& plan) {
    const int64_t teams = divide_up(problem.grid, plan.grid.packs * plan.grid.width);
    const int64_t block = block_threads(problem.target, 512);
    const int64_t abreast = std::min(teams <= 2 * warp_size ? teams : warp_size, block);
    const int64_t wanted = std::min(
        divide_up(2 * problem.full, teams),
        problem.inner_fixed ? problem.inner / (4 * plan.inner.width) : problem.inner + warp_size);
    plan.lanes_adjacent = false;
    plan.inner.threads =
        team_size(problem.target, power_of_two_down(std::min(wanted, block / abreast)));
    plan.grid.threads =
        std::max(abreast, std::min(block_threads(problem.target, 128) / plan.inner.threads, teams));
}

ReductionPlan plan_columns(const Problem& problem) {
    const Axes axes = grid_axes(problem.kernel);
    ReductionPlan plan{.inner_axes = inner_axes(problem.kernel)};
    plan.grid.width =
        problem.whole > 1
            ? 1
            : dividing_width(
                  problem.kernel, axes,
                  std::min<int64_t>({packed_width(problem.kernel, axes), problem.most_points, 4}));
    choose_teams(problem, plan);
    choose_passes(problem, plan, resident_points, plan.grid.width == 1 ? 8 : 4);
    return plan;
}

// Each inner operand is loaded once for a whole warp, and serves several grid points a thread.
ReductionPlan plan_all_pairs(const Problem& problem) {
    ReductionPlan plan{.inner_axes = inner_axes(problem.kernel)};
    const int64_t wanted = problem.grid >= 4 * problem.full ? 4 : (problem.grid >= 1024 ? 2 : 1);
    plan.grid.packs = std::min(wanted, problem.most_points);
    const Axes axes = inner_axes(problem.kernel);
    const int64_t width = std::min<int64_t>(
        {problem.most_points / plan.grid.packs, power_of_two_down(problem.inner), 4});
    plan.inner.width = axes.count() == 1 ? width : dividing_width(problem.kernel, axes, width);
    choose_teams(problem, plan);
    choose_passes(problem, plan, resident_points, 1);
    plan.least_passes = 16;
    return plan;
}

}  // namespace

int64_t ReductionPlan::splits(int64_t grid_points, int64_t inner_points) const {
    // One block adds up the results of all splits, a few for each lane.
    constexpr int64_t results_per_lane = 32;
    const int64_t worthwhile = divide_up(inner_points, inner.points() * least_passes);
    const int64_t count =
        std::min({most_blocks / tiles(grid_points), worthwhile, results_per_lane * inner.threads});
    return resident || worthwhile <= 2 ? 1 : std::max<int64_t>(count, 1);
}

ReductionPlan plan_reduction(const gantry_kernel& kernel, const Target& target) {
    const Problem problem{kernel, target};
    const Layout layout = layout_of(problem);
    ReductionPlan plan = layout == Layout::rows      ? plan_rows(problem)
                         : layout == Layout::columns ? plan_columns(problem)
                                                     : plan_all_pairs(problem);
    plan.grid.width *= problem.whole;
    // Few tiles can be split to fill the device exactly once. Many need smaller blocks of work,
    // so that the last ones do not run alone.
    const int64_t at_once =
        target.units * std::clamp<int64_t>(threads_per_unit / plan.threads(), 1, 8);
    const int64_t waves = plan.tiles(problem.grid * problem.whole) * 8 <= at_once ? 1 : 4;
    plan.most_blocks = std::min<int64_t>(waves * at_once, counter_bytes / sizeof(std::uint32_t));
    return plan;
}

}  // namespace gantry::generator
