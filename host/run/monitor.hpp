// Watches over a run: ends it when it must, and keeps what its report will tell.
#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include "base/clock.hpp"
#include "run/failure.hpp"
#include "run/setup.hpp"

namespace gantry {

enum class Phase { start, read, upload, run, download, write };
constexpr std::array phase_names = {"start", "read", "upload", "run", "download", "write"};

struct Span {
    std::string name;
    std::string track;  // A device's id, or the name of a phase.
    double start_ms = 0;
    double duration_ms = 0;
    std::vector<int> lines;
};

struct RunRecord {
    double start_ms = 0;
    double total_ms = 0;
    std::array<double, phase_names.size()> phase_ms{};
    std::vector<Span> timeline;                // Only if the run is profiled.
    std::vector<std::filesystem::path> files;  // The outputs written, unless it is a sweep.
    std::int64_t frames = 0;
    std::vector<double> timed_runs_ms;
    std::optional<Error> error;
};

// Safe to use from several threads, between begin() and end(). Calls one callback at a time.
class Monitor {
public:
    static constexpr std::size_t max_spans = 200'000;

    explicit Monitor(const Setup& setup) : setup_(setup) {}

    void begin();
    void end(std::optional<Error> error);

    void cancel() { cancelled_ = true; }
    [[nodiscard]] bool must_stop() const;
    // Throws if the run is cancelled or out of time.
    void check() const;

    // Announces each one once, however many items and runs meet it.
    void note_skip(const Skip& skip, bool announce = true);
    // Passes it on a few times a second.
    void note_progress(std::int64_t done, std::int64_t total);

    template <typename Callback, typename... Arguments>
    void call(const Callback& callback, const Arguments&... arguments) {
        if (callback) {
            const std::scoped_lock lock(mutex_);
            callback(arguments...);
        }
    }

    template <typename Change>
    void update(Change change) {
        const std::scoped_lock lock(mutex_);
        change(record_);
    }

    [[nodiscard]] const RunRecord& record() const { return record_; }
    [[nodiscard]] const std::vector<Skip>& skips() const { return skips_; }

    // Counts its own life toward a phase.
    class Timer {
    public:
        Timer(Monitor& monitor, Phase phase) : monitor_(monitor), phase_(phase) {}
        Timer(const Timer&) = delete;
        Timer& operator=(const Timer&) = delete;
        ~Timer();

    private:
        Monitor& monitor_;
        Phase phase_;
        double start_ms_ = now_ms();
    };

private:
    const Setup& setup_;
    std::mutex mutex_;
    std::atomic<bool> cancelled_ = false;
    std::atomic<double> progress_ms_ = 0;
    RunRecord record_;
    std::vector<Skip> skips_;
};

}  // namespace gantry
