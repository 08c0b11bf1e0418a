#include "system/thread_pool.hpp"

#include <emmintrin.h>

#include <algorithm>
#include <chrono>
#include <system_error>
#include <utility>

namespace gantry::cpu {
namespace {

// Threads start only once a job has done about as much work as starting them costs.
constexpr double start_nanoseconds_per_thread = 1e5;
// Likewise for waking them.
constexpr double wake_nanoseconds = 3e4;
constexpr auto time_awake = std::chrono::microseconds(300);

// Spins briefly, then lets other threads have the processor between looks.
template <typename Condition>
void spin_until(const Condition& condition) {
    for (int looks = 0; !condition(); looks = std::min(looks + 1, 1000)) {
        if (looks < 200) {
            _mm_pause();
        } else {
            std::this_thread::yield();
        }
    }
}

std::byte* grown(Memory& memory, std::size_t bytes) {
    if (bytes > memory.get_deleter().bytes) {
        memory = Memory();
        memory = allocate_memory(bytes);
    }
    return memory.get();
}

}  // namespace

ThreadPool::ThreadPool(int threads) : workers_(threads) {}

ThreadPool::~ThreadPool() {
    stopping_ = true;
    announce_round();
    for (std::thread& helper : helpers_) {
        helper.join();
    }
}

std::byte* ThreadPool::scratch(int worker, std::size_t bytes) {
    return grown(workers_[worker].scratch, bytes);
}

std::byte* ThreadPool::shared_scratch(std::size_t bytes) { return grown(shared_scratch_, bytes); }

bool ThreadPool::is_worth_sharing(double nanoseconds) {
    if (nanoseconds < least_shared_nanoseconds || threads() == 1) {
        return false;
    }
    if (started_ && sleepers_ < std::ssize(helpers_)) {
        return true;
    }
    const auto now = std::chrono::steady_clock::now();
    if (started_ && now - std::exchange(last_asked_, now) > time_awake) {
        unshared_nanoseconds_ = 0;
    }
    unshared_nanoseconds_ += nanoseconds;
    if (!started_ && unshared_nanoseconds_ > start_nanoseconds_per_thread * threads()) {
        start_helpers();
    }
    return started_ && unshared_nanoseconds_ > wake_nanoseconds;
}

void ThreadPool::start_helpers() {
    started_ = true;
    for (int worker = 1; worker < threads(); ++worker) {
        try {
            helpers_.emplace_back([this, worker] { help(worker); });
        } catch (const std::system_error&) {
            return;  // The threads that did start take over the tasks of the rest.
        }
    }
}

void ThreadPool::share(std::int64_t count, const void* context, Call call) {
    const auto first_task = [&](int worker) {
        return ((count * worker) + threads() - 1) / threads();
    };
    for (int worker = 0; worker < threads(); ++worker) {
        workers_[worker].next_task.store(first_task(worker), std::memory_order_relaxed);
        workers_[worker].end_task = first_task(worker + 1);
    }
    call_ = call;
    context_ = context;
    announce_round();
    take_tasks(0);
    ++round_;
    spin_until([&] { return busy_helpers_ == 0; });
    if (failure_) {
        std::rethrow_exception(std::exchange(failure_, nullptr));
    }
}

void ThreadPool::announce_round() {
    ++round_;
    if (sleepers_ > 0) {
        const std::scoped_lock lock(mutex_);
        wake_.notify_all();
    }
}

void ThreadPool::take_tasks(int worker) {
    try {
        for (int turn = 0; turn < threads(); ++turn) {
            Worker& owner = workers_[(worker + turn) % threads()];
            while (owner.next_task.load(std::memory_order_relaxed) < owner.end_task) {
                if (const std::int64_t task = owner.next_task++; task < owner.end_task) {
                    call_(context_, task, worker);
                }
            }
        }
    } catch (...) {
        const std::scoped_lock lock(mutex_);
        failure_ = std::current_exception();
    }
}

std::uint64_t ThreadPool::await_round_after(std::uint64_t seen) {
    std::uint64_t round = seen;
    const auto has_begun = [&] {
        round = round_;
        return round != seen || stopping_;
    };
    const auto bedtime = std::chrono::steady_clock::now() + time_awake;
    spin_until([&] { return has_begun() || std::chrono::steady_clock::now() > bedtime; });
    if (round == seen) {
        std::unique_lock lock(mutex_);
        ++sleepers_;
        wake_.wait(lock, has_begun);
        --sleepers_;
    }
    return round;
}

void ThreadPool::help(int worker) {
    for (std::uint64_t round = await_round_after(0); !stopping_; round = await_round_after(round)) {
        if (round % 2 == 1) {
            ++busy_helpers_;
            // If the round is still open now, its caller will wait for this thread.
            if (round_ == round) {
                take_tasks(worker);
            }
            --busy_helpers_;
        }
    }
}

}  // namespace gantry::cpu
