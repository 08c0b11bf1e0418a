#include "run/monitor.hpp"

#include <algorithm>

namespace gantry {

void Monitor::begin() {
    cancelled_ = false;
    record_ = {.start_ms = now_ms()};
    progress_ms_ = 0;
}

void Monitor::end(std::optional<Error> error) {
    record_.total_ms = now_ms() - record_.start_ms;
    record_.error = std::move(error);
}

bool Monitor::must_stop() const {
    const std::optional<double>& timeout = setup_.job.timeout;
    return cancelled_ || (timeout && now_ms() - record_.start_ms > *timeout * 1000);
}

void Monitor::check() const {
    if (must_stop()) {
        fail(Fault::run_failed,
             cancelled_ ? "the run was cancelled" : timeout_message(*setup_.job.timeout));
    }
}

void Monitor::note_skip(const Skip& skip, bool announce) {
    constexpr std::size_t most_kept = 1000;
    const std::scoped_lock lock(mutex_);
    const auto same = [&](const Skip& known) {
        return known.selector == skip.selector && known.reason == skip.reason;
    };
    if (skips_.size() < most_kept && std::ranges::none_of(skips_, same)) {
        skips_.push_back(skip);
        if (announce && setup_.callbacks.skipped) {
            setup_.callbacks.skipped(skip);
        }
    }
}

void Monitor::note_progress(std::int64_t done, std::int64_t total) {
    constexpr double interval_ms = 50;
    if (!setup_.callbacks.progress) {
        return;
    }
    if (const double now = now_ms(); now - progress_ms_ >= interval_ms) {
        progress_ms_ = now;
        call(setup_.callbacks.progress, done, total);
    }
}

Monitor::Timer::~Timer() {
    const double duration_ms = now_ms() - start_ms_;
    const auto phase = static_cast<std::size_t>(phase_);
    monitor_.update([&](RunRecord& record) {
        record.phase_ms[phase] += duration_ms;
        if (monitor_.setup_.settings.profile && record.timeline.size() < 2 * max_spans) {
            record.timeline.push_back(
                {phase_names[phase], phase_names[phase], start_ms_, duration_ms});
        }
    });
}

}  // namespace gantry
