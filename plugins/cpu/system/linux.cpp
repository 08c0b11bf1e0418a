#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string>
#include <vector>

#include "system/system.hpp"

namespace gantry::cpu {
namespace {

constexpr std::size_t huge_page_bytes = 2 << 20;
constexpr std::size_t page_bytes = 4096;

std::string read_small_file(const std::string& path) {
    std::string content(page_bytes, 0);
    std::FILE* file = std::fopen(path.c_str(), "re");
    if (file == nullptr) {
        return {};
    }
    content.resize(std::fread(content.data(), 1, content.size(), file));
    std::fclose(file);
    return content;
}

// The folders of this process's control group and of its ancestors, whose limits all apply.
// `controller` is empty for version 2 of control groups.
std::vector<std::string> control_groups(const std::string& root, const std::string& controller) {
    const std::string lines = read_small_file(root + "/proc/self/cgroup");
    std::size_t start = lines.find(":" + controller + ":");
    if (start == std::string::npos && !controller.empty()) {
        start = lines.find(":" + controller + ",");
    }
    if (start == std::string::npos) {
        return {};
    }
    start = lines.find(':', start + 1) + 1;
    std::string group = lines.substr(start, lines.find('\n', start) - start);
    const std::string top = root + "/sys/fs/cgroup/" + controller;
    std::vector<std::string> folders{top};
    for (; group.size() > 1 && group[0] == '/'; group.resize(group.rfind('/'))) {
        folders.push_back(top + group);
    }
    return folders;
}

// No limit is written as "max" or -1, which both give `limit`.
std::int64_t lowered(std::int64_t limit, const std::string& quota, std::int64_t unit = 1) {
    const std::int64_t amount = std::strtoll(quota.c_str(), nullptr, 10);
    return amount > 0 && unit > 0 ? std::min(limit, ((amount - 1) / unit) + 1) : limit;
}

bool is_mapped(std::size_t bytes) { return bytes >= huge_page_bytes / 2; }

std::size_t mapped_bytes(std::size_t bytes) {
    return (bytes + page_bytes + huge_page_bytes - 1) / huge_page_bytes * huge_page_bytes;
}

}  // namespace

int usable_processors(const std::string& root) {
    std::array<cpu_set_t, 8> mask{};
    std::int64_t count = sched_getaffinity(0, sizeof mask, mask.data()) == 0
                             ? CPU_COUNT_S(sizeof mask, mask.data())
                             : sysconf(_SC_NPROCESSORS_ONLN);
    for (const std::string& folder : control_groups(root, "")) {
        const std::string quota = read_small_file(folder + "/cpu.max");
        const char* period = quota.c_str() + (quota.find(' ') + 1);
        count = lowered(count, quota, std::strtoll(period, nullptr, 10));
    }
    for (const std::string& folder : control_groups(root, "cpu")) {
        const std::string period = read_small_file(folder + "/cpu.cfs_period_us");
        count = lowered(count, read_small_file(folder + "/cpu.cfs_quota_us"),
                        std::strtoll(period.c_str(), nullptr, 10));
    }
    return static_cast<int>(std::max<std::int64_t>(count, 1));
}

std::uint64_t usable_memory_bytes(const std::string& root) {
    std::int64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    for (const std::string& folder : control_groups(root, "")) {
        bytes = lowered(bytes, read_small_file(folder + "/memory.max"));
    }
    for (const std::string& folder : control_groups(root, "memory")) {
        bytes = lowered(bytes, read_small_file(folder + "/memory.limit_in_bytes"));
    }
    return bytes;
}

Memory allocate_memory(std::size_t bytes) {
    if (!is_mapped(bytes)) {
        void* memory = ::operator new(bytes, std::align_val_t{cache_line_bytes});
        return {static_cast<std::byte*>(memory), {bytes}};
    }
    const std::size_t length = mapped_bytes(bytes);
    void* mapping = mmap(nullptr, length + huge_page_bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) {
        throw std::bad_alloc();
    }
    const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapping) % huge_page_bytes;
    std::byte* const start = static_cast<std::byte*>(mapping) + lead;
    if (lead != 0) {
        munmap(mapping, lead);
    }
    munmap(start + length, huge_page_bytes - lead);
    // Only huge pages that will be at least half used, so that little memory is wasted.
    const std::size_t worthwhile = (bytes + (huge_page_bytes / 2)) / huge_page_bytes;
    madvise(start, worthwhile * huge_page_bytes, MADV_HUGEPAGE);
    // Arrays that all began at a page's start would compete for the same cache sets.
    static std::atomic<std::size_t> count;
    return {start + (count++ * 9 * cache_line_bytes % page_bytes), {bytes}};
}

void MemoryRelease::operator()(std::byte* memory) const {
    if (is_mapped(bytes)) {
        munmap(memory - (reinterpret_cast<std::uintptr_t>(memory) % page_bytes),
               mapped_bytes(bytes));
    } else {
        ::operator delete(memory, std::align_val_t{cache_line_bytes});
    }
}

}  // namespace gantry::cpu
