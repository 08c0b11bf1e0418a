#include "interpreter/interpreter.hpp"

#include <algorithm>
#include <map>

#include "gantry/evaluate.h"
#include "interpreter/operations.hpp"
#include "interpreter/tile.hpp"

namespace gantry::cpu {
namespace {

constexpr std::int64_t tiles_per_task = 16;
// A reduction is cut into pieces of this many points, whatever the number of threads.
constexpr std::int64_t piece_points = 1 << 14;
// From this many grid points on, threads share the grid rather than each point's pieces.
constexpr std::int64_t wide_grid_points = 64;

class Interpreter : public Program {
protected:
    explicit Interpreter(Kernel kernel) : kernel_(std::move(kernel)), fields_(kernel_.code.size()) {
        buffer_count = kernel_.buffers.size();
    }

    [[nodiscard]] std::int64_t points(const Launch& launch, int first_axis, int last_axis) const {
        return count_points(kernel_.extents_at(launch.scalars), first_axis, last_axis);
    }

    // Calls body(tile, run) on runs of at most `width` grid points, each `depth` points' work.
    template <typename Body>
    void each_run(const Launch& launch, std::int64_t width, std::int64_t depth, const Body& body) {
        const std::int64_t total = points(launch, 0, kernel_.grid_rank);
        const std::int64_t share = width * (depth > Tile::capacity ? 1 : tiles_per_task);
        const double nanoseconds = static_cast<double>(total) * depth * kernel_.size();
        launch.pool.run(divide_up(total, share), nanoseconds, [&](std::int64_t task, int worker) {
            Tile tile(kernel_, launch, worker, fields_);
            const std::int64_t end = std::min(total, (task + 1) * share);
            for (std::int64_t first = task * share; first < end; first += width) {
                body(tile, Run{first, static_cast<int>(std::min(width, end - first))});
            }
        });
    }

    Kernel kernel_;
    Tile::Fields fields_;
};

class PlainInterpreter final : public Interpreter {
public:
    explicit PlainInterpreter(Kernel kernel)
        : Interpreter(std::move(kernel)), reduces_(kernel_.find(GANTRY_OP_REDUCE)) {
        for (int sweep = 0; sweep <= kernel_.sweeps; ++sweep) {
            const std::vector<int> results = kernel_.results_of(sweep);
            Marks& needed = needed_.emplace_back(kernel_.needed_by(results));
            for (const int at : results) {
                needed[at] = true;
            }
        }
    }

    void run(const Launch& launch) override {
        const std::int64_t inner = points(launch, kernel_.grid_rank, kernel_.rank());
        const std::int64_t grid = points(launch, 0, kernel_.grid_rank);
        if (inner > piece_points && grid < wide_grid_points) {
            for (std::int64_t point = 0; point < grid; ++point) {
                run_in_pieces(launch, {point, 1}, inner);
            }
            return;
        }
        const std::int64_t width = std::max<std::int64_t>(Tile::capacity / inner, 1);
        each_run(launch, width, inner, [&](Tile& tile, Run run) {
            Totals totals = no_totals(run);
            for (int sweep = 0; sweep < kernel_.sweeps; ++sweep) {
                sweep_over(tile, run, sweep, 0, inner, totals);
            }
            evaluate(tile, run, {}, kernel_.sweeps, totals);
        });
    }

private:
    // For each REDUCE in turn, an accumulator for each grid point of a run.
    using Totals = std::vector<Accumulator>;

    [[nodiscard]] Totals no_totals(Run grid) const {
        Totals totals;
        for (const int at : reduces_) {
            const Instruction& reduce = kernel_.code[at];
            totals.insert(totals.end(), grid.count, {reduce.combine, kernel_.code[reduce.a].type});
        }
        return totals;
    }

    void evaluate(Tile& tile, Run grid, Run inner, int sweep, Totals& totals) const {
        tile.move_to(grid, inner);
        const auto each_total = [&](const auto& body) {
            auto total = totals.begin();
            for (const int at : reduces_) {
                for (int point = 0; point < grid.count; ++point) {
                    body(*total++, kernel_.code[at], at, point * inner.count);
                }
            }
        };
        each_total([&](const Accumulator& total, const Instruction& reduce, int at, int lane) {
            if (reduce.stage <= sweep) {
                std::fill_n(tile.values(at) + lane, inner.count, total.result());
            }
        });
        tile.evaluate(needed_[sweep]);
        each_total([&](Accumulator& total, const Instruction& reduce, int, int lane) {
            if (reduce.stage == sweep + 1) {
                total.feed(tile.values(reduce.a) + lane, inner.count, inner.first);
            }
        });
    }

    void sweep_over(Tile& tile, Run grid, int sweep, std::int64_t first, std::int64_t end,
                    Totals& totals) const {
        for (; first < end; first += Tile::capacity) {
            const auto count =
                static_cast<int>(std::min<std::int64_t>(Tile::capacity, end - first));
            evaluate(tile, grid, {first, count}, sweep, totals);
        }
    }

    void run_in_pieces(const Launch& launch, Run point, std::int64_t inner) const {
        Totals totals = no_totals(point);
        const std::int64_t count = divide_up(inner, piece_points);
        const double nanoseconds = static_cast<double>(inner) * kernel_.size();
        for (int sweep = 0; sweep < kernel_.sweeps; ++sweep) {
            std::vector<Totals> pieces(count, totals);
            launch.pool.run(count, nanoseconds, [&](std::int64_t piece, int worker) {
                Tile tile(kernel_, launch, worker, fields_);
                sweep_over(tile, point, sweep, piece * piece_points,
                           std::min(inner, (piece + 1) * piece_points), pieces[piece]);
            });
            for (const Totals& piece : pieces) {
                for (std::size_t which = 0; which < reduces_.size(); ++which) {
                    if (kernel_.code[reduces_[which]].stage == sweep + 1) {
                        totals[which].merge(piece[which]);
                    }
                }
            }
        }
        Tile tile(kernel_, launch, 0, fields_);
        evaluate(tile, point, {}, kernel_.sweeps, totals);
    }

    std::vector<int> reduces_;
    std::vector<Marks> needed_;  // By each sweep, and by the final part.
};

// A stencil does one step a launch, and first writes out each value that is shifted.
class RepeatedInterpreter final : public Interpreter {
public:
    explicit RepeatedInterpreter(Kernel kernel)
        : Interpreter(std::move(kernel)),
          carries_(kernel_.find(GANTRY_OP_CARRY)),
          shifts_(kernel_.find(GANTRY_OP_SHIFT)) {
        const std::int64_t total = count_points(kernel_.extents_at(nullptr), 0, kernel_.rank());
        for (const int at : shifts_) {
            const Instruction& shift = kernel_.code[at];
            if (kernel_.code[shift.a].op != GANTRY_OP_CARRY &&
                field_offsets_.emplace(shift.a, workspace_bytes).second) {
                workspace_bytes += round_up(total * gantry_type_bytes(shift.type), 8);
            }
            repeats = 1;
        }
    }

    void run(const Launch& launch) override {
        for (const int at : shifts_) {
            fields_[at] = field_of(kernel_.code[at].a, launch);
        }
        for (const auto& [at, offset] : field_offsets_) {
            write_field(at, launch);
        }
        const std::int64_t steps =
            shifts_.empty() ? plugin::value_at_launch(kernel_.repeats, launch.scalars).i : 1;
        each_run(launch, Tile::capacity, std::max<std::int64_t>(steps, 1),
                 [&](Tile& tile, Run run) {
                     begin(tile, run);
                     for (std::int64_t step = 0; step < steps; ++step) {
                         tile.set_step(step);
                         evaluate_stage(tile, 1, kernel_.size());
                         advance(tile);
                     }
                     evaluate_stage(tile, 2, kernel_.size());
                 });
    }

private:
    [[nodiscard]] std::byte* field_of(int at, const Launch& launch) const {
        const Instruction& value = kernel_.code[at];
        if (value.op != GANTRY_OP_CARRY) {
            return launch.buffers[buffer_count] + field_offsets_.at(at);
        }
        const gantry_view& start = kernel_.views[kernel_.code[value.a].target];
        const std::int64_t offset = plugin::value_at_launch(start.offset, launch.scalars).i;
        return launch.buffers[start.buffer] + (offset * gantry_type_bytes(value.type));
    }

    void write_field(int at, const Launch& launch) {
        std::byte* const field = field_of(at, launch);
        each_run(launch, Tile::capacity, 1, [&](Tile& tile, Run run) {
            begin(tile, run, at + 1);
            evaluate_stage(tile, 1, at + 1);
            for (int lane = 0; lane < run.count; ++lane) {
                gantry_store(kernel_.code[at].type, field, run.first + lane, tile.values(at)[lane]);
            }
        });
    }

    void begin(Tile& tile, Run run, int end = INT32_MAX) const {
        tile.move_to(run);
        evaluate_stage(tile, 0, std::min(end, kernel_.size()));
        for (const int at : carries_) {
            tile.copy(at, kernel_.code[at].a);
        }
    }

    void evaluate_stage(Tile& tile, int stage, int end) const {
        for (int at = 0; at < end; ++at) {
            if (kernel_.code[at].stage == stage) {
                tile.evaluate(at);
            }
        }
    }

    // By way of the spare rows, since carries may trade values.
    void advance(Tile& tile) const {
        for (const int at : carries_) {
            tile.copy(kernel_.size() + at, kernel_.code[at].b);
        }
        for (const int at : carries_) {
            tile.copy(at, kernel_.size() + at);
        }
    }

    std::vector<int> carries_;
    std::vector<int> shifts_;
    std::map<int, std::uint64_t> field_offsets_;  // In the workspace, by instruction.
};

}  // namespace

ProgramPtr interpret(Kernel kernel) {
    if (kernel.is_repeated()) {
        return std::make_unique<RepeatedInterpreter>(std::move(kernel));
    }
    return std::make_unique<PlainInterpreter>(std::move(kernel));
}

}  // namespace gantry::cpu
