#include "devices/kernel_cache.hpp"

#include <doctest/doctest.h>

#include <atomic>
#include <fstream>
#include <random>
#include <set>
#include <thread>
#include <vector>

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace fs = std::filesystem;
using gantry::KernelCache;

namespace {

struct Scratch {
    fs::path folder =
        fs::temp_directory_path() / ("gantry-cache-" + std::to_string(std::random_device()()));
    KernelCache cache{folder};

    ~Scratch() { fs::remove_all(folder); }

    [[nodiscard]] std::vector<fs::path> files() const {
        std::vector<fs::path> found;
        for (const auto& entry : fs::recursive_directory_iterator(folder)) {
            if (entry.is_regular_file()) {
                found.push_back(entry.path());
            }
        }
        return found;
    }
};

}  // namespace

TEST_CASE_FIXTURE(Scratch, "the cache returns what was written under a key, and nothing else") {
    const std::string value("code\0\r\n", 7);
    cache.write("key", value);
    CHECK(cache.read("key") == value);
    CHECK_FALSE(cache.read("other key"));
}

TEST_CASE_FIXTURE(Scratch, "a damaged entry is a miss, and is replaced") {
    cache.write("key", "some compiled code");
    const fs::path entry = files().at(0);
    SUBCASE("empty") { fs::resize_file(entry, 0); }
    SUBCASE("short") { fs::resize_file(entry, fs::file_size(entry) - 1); }
    SUBCASE("changed") { std::fstream(entry, std::ios::in | std::ios::out).seekp(40) << '!'; }
    SUBCASE("another key's") {
        cache.write("other key", "other code");
        const std::vector<fs::path> both = files();
        fs::rename(both.at(both[0] == entry ? 1 : 0), entry);
    }
    CHECK_FALSE(cache.read("key"));
    cache.write("key", "new code");
    CHECK(cache.read("key") == "new code");
}

TEST_CASE_FIXTURE(Scratch, "a cache that cannot be written is no error") {
    fs::create_directory(folder);
    std::ofstream(folder / "file") << "in the way";
    for (const KernelCache& unusable : {KernelCache(folder / "file"), KernelCache({})}) {
        unusable.write("key", "code");
        CHECK_FALSE(unusable.read("key"));
        CHECK(unusable.usage().entries == 0);
    }
}

TEST_CASE_FIXTURE(Scratch, "the cache stays within its limit and keeps what is in use") {
    const KernelCache small(folder, 64'000);
    small.write("favourite", "code");
    std::set<fs::path> aged;
    for (int i = 0; i < 300; ++i) {
        small.write(std::to_string(i), std::string(500, 'x'));
        // Some systems keep times in whole seconds, which would make every entry equally recent.
        for (const fs::path& file : files()) {
            if (aged.insert(file).second) {
                fs::last_write_time(file, fs::last_write_time(file) - std::chrono::minutes(1));
            }
        }
        REQUIRE(small.read("favourite"));
    }
    CHECK(small.usage().bytes <= 64'000);
    CHECK(small.usage().bytes > 32'000);
}

TEST_CASE_FIXTURE(Scratch, "clearing leaves other files alone") {
    cache.write("key", "code");
    const fs::path notes = files().at(0).parent_path() / "notes.kernel";
    std::ofstream(notes) << "mine";
    CHECK(cache.clear().entries == 1);
    CHECK(files() == std::vector{notes});
}

TEST_CASE_FIXTURE(Scratch, "racing writers never show a reader a mixture") {
    std::atomic<int> mixtures = 0;
    std::vector<std::thread> writers;
    for (const char letter : std::string("abcd")) {
        writers.emplace_back([&, letter] {
            for (int i = 0; i < 30; ++i) {
                cache.write("key", std::string(100'000, letter));
                const auto value = cache.read("key");
                mixtures += value && *value != std::string(100'000, value->at(0)) ? 1 : 0;
            }
        });
    }
    for (std::thread& writer : writers) {
        writer.join();
    }
    CHECK(mixtures == 0);
    CHECK(cache.read("key"));
    CHECK(files().size() == 1);
}

#ifndef _WIN32
TEST_CASE_FIXTURE(Scratch, "a writer that is killed at any moment leaves a whole entry") {
    constexpr std::size_t size = 200'000;
    cache.write("key", std::string(size, 'a'));
    for (int delay_us = 0; delay_us < 4000; delay_us += 41) {
        const pid_t writer = fork();
        REQUIRE(writer >= 0);
        if (writer == 0) {
            for (int turn = 0;; ++turn) {
                cache.write("key", std::string(size, static_cast<char>('a' + turn % 26)));
            }
        }
        std::this_thread::sleep_for(std::chrono::microseconds(delay_us));
        kill(writer, SIGKILL);
        waitpid(writer, nullptr, 0);
        const std::string value = cache.read("key").value_or("lost");
        CHECK((value == std::string(size, value[0])));
    }
    std::ignore = cache.clear();
    CHECK(files().empty());
}
#endif
