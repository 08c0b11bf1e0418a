#include "engine/executor.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>

#include "gantry/evaluate.h"
#include "gantry/ext/capture.h"

namespace gantry {
namespace {

// Some drivers queue launches without limit.
constexpr std::int64_t most_launches_in_flight = 1 << 13;
// Progress is reported after about this much memory traffic, with a launch counted as some.
constexpr std::int64_t bytes_between_reports = 1 << 20;
constexpr std::int64_t bytes_worth_a_launch = 1 << 12;

// A recording pays when launches are many, and so short that issuing them takes as long.
constexpr std::int64_t fewest_launches_to_record = 128;
constexpr std::int64_t launches_in_a_recording = 24;
constexpr std::int64_t most_bytes_per_recorded_launch = 64 << 20;

double now_ms() {
    return std::chrono::duration<double, std::milli>(
               std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

// After how many rounds every buffer is back in its slot.
std::int64_t period_of(const std::vector<int>& rotation) {
    std::int64_t period = 1;
    for (int start = 0; start < std::ssize(rotation); ++start) {
        std::int64_t length = 1;
        for (int slot = rotation[start]; slot != start; slot = rotation[slot]) {
            ++length;
        }
        period = std::min<std::int64_t>(std::lcm(period, length), INT32_MAX);
    }
    return period;
}

}  // namespace

// One run of a loop.
class Executor::Rounds {
public:
    Rounds(Executor& executor, const plan::Repeat& repeat, const Slots& outer)
        : executor_(executor),
          repeat_(repeat),
          body_(*repeat.body),
          slots_(body_.slot_bytes.size()),
          arguments_(1 + repeat.arguments.size()),
          is_outermost_(executor.steps_in_all_ == 0) {
        for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
            if (slot >= repeat.slots.size()) {
                slots_[slot].buffer = executor.device_.allocate(body_.slot_bytes[slot]);
            } else if (repeat.slots[slot] != GANTRY_NONE) {
                slots_[slot] = outer[repeat.slots[slot]];
            }
        }
        rotated_ = slots_;
        if (is_outermost_) {
            executor.steps_in_all_ = repeat.first_step + (repeat.rounds * repeat.steps_per_round);
        }
    }
    Rounds(const Rounds&) = delete;
    Rounds& operator=(const Rounds&) = delete;
    ~Rounds() {
        executor_.is_recording_ = false;
        if (is_outermost_) {
            executor_.steps_done_ = executor_.steps_in_all_ = 0;
        }
    }

    void run(Slots& outer) {
        if (executor_.skips_repetitions_) {
            const std::int64_t weight = executor_.weight_;
            executor_.weight_ *= repeat_.rounds;
            run_round();
            executor_.weight_ = weight;
        } else {
            replay_recording();
            while (done_ < repeat_.rounds) {
                run_round();
            }
        }
        for (std::size_t array = 0; array < repeat_.carried; ++array) {
            if (repeat_.slots[array] != GANTRY_NONE) {
                outer[repeat_.slots[array]] = {slots_[array].buffer};
            }
        }
    }

private:
    void run_round() {
        const std::int64_t step = repeat_.first_step + (done_ * repeat_.steps_per_round);
        arguments_[0].i = step;
        const std::size_t first_table = repeat_.slots.size() - repeat_.arguments.size();
        for (std::size_t table = 0; table < repeat_.arguments.size(); ++table) {
            arguments_[1 + table] = gantry_load(abi_type(repeat_.arguments[table]),
                                                slots_[first_table + table].on_host, step);
        }
        executor_.run(body_, slots_, arguments_);
        for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
            std::swap(rotated_[slot], slots_[body_.rotation[slot]]);
        }
        slots_.swap(rotated_);
        advance(1);
    }

    void advance(std::int64_t rounds) {
        done_ += rounds;
        if (is_outermost_) {
            executor_.steps_done_ = repeat_.first_step + (done_ * repeat_.steps_per_round);
        }
    }

    // The launches of one round, if they are all the same in every round and worth recording.
    [[nodiscard]] std::vector<const plan::Launch*> recordable_launches() const {
        std::vector<const plan::Launch*> launches;
        std::int64_t bytes = 0;
        for (const plan::Step& step : body_.steps) {
            if (std::holds_alternative<std::monostate>(step.action)) {
                continue;
            }
            const auto* launch = std::get_if<plan::Launch>(&step.action);
            if (launch == nullptr || !launch->sources.empty() || !launch->compiled->kernel ||
                launch->compiled->program->info.workspace_bytes != 0) {
                return {};
            }
            launches.push_back(launch);
            bytes += launch->bytes;
        }
        const bool pays = repeat_.rounds * std::ssize(launches) >= fewest_launches_to_record &&
                          bytes <= most_bytes_per_recorded_launch * std::ssize(launches);
        return pays ? launches : std::vector<const plan::Launch*>{};
    }

    void replay_recording() {
        Device& device = executor_.device_;
        const auto* capture = device.extension<gantry_ext_capture>(GANTRY_EXT_CAPTURE);
        const auto launches = capture != nullptr && !executor_.callbacks_.timed_launch
                                  ? recordable_launches()
                                  : std::vector<const plan::Launch*>{};
        if (launches.empty()) {
            return;
        }
        const std::int64_t period = period_of(body_.rotation);
        const std::int64_t rounds =
            period * (1 + ((launches_in_a_recording - 1) / (period * std::ssize(launches))));
        if (repeat_.rounds < 4 * rounds) {
            return;
        }
        // These keep the device busy while the next ones are recorded.
        const std::int64_t first_rounds = rounds + (repeat_.rounds % rounds);
        while (done_ < first_rounds) {
            run_round();
        }
        call_plugin(capture->begin, device.handle());
        executor_.is_recording_ = true;
        while (done_ < first_rounds + rounds) {
            run_round();
        }
        executor_.is_recording_ = false;
        Program recorded;
        call_plugin(capture->end, device.handle(), &recorded.handle);
        const ProgramPtr recording = adopt_program(device, recorded);

        for (done_ = first_rounds; done_ < repeat_.rounds; advance(rounds)) {
            call_plugin(device.plugin().launch, device.handle(), recording->handle, nullptr,
                        nullptr);
            for (const plan::Launch* launch : launches) {
                launch->compiled->summary.launches += rounds;
                executor_.keep_pace(rounds, rounds * launch->bytes);
            }
        }
    }

    Executor& executor_;
    const plan::Repeat& repeat_;
    const plan::Plan& body_;
    Slots slots_, rotated_;
    std::vector<gantry_scalar> arguments_;
    bool is_outermost_;
    std::int64_t done_ = 0;
};

void Executor::run(const plan::Plan& plan, Slots& slots, Arguments arguments) {
    for (const plan::Step& step : plan.steps) {
        for (const int slot : step.acquired) {
            if (!slots[slot].buffer) {
                slots[slot].buffer = device_.allocate(plan.slot_bytes[slot]);
            }
        }
        if (const auto* one = std::get_if<plan::Launch>(&step.action)) {
            launch(*one, slots, arguments);
        } else if (const auto* repeat = std::get_if<plan::Repeat>(&step.action)) {
            Rounds(*this, *repeat, slots).run(slots);
        }
        for (const int slot : step.released) {
            slots[slot] = {};
        }
    }
}

void Executor::launch(const plan::Launch& launch, const Slots& slots, Arguments arguments) {
    const Program& program = *launch.compiled->program;
    buffers_.clear();
    for (const int slot : launch.slots) {
        buffers_.push_back(slots[slot].buffer->handle);
    }
    BufferPtr workspace;
    if (program.info.workspace_bytes != 0) {
        workspace = device_.allocate(static_cast<std::int64_t>(program.info.workspace_bytes));
        buffers_.push_back(workspace->handle);
    }
    scalars_ = launch.scalars;
    for (std::size_t position = 0; position < launch.sources.size(); ++position) {
        const plan::ScalarSource& source = launch.sources[position];
        scalars_[position].u = arguments[source.argument].u + source.addend;
    }
    if (callbacks_.timed_launch) {
        device_.wait();
        const double start = now_ms();
        issue(program);
        device_.wait();
        callbacks_.timed_launch(launch.compiled->number, start, now_ms() - start);
    } else {
        issue(program);
    }
    if (!is_recording_) {
        launch.compiled->summary.launches += weight_;
        keep_pace(1, launch.compiled->kernel && launch.compiled->kernel->is_repeated()
                         ? bytes_between_reports
                         : launch.bytes);
    }
}

void Executor::issue(const Program& program) {
    if (program.host_call) {
        program.host_call(buffers_.data(), scalars_.data());
    } else {
        call_plugin(device_.plugin().launch, device_.handle(), program.handle, buffers_.data(),
                    scalars_.data());
    }
}

void Executor::keep_pace(std::int64_t launches, std::int64_t bytes) {
    launches_since_wait_ += launches;
    if (launches_since_wait_ >= most_launches_in_flight) {
        launches_since_wait_ = 0;
        device_.wait();
    }
    work_since_progress_ += bytes + (launches * bytes_worth_a_launch);
    if (work_since_progress_ >= bytes_between_reports && callbacks_.progress) {
        work_since_progress_ = 0;
        const bool is_nested = interpreted_.first != 0 || interpreted_.second != 0;
        std::apply(callbacks_.progress,
                   is_nested ? interpreted_ : std::pair(steps_done_, steps_in_all_));
    }
}

}  // namespace gantry
