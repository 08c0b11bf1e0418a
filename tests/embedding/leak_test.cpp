// A process that uses libgantry for a long time holds no more than it did at the start.
#include <doctest/doctest.h>
#include <malloc.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <gantry/gantry.hpp>

namespace fs = std::filesystem;
using gantry::api::Failure;
using gantry::api::Host;
using gantry::api::Job;

namespace {

constexpr gantry_settings isolated{.size = sizeof isolated, .flags = GANTRY_ISOLATED};

// ASan holds on to freed memory, and looks for leaks itself.
#ifdef __SANITIZE_ADDRESS__
constexpr bool memory_is_measurable = false;
#else
constexpr bool memory_is_measurable = true;
#endif

std::int64_t entries_in(const fs::path& folder) {
    return std::distance(fs::directory_iterator(folder), {});
}

// This takes in what the heap does not, such as generated code and large arrays.
std::int64_t resident_bytes() {
    malloc_trim(0);
    std::int64_t all_pages = 0;
    std::int64_t resident_pages = 0;
    std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
    return resident_pages * sysconf(_SC_PAGESIZE);
}

struct Holdings {
    std::int64_t descriptors = entries_in("/proc/self/fd");
    std::int64_t threads = entries_in("/proc/self/task");
    std::int64_t resident = resident_bytes();
    std::int64_t heap = static_cast<std::int64_t>(mallinfo2().uordblks);
};

// Calls `action` with rising numbers: `settling` times, and then `times` more that may keep no
// more than `kept_bytes`.
template <typename Action>
void check_keeps(std::int64_t kept_bytes, int settling, int times, Action action) {
    for (int i = 0; i < settling; ++i) {
        action(i);
    }
    const Holdings before;
    for (int i = 0; i < times; ++i) {
        action(settling + i);
    }
    const Holdings after;
    CHECK(after.descriptors == before.descriptors);
    // A thread that has been joined may still be listed for a moment.
    CHECK(after.threads <= before.threads + 2);
    if (memory_is_measurable) {
        CHECK(after.heap < before.heap + kept_bytes + 50'000);
        CHECK(after.resident < before.resident + kept_bytes + (8 << 20));
    }
}

}  // namespace

TEST_CASE("100,000 runs keep nothing, and ever new params only fill a cache") {
    alignas(16) std::array<double, 4> x{};
    Job job = Host(&isolated).prepare_text(R"json({"devices": "cpu", "params": {"k": 0},
        "program": ["x += k", "total = x.sum()"], "outputs": {"total": []}})json");
    job.bind("x", x.data(), {4}, GANTRY_INOUT);
    const auto run = [&](int k) {
        job.set_param("k", std::to_string(k));
        job.run();
        job.output("total");
    };
    check_keeps(0, 1000, 100'000, [&](int i) { run(i % 10); });
    CHECK(x[0] == 4.5 * 101'000);
    check_keeps(32 << 20, 0, 40'000, run);
}

TEST_CASE("runs that fail keep nothing") {
    Job job = Host(&isolated).prepare_text(R"json({"devices": ["absent", "cpu"], "params": {"k": 0},
        "program": ["x = np.arange(9)", "assert k % 2, 'even'", "print(x[x + k])"]})json");
    check_keeps(0, 200, 2000, [&](int i) {
        job.set_param("k", std::to_string(i % 10 + 1));
        CHECK_THROWS_AS(job.run(), Failure);
        job.report();
    });
}

TEST_CASE("opening, preparing, running with files and closing keeps nothing") {
    const fs::path folder = fs::temp_directory_path() / ("gantry-leak-" + std::to_string(getpid()));
    const auto run = [&](const std::string& json) {
        Host(&isolated).prepare_text(R"({"devices": "cpu", )" + json + '}', folder).run();
    };
    check_keeps(0, 20, 150, [&](int /*i*/) {
        run(R"json("program": ["x = np.eye(40)", "save('x', x)", "y = np.arange(300_000) % 7"],
            "outputs": {"x": ["x.npz", "x.csv", "x.png"], "y": "y.npy"},
            "frames": {"x": "{frame}.bin"})json");
        run(R"json("inputs": {"a": "x.npz", "b": "x.csv", "c": "x.png", "y": "y.npy"},
            "program": ["assert (a + b + c).sum() + y.max() == 40 * 257 + 6"],
            "sweep": {"k": [1, 2]})json");
    });
    fs::remove_all(folder);
}
