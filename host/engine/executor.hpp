// Carries out plans on a device.
#pragma once

#include "engine/callbacks.hpp"
#include "plan/plan.hpp"

namespace gantry {

class Executor {
public:
    struct Slot {
        BufferPtr buffer;
        const std::byte* on_host = nullptr;  // The same elements, for a loop's table.
    };
    using Slots = std::vector<Slot>;

    Executor(Device& device, const ExecutionCallbacks& callbacks)
        : device_(device), callbacks_(callbacks) {}

    // `slots` has one for each of the plan's, with the inputs filled in.
    void run(const plan::Plan& plan, Slots& slots) { run(plan, slots, {}); }

    // While the interpreter is in a loop, progress is that loop's. Zeros say that it is in none.
    void note_interpreted_loop(std::int64_t done, std::int64_t total) {
        interpreted_ = {done, total};
    }

    // For a forecast: a loop's later rounds are counted instead of run.
    void skip_repetitions() { skips_repetitions_ = true; }

private:
    using Arguments = std::span<const gantry_scalar>;
    class Rounds;

    void run(const plan::Plan& plan, Slots& slots, Arguments arguments);
    void launch(const plan::Launch& launch, const Slots& slots, Arguments arguments);
    void issue(const Program& program);
    void keep_pace(std::int64_t launches, std::int64_t bytes);

    Device& device_;
    const ExecutionCallbacks& callbacks_;
    bool skips_repetitions_ = false;
    std::int64_t weight_ = 1;  // How many launches each one stands for.

    // Reused, so that a launch allocates nothing.
    std::vector<gantry_buffer*> buffers_;
    std::vector<gantry_scalar> scalars_;

    bool is_recording_ = false;
    std::int64_t launches_since_wait_ = 0;
    std::int64_t work_since_progress_ = 0;
    std::pair<std::int64_t, std::int64_t> interpreted_;
    std::int64_t steps_done_ = 0, steps_in_all_ = 0;  // Of the outermost loop.
};

}  // namespace gantry
