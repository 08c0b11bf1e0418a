#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "system/system.hpp"

namespace gantry::cpu {

// Runs numbered tasks on the calling thread and on helpers, which start when first needed.
//
// Each thread begins with its own run of tasks, so that from one launch to the next it meets the
// data that is in its cache, and then helps the others. Nobody waits for a helper to wake.
class ThreadPool {
public:
    explicit ThreadPool(int threads);
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;
    ~ThreadPool();

    [[nodiscard]] int threads() const { return static_cast<int>(workers_.size()); }

    // Calls body(task, worker) for each task below `count`. `nanoseconds` is a rough guess at the
    // time of them all on one thread.
    template <typename Body>
    void run(std::int64_t count, double nanoseconds, const Body& body) {
        if (count > 1 && is_worth_sharing(nanoseconds)) {
            share(count, &body, [](const void* context, std::int64_t task, int worker) {
                (*static_cast<const Body*>(context))(task, worker);
            });
            return;
        }
        for (std::int64_t task = 0; task < count; ++task) {
            body(task, 0);
        }
    }

    // Memory of one worker's own, valid until that worker next asks for it.
    std::byte* scratch(int worker, std::size_t bytes);
    // Memory for all the tasks of one launch. Only the launching thread may ask for it.
    std::byte* shared_scratch(std::size_t bytes);

    // Work that takes less time than this stays on the calling thread.
    static constexpr double least_shared_nanoseconds = 4e3;

private:
    using Call = void (*)(const void* context, std::int64_t task, int worker);

    struct alignas(2 * cache_line_bytes) Worker {
        std::atomic<std::int64_t> next_task;
        std::int64_t end_task = 0;
        Memory scratch;
    };

    bool is_worth_sharing(double nanoseconds);
    void start_helpers();
    void share(std::int64_t count, const void* context, Call call);
    void take_tasks(int worker);
    void help(int worker);
    std::uint64_t await_round_after(std::uint64_t seen);
    void announce_round();

    std::vector<Worker> workers_;
    std::vector<std::thread> helpers_;
    Memory shared_scratch_;
    bool started_ = false;
    double unshared_nanoseconds_ = 0;  // Of the latest spell of work without helpers.
    std::chrono::steady_clock::time_point last_asked_;

    // Odd while there are tasks to take.
    alignas(2 * cache_line_bytes) std::atomic<std::uint64_t> round_;
    Call call_ = nullptr;
    const void* context_ = nullptr;
    std::atomic<bool> stopping_;

    alignas(2 * cache_line_bytes) std::atomic<int> busy_helpers_;
    std::atomic<int> sleepers_;
    std::mutex mutex_;
    std::condition_variable wake_;
    std::exception_ptr failure_;
};

}  // namespace gantry::cpu
