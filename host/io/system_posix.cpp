#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <string>
#include <system_error>

#include "io/system.hpp"

namespace gantry::io {
namespace {

template <typename Call>
auto checked(Call call) {
    for (;;) {
        if (const auto result = call(); result >= 0) {
            return result;
        }
        if (errno != EINTR) {
            throw std::system_error(errno, std::generic_category());
        }
    }
}

constexpr const char* descriptors = "/proc/self/fd/";

// Containers and batch systems confine a process by its control group, or by one above that.
std::int64_t lowered_by_control_groups(std::int64_t bytes) {
    std::ifstream memberships("/proc/self/cgroup");
    for (std::string line; std::getline(memberships, line);) {
        const bool is_version_2 = line.starts_with("0::/");
        if (!is_version_2 && line.find(":memory:/") == std::string::npos) {
            continue;
        }
        const std::string top = is_version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
        const char* const setting = is_version_2 ? "memory.max" : "memory.limit_in_bytes";
        std::filesystem::path group;
        for (const auto& part : std::filesystem::path(line.substr(line.find('/')))) {
            group /= part;
            if (std::int64_t limit = 0; std::ifstream(top + (group / setting).string()) >> limit) {
                bytes = std::min(bytes, limit);
            }
        }
    }
    return bytes;
}

}  // namespace

SystemFile SystemFile::open(const std::filesystem::path& path) {
    return SystemFile(checked([&] { return ::open(path.c_str(), O_RDONLY | O_CLOEXEC); }));
}

SystemFile SystemFile::create(const std::filesystem::path& path) {
    constexpr int flags = O_WRONLY | O_CLOEXEC;
    constexpr mode_t mode = 0666;
    // Network file systems have no unnamed files, and naming one later takes /proc.
    static const bool has_proc = access(descriptors, F_OK) == 0;
    if (has_proc) {
        const int unnamed = ::open(path.parent_path().c_str(), flags | O_TMPFILE, mode);
        if (unnamed >= 0) {
            return SystemFile(unnamed);
        }
    }
    return SystemFile(
        checked([&] { return ::open(path.c_str(), flags | O_CREAT | O_EXCL, mode); }));
}

SystemFile::~SystemFile() {
    if (is_open()) {
        close(handle_);
    }
}

std::size_t SystemFile::read_some(std::int64_t offset, std::span<std::byte> bytes) const {
    return checked([&] { return pread(handle_, bytes.data(), bytes.size(), offset); });
}

std::size_t SystemFile::write_some(std::int64_t offset, std::span<const std::byte> bytes) const {
    return checked([&] { return pwrite(handle_, bytes.data(), bytes.size(), offset); });
}

void SystemFile::reserve(std::int64_t size) const {
    std::ignore = fallocate(handle_, FALLOC_FL_KEEP_SIZE, 0, size);
}

void SystemFile::keep(const std::filesystem::path& path) {
    if (access(path.c_str(), F_OK) != 0) {
        const std::string self = descriptors + std::to_string(handle_);
        checked([&] {
            return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW);
        });
    }
    // A network file system may report a full disk only here.
    if (close(std::exchange(handle_, -1)) != 0) {
        throw std::system_error(errno, std::generic_category());
    }
}

std::int64_t usable_memory_bytes() {
    static const std::int64_t bytes =
        lowered_by_control_groups(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    return bytes;
}

void prefer_large_pages(std::span<std::byte> memory) {
    constexpr std::size_t large_page = 2 << 20;
    void* start = memory.data();
    std::size_t size = memory.size();
    if (std::align(large_page, large_page, start, size) != nullptr) {
        madvise(start, size / large_page * large_page, MADV_HUGEPAGE);
    }
}

}  // namespace gantry::io
