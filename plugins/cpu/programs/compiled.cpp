#include "programs/compiled.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/kernel_writer.hpp"
#include "programs/chunked.hpp"
#include "programs/private_sums.hpp"
#include "programs/stencil.hpp"
#include "schedule/tiling.hpp"

namespace gantry::cpu {
namespace {

// Enough that threads which fall behind can be helped, and that uneven work evens out.
constexpr std::int64_t tasks_per_thread = 32;
constexpr double least_task_nanoseconds = 2e3;
// A reduction keeps its first schedule, since another would round in another order.
constexpr double assumed_reduction_launches = 50;

class PlainProgram final : public Program {
public:
    PlainProgram(const Compilation& compilation, Kernel kernel)
        : compiler_(compilation.compiler),
          kernel_(std::move(kernel)),
          schedule_(choose_schedule(kernel_, kernel_.sweeps > 0 ? assumed_reduction_launches : 1)),
          sums_(kernel_) {
        buffer_count = kernel_.buffers.size();
        prepare_for(kernel_.extents_at(nullptr), compilation.listing);
    }

    void run(const Launch& launch) override {
        Frame frame{.box = {.end = kernel_.extents_at(launch.scalars)},
                    .buffers = launch.buffers,
                    .scalars = launch.scalars};
        const Extents& extents = frame.box.end;
        const std::int64_t steps =
            kernel_.is_repeated() ? plugin::value_at_launch(kernel_.repeats, launch.scalars).i : 1;
        const double nanoseconds = schedule_.nanoseconds_per_point *
                                   static_cast<double>(count_points(extents, 0, kernel_.rank())) *
                                   static_cast<double>(std::max<std::int64_t>(steps, 1));
        unroll_if_busy(nanoseconds);
        if (prepare_for(extents, nullptr)) {
            chunked_->run(launch.pool, frame, nanoseconds, sums_.empty());
        } else if (nanoseconds < ThreadPool::least_shared_nanoseconds) {
            frame.scratch = launch.pool.scratch(0, scratch_bytes(extents));
            whole_(frame);
        } else {
            run_tiles(launch, frame, nanoseconds);
        }
    }

private:
    // A small kernel starts without a main loop, and gets one if it is launched often.
    void unroll_if_busy(double nanoseconds) {
        const bool was_idle = spent_nanoseconds_ <= least_unrolled_nanoseconds;
        spent_nanoseconds_ += nanoseconds;
        if (was_idle && spent_nanoseconds_ > least_unrolled_nanoseconds &&
            !schedule_.has_main_loop && kernel_.sweeps == 0) {
            schedule_ = choose_schedule(kernel_, HUGE_VAL);
            if (schedule_.has_main_loop) {
                whole_ = {};
            }
        }
    }

    // Compiles what these extents need, and says whether they are reduced in chunks.
    bool prepare_for(const Extents& extents, std::string* listing) {
        const bool is_chunked =
            count_points(extents, kernel_.grid_rank, kernel_.rank()) > schedule_.chunk_points;
        if (is_chunked && !chunked_) {
            chunked_.emplace(compiler_, kernel_, schedule_, listing);
        } else if (!is_chunked && !whole_.code) {
            whole_ = compiler_.compile(kernel_, schedule_, {}, listing);
        }
        return is_chunked;
    }

    [[nodiscard]] std::size_t scratch_bytes(const Extents& extents) const {
        return whole_.scratch_bytes_per_inner_point *
               (count_points(extents, kernel_.grid_rank, kernel_.rank()) + scratch_spare_points);
    }

    void run_tiles(const Launch& launch, const Frame& whole, double nanoseconds) {
        const Extents& extents = whole.box.end;
        const std::int64_t points = count_points(extents, 0, kernel_.grid_rank);
        const std::int64_t most_tasks = sums_.empty() ? tasks_per_thread * launch.pool.threads()
                                                      : sums_.prepare(launch, points);
        const auto wanted =
            std::clamp(static_cast<std::int64_t>(nanoseconds / least_task_nanoseconds),
                       std::int64_t{1}, most_tasks);
        const Tiling tiling =
            Tiling::of_grid(kernel_, schedule_, extents, divide_up(points, wanted));
        const std::int64_t tasks = std::min(tiling.count(), wanted);
        launch.pool.run(tasks, nanoseconds, [&](std::int64_t task, int worker) {
            Frame frame = whole;
            frame.scratch = launch.pool.scratch(worker, scratch_bytes(extents));
            frame.buffers = sums_.empty() ? whole.buffers : sums_.begin_task(task);
            const std::int64_t first = tiling.count() * task / tasks;
            tiling.place(first, frame.box);
            for (std::int64_t left = (tiling.count() * (task + 1) / tasks) - first; left > 0;
                 --left) {
                whole_(frame);
                tiling.advance(frame.box);
            }
        });
        sums_.gather(launch, tasks);
    }

    Compiler& compiler_;
    Kernel kernel_;
    Schedule schedule_;
    PrivateSums sums_;
    Routine whole_;
    double spent_nanoseconds_ = 0;
    std::optional<ChunkedReduction> chunked_;
};

}  // namespace

ProgramPtr compile_program(const Compilation& compilation, const Kernel& kernel) {
    if (!kernel.find(GANTRY_OP_SHIFT).empty()) {
        return compile_stencil(compilation, kernel);
    }
    return std::make_unique<PlainProgram>(compilation, with_short_axis_unrolled(lowered(kernel)));
}

}  // namespace gantry::cpu
