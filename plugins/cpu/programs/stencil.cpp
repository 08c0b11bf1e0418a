#include "programs/stencil.hpp"

#include <algorithm>
#include <cstring>

#include "core/kernel_writer.hpp"
#include "stencil/blocking.hpp"

namespace gantry::cpu {
namespace {

// A field's rows in memory: all of them, or a ring. Positions wrap round either way.
struct Rows {
    std::byte* start = nullptr;
    OuterPoint origin{};
    OuterPoint extents{};
    std::int64_t pitch = 0;  // From one row to the next, in elements.
    std::int64_t element_bytes = 0;

    // Shortens `run` so that it does not wrap.
    std::byte* find(const OuterPoint& position, OuterPoint& run) const {
        std::int64_t row = 0;
        for (int axis = 0; axis < most_outer_axes; ++axis) {
            std::int64_t place = position[axis] - origin[axis];
            if (place < 0 || place >= extents[axis]) {
                place = wrapped(place, extents[axis]);
            }
            run[axis] = std::min(run[axis], extents[axis] - place);
            row = (row * extents[axis]) + place;
        }
        return start + (row * pitch * element_bytes);
    }
};

class StencilProgram final : public Program {
public:
    StencilProgram(const Compilation& compilation, Kernel stencil)
        : kernel(std::move(stencil)),
          step(split_into_passes(kernel)),
          extents(outer_extents(kernel)),
          row_points(count_points(kernel.extents_at(nullptr), outer_rank(kernel), kernel.rank())) {
        for (const Pass& pass : step.passes) {
            for (const Region& region : pass.regions) {
                const std::int64_t points =
                    count_points(region.kernel.extents_at(nullptr), 0, kernel.rank());
                nanoseconds_per_step_ += choose_schedule(region.kernel).nanoseconds_per_point *
                                         static_cast<double>(points);
            }
        }
        blocking = choose_blocking(kernel, step, compilation.threads, nanoseconds_per_step_);
        buffer_count = kernel.buffers.size();
        repeats = blocking.steps;
        compile_regions(compilation);
    }

    void run(const Launch& launch) override;

    const Kernel kernel;
    const Step step;
    const OuterPoint extents;
    const std::int64_t row_points;
    Blocking blocking;
    std::vector<std::vector<Routine>> routines;  // For each region of each pass.

private:
    [[nodiscard]] Schedule schedule_of(Kernel region) const {
        const std::int64_t rows = region.extents[0].value.i;
        region.extents[0] = fixed(std::min(rows, blocking.rows_per_turn));
        Schedule schedule = choose_schedule(
            region,
            static_cast<double>(kernel.repeats.value.i * divide_up(rows, blocking.rows_per_turn)));
        schedule.has_tail_loop = true;
        schedule.overlaps = schedule.vector_axis == outer_rank(kernel) &&
                            region.extents.back().value.i >= schedule.tail_lanes;
        return schedule;
    }

    // Regions often have the same code, such as all those that only copy an edge.
    void compile_regions(const Compilation& compilation) {
        struct Compiled {
            const Kernel* kernel;
            Schedule schedule;
            Routine routine;
        };
        for (const Pass& pass : step.passes) {
            std::vector<Compiled> compiled;
            routines.emplace_back();
            for (const Region& region : pass.regions) {
                const Schedule schedule = schedule_of(region.kernel);
                auto found = std::ranges::find_if(compiled, [&](const Compiled& each) {
                    return each.schedule.vector_axis == schedule.vector_axis &&
                           each.schedule.lanes == schedule.lanes &&
                           each.schedule.overlaps == schedule.overlaps &&
                           have_same_code(*each.kernel, region.kernel);
                });
                if (found == compiled.end()) {
                    found = compiled.insert(
                        found, {&region.kernel, schedule,
                                compilation.compiler.compile(region.kernel, schedule, {},
                                                             compilation.listing)});
                }
                routines.back().push_back(found->routine);
            }
        }
    }

    double nanoseconds_per_step_ = 0;
};

// One task's wavefront; see stencil/blocking.hpp.
class Wavefront {
public:
    Wavefront(const StencilProgram& program, const Launch& launch,
              const std::vector<OuterBox>& levels, int worker)
        : program_(program),
          step_(program.step),
          launch_(launch),
          levels_(levels),
          buffers_(launch.buffers, launch.buffers + program.buffer_count),
          scalars_(launch.scalars, launch.scalars + program.kernel.scalar_count) {
        lay_out_rings(worker);
    }

    void run() {
        const Blocking& blocking = program_.blocking;
        for (std::int64_t front = levels_[0][0].begin;; front += blocking.rows_per_turn) {
            Range rows;
            for (std::int64_t level = 0; level < std::ssize(levels_); ++level) {
                const std::int64_t begin = front - (level * blocking.lag);
                const Range& all = levels_[level][0];
                rows = {std::max(begin, all.begin),
                        std::min(begin + blocking.rows_per_turn, all.end)};
                if (rows.size() > 0) {
                    run_level(level, {rows, levels_[level][1]});
                }
            }
            if (rows.size() > 0) {
                copy_followers({rows, levels_.back()[1]});
                if (rows.end == levels_.back()[0].end) {
                    return;
                }
            }
        }
    }

private:
    [[nodiscard]] std::int64_t element_bytes(int field) const {
        return gantry_type_bytes(step_.fields[field].type);
    }

    // Long rows are padded, so that each is aligned as the one before it is.
    [[nodiscard]] std::int64_t ring_pitch(int field) const {
        const std::int64_t per_line = cache_line_bytes / element_bytes(field);
        return program_.row_points < 2 * per_line ? program_.row_points
                                                  : round_up(program_.row_points, per_line);
    }

    void lay_out_rings(int worker) {
        const OuterPoint& extents = program_.blocking.ring_extents;
        // The odd number of lines keeps rings from falling into the same cache sets.
        const auto ring_bytes = [&](int field) {
            return round_up(extents[0] * extents[1] * ring_pitch(field) * element_bytes(field),
                            2 * cache_line_bytes) +
                   (9 * cache_line_bytes);
        };
        const int fields = levels_.size() > 1 ? static_cast<int>(step_.fields.size()) : 0;
        std::int64_t bytes = 0;
        for (int field = 0; field < fields; ++field) {
            bytes += ring_count(step_, field) * ring_bytes(field);
        }
        std::byte* next = launch_.pool.scratch(worker, bytes);
        rings_.resize(fields);
        for (int field = 0; field < fields; ++field) {
            for (int ring = 0; ring < ring_count(step_, field); ++ring, next += ring_bytes(field)) {
                rings_[field].push_back({next,
                                         {levels_[0][0].begin, levels_[0][1].begin},
                                         extents,
                                         ring_pitch(field),
                                         element_bytes(field)});
            }
        }
    }

    [[nodiscard]] Rows whole(int field, const gantry_view& view) const {
        const std::int64_t offset = plugin::value_at_launch(view.offset, launch_.scalars).i;
        return {launch_.buffers[view.buffer] + (offset * element_bytes(field)),
                {},
                program_.extents,
                program_.row_points,
                element_bytes(field)};
    }

    // Where a field lies when so many steps are done.
    [[nodiscard]] Rows rows_of(int field, std::int64_t steps) const {
        const Field& about = step_.fields[field];
        if (about.source == nullptr) {
            return rings_[field][0];
        }
        if (steps == 0) {
            return whole(field, *about.source);
        }
        if (about.follows != GANTRY_NONE) {
            return rows_of(about.follows, steps - 1);
        }
        return steps == program_.blocking.steps ? whole(field, *about.target)
                                                : rings_[field][steps % std::ssize(rings_[field])];
    }

    // Calls body(position, run) on pieces of the box. The body shortens `run` to what it has done.
    template <typename Body>
    static void in_pieces(const OuterBox& box, const Body& body) {
        OuterPoint run{};
        for (OuterPoint position{box[0].begin}; position[0] < box[0].end; position[0] += run[0]) {
            run[0] = box[0].end - position[0];
            for (position[1] = box[1].begin; position[1] < box[1].end; position[1] += run[1]) {
                run[1] = box[1].end - position[1];
                body(position, run);
            }
        }
    }

    void run_level(std::int64_t level, const OuterBox& box) {
        const std::int64_t steps = level / std::ssize(step_.passes);
        const std::int64_t number = level % std::ssize(step_.passes);
        const Pass& pass = step_.passes[number];
        scalars_.resize(program_.kernel.scalar_count + 1 + (most_outer_axes * pass.taps.size()));
        scalars_[program_.kernel.scalar_count].i = steps;
        buffers_.resize(program_.buffer_count + pass.taps.size());
        frame_.buffers = buffers_.data();
        frame_.scalars = scalars_.data();
        const OuterPoint& extents = program_.extents;
        in_pieces(box, [&](const OuterPoint& position, OuterPoint& run) {
            const OuterPoint first{wrapped(position[0], extents[0]),
                                   extents[1] == 1 ? 0 : wrapped(position[1], extents[1])};
            run = {std::min(run[0], extents[0] - first[0]),
                   std::min(run[1], extents[1] - first[1])};
            std::byte** pointer = buffers_.data() + program_.buffer_count;
            gantry_scalar* stride = scalars_.data() + program_.kernel.scalar_count + 1;
            for (const Tap& tap : pass.taps) {
                const Rows rows = rows_of(tap.field, steps + (tap.is_written ? 1 : 0));
                (stride++)->i = rows.extents[1] * rows.pitch;
                (stride++)->i = rows.pitch;
                // A routine adds the position again.
                *pointer++ =
                    rows.find({position[0] + tap.offset[0], position[1] + tap.offset[1]}, run) -
                    (((first[0] * rows.extents[1]) + first[1]) * rows.pitch * rows.element_bytes);
            }
            run_regions(pass, program_.routines[number], first, run);
        });
    }

    void run_regions(const Pass& pass, const std::vector<Routine>& routines,
                     const OuterPoint& first, const OuterPoint& run) {
        const int outer = outer_rank(program_.kernel);
        for (std::size_t which = 0; which < routines.size(); ++which) {
            const Box& region = pass.regions[which].box;
            bool meets = true;
            for (int axis = 0; axis < outer; ++axis) {
                frame_.box.begin[axis] = std::max(region.begin[axis], first[axis]);
                frame_.box.end[axis] = std::min(region.end[axis], first[axis] + run[axis]);
                meets = meets && frame_.box.begin[axis] < frame_.box.end[axis];
            }
            if (meets) {
                frame_.box.begin[outer] = region.begin[outer];
                frame_.box.end[outer] = region.end[outer];
                routines[which](frame_);
            }
        }
    }

    void copy_followers(const OuterBox& box) const {
        for (int field = 0; field < std::ssize(step_.fields); ++field) {
            if (step_.fields[field].follows == GANTRY_NONE) {
                continue;
            }
            const Rows from = rows_of(field, program_.blocking.steps);
            const Rows to = whole(field, *step_.fields[field].target);
            in_pieces(box, [&](const OuterPoint& position, OuterPoint& run) {
                // Only rows that follow one another on both sides are copied together.
                if (from.pitch != to.pitch) {
                    run = {1, 1};
                } else if (run[1] != to.extents[1] || run[1] != from.extents[1]) {
                    run[0] = 1;
                }
                const std::byte* const source = from.find(position, run);
                std::byte* const target = to.find(position, run);
                std::memcpy(target, source, run[0] * run[1] * to.pitch * to.element_bytes);
            });
        }
    }

    const StencilProgram& program_;
    const Step& step_;
    const Launch& launch_;
    const std::vector<OuterBox>& levels_;
    std::vector<std::byte*> buffers_;
    std::vector<gantry_scalar> scalars_;
    std::vector<std::vector<Rows>> rings_;  // By field.
    Frame frame_;
};

void StencilProgram::run(const Launch& launch) {
    launch.pool.run(std::ssize(blocking.tasks),
                    nanoseconds_per_step_ * static_cast<double>(blocking.steps),
                    [&](std::int64_t task, int worker) {
                        Wavefront(*this, launch, blocking.tasks[task], worker).run();
                    });
}

}  // namespace

ProgramPtr compile_stencil(const Compilation& compilation, const Kernel& kernel) {
    return std::make_unique<StencilProgram>(compilation, kernel);
}

}  // namespace gantry::cpu
