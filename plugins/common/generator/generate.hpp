// Turns a kernel into CUDA or OpenCL C 1.2 source, and says how to launch it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "gantry/kernel.h"

namespace gantry::generator {

enum class Language { cuda, opencl };

// What the device reports about itself. Schedules are chosen from this alone.
struct Target {
    Language language = Language::opencl;
    bool cpu = false;                     // Runs the threads of a block one after another.
    std::int64_t units = 1;               // Multiprocessors, or compute units.
    std::int64_t max_threads = 256;       // In one block or work-group.
    std::int64_t shared_bytes = 32768;    // The most that a block can have, after opting in.
    std::int64_t cache_bytes = 0;         // Of the last-level cache, if known.
    std::int64_t compute_capability = 0;  // As 90 for 9.0, and only on NVIDIA's GPUs.
    bool float64 = true;
    bool atomics64 = true;
    bool overlaps_launches = false;  // Has CUDA's programmatic stream serialization.
};

// Each device keeps one buffer of this size for `Program::uses_counters`. The plugin zeroes it
// once, and every launch leaves it zeroed.
inline constexpr std::uint64_t counter_bytes = 65536;

// A function in the source. Its arguments are, in order: the kernel's buffers, the workspace if
// any, the counters if used, and `Launch::scalars` as 8 bytes each. Buffers are aligned to 16.
struct Entry {
    std::string name;
    std::int64_t threads = 1;               // In each block.
    std::int64_t dynamic_shared_bytes = 0;  // Only in CUDA; above 48 KiB the plugin must opt in.
    bool waits = false;  // For the launch before it, and so may be started before that has ended.
};

// Always one-dimensional: OpenCL's global size is `blocks` times the entry's `threads`.
struct Launch {
    std::size_t entry = 0;
    std::int64_t blocks = 1;
    std::vector<gantry_scalar> scalars;
};

struct Program {
    std::string source;                // Includes no header.
    std::vector<std::string> options;  // For the compiler; the plugin adds only the architecture.
    std::vector<Entry> entries;
    std::uint64_t workspace_bytes = 0;  // As in gantry_program_info.
    std::uint64_t repeats = 0;          // As in gantry_program_info.
    bool uses_counters = false;

    // What to launch, in order, for the host's scalars. It keeps no pointer into the kernel.
    std::function<std::vector<Launch>(const gantry_scalar* scalars)> launches;
};

// Throws plugin::Failure with GANTRY_UNSUPPORTED if the target lacks it.
void require_type(const Target& target, gantry_type type);

// Thread-safe. Throws plugin::Failure with GANTRY_UNSUPPORTED if the target cannot run the kernel.
Program generate(const gantry_kernel& kernel, const Target& target);

}  // namespace gantry::generator
