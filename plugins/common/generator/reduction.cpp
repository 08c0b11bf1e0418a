// Kernels with inner axes. A tile that one block takes whole needs one function. A tile that is
// split needs one for each sweep, whose blocks leave their results in the workspace. These are
// gathered in a fixed order, by whichever block is last or else by another launch.
#include <algorithm>

#include "generator/accumulator.hpp"
#include "generator/evaluate.hpp"
#include "generator/operations.hpp"
#include "generator/reduction_plan.hpp"
#include "generator/schedules.hpp"

namespace gantry::generator {
namespace {

// Passes whose float sums are simply added one after another.
constexpr int64_t passes_per_run = 32;

Ids at_stage(const gantry_kernel& kernel, gantry_op op, std::uint32_t stage) {
    return find_all(kernel, [&](const auto& each) { return each.op == op && each.stage == stage; });
}

// For each REDUCE and each grid point of a thread, the workspace holds two parts and the result.
// Each of these is an array with a word for each team of each block.
constexpr int64_t arrays_per_result = 3;

std::uint64_t workspace_bytes(const gantry_kernel& kernel, const ReductionPlan& plan,
                              int64_t blocks) {
    const size_t results = std::max<size_t>(find_all(kernel, GANTRY_OP_REDUCE).size(), 1);
    return results * arrays_per_result * plan.grid.points() * blocks * sizeof(std::uint64_t);
}

// The work of one block.
class Block {
public:
    // `splits` blocks share each tile. The workspace has room for `capacity` blocks, or is unused.
    Block(Function& function, const ReductionPlan& plan, std::string splits, int64_t capacity)
        : function_(function),
          kernel_(function.kernel),
          plan_(plan),
          splits_(std::move(splits)),
          capacity_(capacity) {
        const int64_t teams = plan.grid.threads;
        const int64_t lanes = plan.inner.threads;
        team_ = {
            lanes, plan.lanes_adjacent ? 1 : teams,
            function.let_index(plan.lanes_adjacent ? "THREAD % $0" : "THREAD / $1", lanes, teams)};
        team_index_ =
            function.let_index(plan.lanes_adjacent ? "THREAD / $0" : "THREAD % $1", lanes, teams);
        take_tile();
    }

    // Goes through this block's inner points, and leaves each thread with its team's results.
    void sweep(std::uint32_t sweep) {
        start(sweep);
        Ids roots = stores_;
        for (const Id reduce : reduces_) {
            roots.push_back(kernel_.instructions[reduce].a);
        }
        hoist(function_, roots, grid_points_, [&](const gantry_instruction& each) {
            return (each.varies & plan_.inner_axes.mask()) == 0;
        });
        if (plan_.resident) {
            const int64_t points = PointCount(kernel_, plan_.inner_axes).typical();
            pass(roots, plan_.inner, function_.let_index("$0 * $1", team_.lane, plan_.inner.width),
                 function_.index(points), points / (team_.lanes * plan_.inner.width));
        } else {
            loop(roots);
        }
        combine_team(function_, team_, accumulators_);
    }

    void start(std::uint32_t sweep) {
        reduces_ = at_stage(kernel_, GANTRY_OP_REDUCE, sweep + 1);
        stores_ = at_stage(kernel_, GANTRY_OP_STORE, sweep);
        accumulators_.clear();
        each_result(reduces_, [&](Id id, size_t) { accumulators_.emplace_back(function_, id); });
    }

    void bind_results() {
        auto accumulator = accumulators_.begin();
        each_result(reduces_, [&](Id id, size_t point) {
            assign(function_, id, grid_points_[point], accumulator++->result());
        });
    }

    // Leaves this block's results in the workspace.
    void publish() {
        function_.open("if ($0 == 0)", team_.lane);
        auto accumulator = accumulators_.begin();
        each_result(reduces_, [&](Id id, size_t point) {
            int64_t array = 0;
            for (const Accumulator::Part& part : accumulator++->parts()) {
                function_.line("$0 = $1;", word(id, point, array++, "BLOCK"),
                               to_word(part.type, part.name));
            }
        });
        if (has_ptx(function_.target)) {
            function_.line("FENCE;");
        }
        function_.close();
    }

    // Ends every block but the last of its tile to come here.
    void keep_last_block() {
        const std::string last = function_.shared_array(GANTRY_UINT32, function_.shared_bytes(), 1);
        function_.line("BARRIER;");
        function_.open("if (THREAD == 0)");
        function_.line("*$0 = atomic_sum_u32(counters + $1, 1u) == $2 - 1;", last, tile_, splits_);
        function_.line("if (*$0) { counters[$1] = 0; FENCE; }", last, tile_);
        function_.close();
        function_.line("BARRIER;");
        function_.line("if (!*$0) return;", last);
    }

    // Combines what all blocks of the tile have published.
    void gather() {
        for (Accumulator& accumulator : accumulators_) {
            accumulator.reset();
        }
        function_.line("#pragma unroll 4");
        function_.open("for (u32 split = $0; split < $1; split += $2)", team_.lane, splits_,
                       team_.lanes);
        auto accumulator = accumulators_.begin();
        each_result(reduces_, [&](Id id, size_t point) {
            std::vector<std::string> others;
            for (const Accumulator::Part& part : accumulator->parts()) {
                others.push_back(read(part.type, word(id, point, std::ssize(others),
                                                      fill("(split * $0 + $1)", tiles_, tile_))));
            }
            accumulator++->merge(others);
        });
        function_.close();
        combine_team(function_, team_, accumulators_);
        bind_results();
    }

    // Results pass from one sweep's launch to the next through the workspace.
    void save_results() {
        function_.open("if ($0 == 0)", team_.lane);
        each_result(reduces_, [&](Id id, size_t point) {
            function_.line("$0 = $1;", word(id, point, arrays_per_result - 1, tile_),
                           to_word(kernel_.instructions[id].type,
                                   value_at(function_, id, grid_points_[point])));
        });
        function_.close();
    }

    void restore_results(std::uint32_t sweeps_done) {
        for (std::uint32_t stage = 1; stage <= sweeps_done; ++stage) {
            each_result(at_stage(kernel_, GANTRY_OP_REDUCE, stage), [&](Id id, size_t point) {
                const gantry_type type = kernel_.instructions[id].type;
                assign(function_, id, grid_points_[point],
                       function_.snapshot(
                           type, read(type, word(id, point, arrays_per_result - 1, tile_))));
            });
        }
    }

    void finish() {
        const Ids stores = at_stage(kernel_, GANTRY_OP_STORE, kernel_.sweeps);
        // Another lane may not have loaded the element that is about to be replaced.
        if (team_.lanes > 1 && std::ranges::any_of(stores, [&](Id id) {
                return kernel_.buffers[kernel_.views[kernel_.instructions[id].target].buffer]
                    .loaded;
            })) {
            function_.line("BARRIER;");
        }
        for (const Pack& pack : grid_) {
            function_.open_if(both(pack.live, fill("$0 == 0", team_.lane)));
            run_stores(function_, stores, pack.points);
            function_.close();
        }
    }

private:
    [[nodiscard]] bool is_split() const { return capacity_ != 0; }

    void take_tile() {
        const Axes axes = grid_axes(kernel_);
        const std::string end = function_.point_count(axes);
        const int64_t size = plan_.grid.points();
        tiles_ = function_.let_index("($0 + $1) / $2", end, size - 1, size);
        tile_ = function_.let_index(is_split() ? "BLOCK % $0" : "BLOCK", tiles_);
        const PointCount count(kernel_, axes);
        const bool whole = count.fixed() && count.typical() % size == 0;
        const std::string first =
            function_.let_index("$0 * $1 + $2 * $3", tile_, size, team_index_, plan_.grid.width);
        grid_ = take_packs(function_, axes, plan_.grid, first, end, whole ? plan_.grid.packs : 0);
        grid_points_ = all_points(grid_);
    }

    template <typename Visitor>
    void each_result(const Ids& reduces, const Visitor& visit) {
        for (const Id id : reduces) {
            for (size_t point = 0; point < grid_points_.size(); ++point) {
                visit(id, point);
            }
        }
    }

    [[nodiscard]] std::string word(Id reduce, size_t point, int64_t array,
                                   const std::string& block) const {
        const Ids reduces = find_all(kernel_, GANTRY_OP_REDUCE);
        const size_t result =
            ((std::ranges::find(reduces, reduce) - reduces.begin()) * grid_points_.size()) + point;
        const int64_t teams = plan_.grid.threads;
        return fill("workspace[$0 + $1 * $2 + $3]",
                    ((result * arrays_per_result) + array) * capacity_ * teams, block, teams,
                    team_index_);
    }

    static std::string read(gantry_type type, const std::string& word) {
        return from_word(type, fill("($0)$1", type_name(word_type(type)), word));
    }

    // Each of the inner points at each of the grid points.
    [[nodiscard]] Points cross(const Points& outer, const Points& inner) const {
        Points points;
        for (Point point : outer) {
            for (const Point& other : inner) {
                std::copy(other.begin() + kernel_.grid_rank, other.end(),
                          point.begin() + kernel_.grid_rank);
                points.push_back(point);
            }
        }
        return points;
    }

    void pass(const Ids& roots, const Share& share, const std::string& first,
              const std::string& end, int64_t whole) {
        const std::vector<Pack> packs =
            take_packs(function_, plan_.inner_axes, share, first, end, whole);
        evaluate(function_, roots, cross(grid_points_, all_points(packs)));
        auto accumulator = accumulators_.begin();
        each_result(reduces_, [&](Id id, size_t point) {
            std::vector<Sample> samples;
            for (const Pack& pack : packs) {
                int64_t lane = 0;
                for (const Point& at : cross({grid_points_[point]}, pack.points)) {
                    samples.push_back({value_at(function_, kernel_.instructions[id].a, at),
                                       fill("$0 + $1", pack.first, lane++), pack.live});
                }
            }
            accumulator++->add(samples);
        });
        if (stores_.empty()) {
            return;
        }
        for (const Pack& outer : grid_) {
            for (const Pack& pack : packs) {
                function_.open_if(both(outer.live, pack.live));
                run_stores(function_, stores_, cross(outer.points, pack.points));
                function_.close();
            }
        }
    }

    [[nodiscard]] bool needs_runs() const {
        const PointCount grid(kernel_, grid_axes(kernel_));
        const PointCount inner(kernel_, plan_.inner_axes);
        const int64_t splits = grid.fixed() ? plan_.splits(grid.typical(), inner.typical()) : 1;
        return std::ranges::any_of(accumulators_, &Accumulator::is_float_sum) &&
               (!inner.fixed() || inner.typical() > passes_per_run * splits * plan_.inner.points());
    }

    void loop(const Ids& roots) {
        const Share& share = plan_.inner;
        const PointCount count(kernel_, plan_.inner_axes);
        const auto divides = [&](int64_t size) {
            return count.fixed() && count.typical() % size == 0;
        };
        const std::string points = function_.point_count(plan_.inner_axes);
        const std::string end = function_.let_index("$0 / $1 * $1", points, share.width);
        const std::string split = is_split() ? function_.let_index("BLOCK / $0", tiles_) : "0";
        const std::string next = function_.variable(
            function_.index_type(),
            fill("$0 * $1 + $2 * $3", split, share.points(), team_.lane, share.width));
        const std::string step = function_.let_index("$0 * $1", splits_, share.points());

        const bool runs = needs_runs();
        if (runs) {
            std::ranges::for_each(accumulators_, &Accumulator::begin_runs);
            function_.open("while ($0 < $1)", next, end);
        }
        const std::string stop =
            runs ? function_.snapshot(function_.index_type(), fill("$0 + min($1 - $0, $2 * $3)",
                                                                   next, end, step, passes_per_run))
                 : end;
        function_.line("#pragma unroll 1");
        function_.open("for (; $0 < $1; $0 += $2)", next, stop, step);
        pass(roots, share, next, end, divides(share.points()) ? share.packs : 1);
        function_.close();
        if (runs) {
            std::ranges::for_each(accumulators_, &Accumulator::end_run);
            function_.close();
            std::ranges::for_each(accumulators_, &Accumulator::end_runs);
        }

        if (share.width > 1 && !divides(share.width)) {
            function_.open("if ($0 == 0)", split);
            function_.open("for ($0 = $1 + $2; $0 < $3; $0 += $4)", next, end, team_.lane, points,
                           team_.lanes);
            pass(roots, {}, next, points, 1);
            function_.close();
            function_.close();
        }
    }

    Function& function_;
    const gantry_kernel& kernel_;
    const ReductionPlan& plan_;
    std::string splits_;
    int64_t capacity_;
    Team team_;
    std::string team_index_;
    std::string tiles_;
    std::string tile_;
    std::vector<Pack> grid_;
    Points grid_points_;
    // Of the current sweep.
    Ids reduces_;
    Ids stores_;
    std::vector<Accumulator> accumulators_;
};

void write_whole(Function& function, const ReductionPlan& plan) {
    Block block(function, plan, "1", 0);
    for (std::uint32_t sweep = 0; sweep < function.kernel.sweeps; ++sweep) {
        block.sweep(sweep);
        block.bind_results();
    }
    block.finish();
}

// Returns whether each new function runs on all splits, or once for each tile.
std::vector<bool> write_split(std::vector<Function>& functions, const gantry_kernel& kernel,
                              const Target& target, const ReductionPlan& plan, int64_t capacity) {
    std::vector<bool> on_splits;
    for (std::uint32_t sweep = 0; sweep < kernel.sweeps; ++sweep) {
        std::optional<Block> block;
        const auto begin_function = [&](bool split) {
            Function& function = functions.emplace_back(kernel, target, plan.threads());
            block.emplace(function, plan, function.let_index("s$0", kernel.scalar_count), capacity);
            block->restore_results(sweep);
            on_splits.push_back(split);
        };
        const bool last = sweep + 1 == kernel.sweeps;
        begin_function(true);
        block->sweep(sweep);
        if (last && at_stage(kernel, GANTRY_OP_STORE, kernel.sweeps).empty()) {
            break;
        }
        block->publish();
        // Plain OpenCL promises nothing about the order of writes between blocks.
        if (has_ptx(target)) {
            block->keep_last_block();
        } else {
            begin_function(false);
            block->start(sweep);
        }
        block->gather();
        if (last) {
            block->finish();
        } else {
            block->save_results();
        }
    }
    return on_splits;
}

}  // namespace

Program reduction(const gantry_kernel& kernel, const Target& target) {
    const ReductionPlan plan = plan_reduction(kernel, target);
    const PointCount grid(kernel, grid_axes(kernel));
    const PointCount inner(kernel, plan.inner_axes);
    const bool fixed = grid.fixed() && inner.fixed();
    const int64_t typical_splits = plan.splits(grid.typical(), inner.typical());

    Program program;
    std::vector<Function> functions;
    if (typical_splits == 1 || !fixed) {
        write_whole(functions.emplace_back(kernel, target, plan.threads()), plan);
    }
    const size_t first_split = functions.size();
    std::vector<bool> on_splits;
    if (typical_splits > 1 || !inner.fixed()) {
        const int64_t capacity =
            fixed ? plan.tiles(grid.typical()) * typical_splits : plan.most_blocks;
        on_splits = write_split(functions, kernel, target, plan, capacity);
        program.workspace_bytes = workspace_bytes(kernel, plan, capacity);
        program.uses_counters = has_ptx(target);
    }
    program.launches = [=, count = kernel.scalar_count](const gantry_scalar* scalars) {
        const int64_t tiles = plan.tiles(grid.at_launch(scalars));
        const int64_t splits = plan.splits(grid.at_launch(scalars), inner.at_launch(scalars));
        std::vector<gantry_scalar> arguments(scalars, scalars + count);
        arguments.push_back({.i = splits});
        if (splits == 1 || on_splits.empty()) {
            return std::vector<Launch>{{0, tiles, arguments}};
        }
        std::vector<Launch> launches;
        launches.reserve(on_splits.size());
        for (const bool split : on_splits) {
            launches.push_back(
                {first_split + launches.size(), tiles * (split ? splits : 1), arguments});
        }
        return launches;
    };
    return assemble(std::move(program), functions, 1);
}

}  // namespace gantry::generator
