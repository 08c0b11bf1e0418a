// The system calls that array files need. One source file for each platform implements them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <utility>

namespace gantry::io {

// Every failure is a std::system_error. Reads and writes may come from several threads.
class SystemFile {
public:
    static SystemFile open(const std::filesystem::path& path);
    // A new file to write. Where the system can, it vanishes with this process unless kept.
    static SystemFile create(const std::filesystem::path& path);

    SystemFile(SystemFile&& other) noexcept : handle_(std::exchange(other.handle_, -1)) {}
    SystemFile& operator=(SystemFile&&) = delete;
    ~SystemFile();

    // Each may do less than asked, and returns how much. A read returns 0 at the end.
    [[nodiscard]] std::size_t read_some(std::int64_t offset, std::span<std::byte> bytes) const;
    [[nodiscard]] std::size_t write_some(std::int64_t offset,
                                         std::span<const std::byte> bytes) const;

    // Makes room for the file to grow to that size, where the system can. Never fails.
    void reserve(std::int64_t size) const;

    [[nodiscard]] bool is_open() const { return handle_ != -1; }
    // Closes a created file and makes it last. `path` is the one that it was created with.
    void keep(const std::filesystem::path& path);

private:
    explicit SystemFile(std::intptr_t handle) : handle_(handle) {}

    std::intptr_t handle_;
};

// The machine's memory, or less if the process is confined to less.
std::int64_t usable_memory_bytes();

// Makes the first write to a large block of memory cheaper, where the system can.
void prefer_large_pages(std::span<std::byte> memory);

}  // namespace gantry::io
