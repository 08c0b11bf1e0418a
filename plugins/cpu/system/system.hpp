// What the plugin needs from the operating system.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace gantry::cpu {

// Both honour the limits of the process: its affinity mask and its container. Linux keeps
// a container's limits in files, which are looked for under `root`.
int usable_processors(const std::string& root = {});
std::uint64_t usable_memory_bytes(const std::string& root = {});

struct MemoryRelease {
    std::size_t bytes = 0;
    void operator()(std::byte* memory) const;
};
using Memory = std::unique_ptr<std::byte, MemoryRelease>;

constexpr std::size_t cache_line_bytes = 64;

// Uninitialised, aligned to a cache line and, if large, in huge pages. Throws std::bad_alloc.
Memory allocate_memory(std::size_t bytes);

}  // namespace gantry::cpu
