// Compiled kernels on disk, shared by any number of processes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace gantry {

// A damaged entry is a miss, and a folder that cannot be written is no error.
class KernelCache {
public:
    static constexpr std::uint64_t default_limit_bytes = 256 << 20;

    struct Usage {
        std::uint64_t entries = 0;
        std::uint64_t bytes = 0;
    };

    // With an empty `folder` it keeps nothing.
    explicit KernelCache(std::filesystem::path folder,
                         std::uint64_t limit_bytes = default_limit_bytes)
        : folder_(std::move(folder)), limit_bytes_(limit_bytes) {}

    [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
    [[nodiscard]] std::uint64_t limit_bytes() const { return limit_bytes_; }

    [[nodiscard]] std::optional<std::string> read(std::string_view key) const;
    // Makes room by removing the entries that were used least recently.
    void write(std::string_view key, std::string_view value) const;

    [[nodiscard]] Usage usage() const;
    // Removes the cache's own files and no others, and returns what they held.
    [[nodiscard]] Usage clear() const;

private:
    std::filesystem::path folder_;
    std::uint64_t limit_bytes_;
};

}  // namespace gantry
