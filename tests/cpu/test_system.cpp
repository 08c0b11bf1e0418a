#include <doctest/doctest.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <map>

#include "system/thread_pool.hpp"

namespace gantry::cpu {
namespace {

constexpr double long_nanoseconds = 1e9;

// The files of a container, under a folder of their own.
struct FakeRoot {
    explicit FakeRoot(const std::map<std::string, std::string>& files) {
        for (const auto& [name, content] : files) {
            std::filesystem::create_directories((path / name).parent_path());
            std::ofstream(path / name) << content << '\n';
        }
    }
    ~FakeRoot() { std::filesystem::remove_all(path); }

    std::filesystem::path path =
        std::filesystem::temp_directory_path() / ("gantry-root-" + std::to_string(getpid()));
};

std::ptrdiff_t thread_count() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

}  // namespace

TEST_CASE("each task runs once, and sees what earlier rounds wrote") {
    ThreadPool pool(5);
    std::vector<int> visits(37);
    std::vector<int> expected(visits.size());
    for (int round = 0; round < 3000; ++round) {
        const int count = round % static_cast<int>(visits.size());
        pool.run(count, long_nanoseconds, [&](std::int64_t task, int worker) {
            std::fill_n(pool.scratch(worker, task + 1), task + 1, std::byte{1});
            ++visits[task];
            std::this_thread::yield();
        });
        std::for_each_n(expected.begin(), count, [](int& each) { ++each; });
    }
    CHECK(visits == expected);
}

TEST_CASE("helpers that have gone to sleep wake for the next round") {
    ThreadPool pool(3);
    for (int round = 0; round < 3; ++round) {
        std::atomic<int> arrived;
        std::array<int, 3> workers{};
        pool.run(3, long_nanoseconds, [&](std::int64_t task, int worker) {
            workers[task] = worker;
            for (++arrived; arrived < 3;) {
                std::this_thread::yield();
            }
        });
        CHECK(std::ranges::is_permutation(workers, std::array{0, 1, 2}));
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
}

TEST_CASE("a task's exception reaches the caller, and the pool goes on") {
    ThreadPool pool(4);
    CHECK_THROWS_AS(pool.run(64, long_nanoseconds,
                             [](std::int64_t task, int) {
                                 if (task % 9 == 8) {
                                     throw std::bad_alloc();
                                 }
                             }),
                    std::bad_alloc);
    std::atomic<int> done;
    pool.run(64, long_nanoseconds, [&](std::int64_t, int) { ++done; });
    CHECK(done == 64);
}

TEST_CASE("little work starts no thread") {
    const std::ptrdiff_t before = thread_count();
    ThreadPool pool(4);
    pool.run(100, 1e4, [](std::int64_t, int) {});
    CHECK(thread_count() <= before);
}

TEST_CASE("the affinity mask limits the threads") {
    int count = 0;
    std::thread([&] {
        cpu_set_t one{};
        CPU_SET(sched_getcpu(), &one);
        sched_setaffinity(0, sizeof one, &one);
        count = usable_processors();
    }).join();
    CHECK(count == 1);
}

TEST_CASE("a container's limits apply, also those of the groups above it") {
    const int unlimited = usable_processors("/nonexistent");
    SUBCASE("version 2") {
        const FakeRoot root({{"proc/self/cgroup", "0::/outer/inner"},
                             {"sys/fs/cgroup/outer/cpu.max", "50000 100000"},
                             {"sys/fs/cgroup/outer/inner/cpu.max", "max 100000"},
                             {"sys/fs/cgroup/outer/memory.max", "max"},
                             {"sys/fs/cgroup/outer/inner/memory.max", "1000000"}});
        CHECK(usable_processors(root.path) == 1);
        CHECK(usable_memory_bytes(root.path) == 1000000);
    }
    SUBCASE("version 1") {
        const FakeRoot root(
            {{"proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/job\n3:memory:/job"},
             {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000"},
             {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"},
             {"sys/fs/cgroup/memory/job/memory.limit_in_bytes", "2000000"}});
        CHECK(usable_processors(root.path) == 1);
        CHECK(usable_memory_bytes(root.path) == 2000000);
    }
    SUBCASE("none") {
        const FakeRoot root(
            {{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/cpu.max", "max 100000"}});
        CHECK(usable_processors(root.path) == unlimited);
    }
}

}  // namespace gantry::cpu
