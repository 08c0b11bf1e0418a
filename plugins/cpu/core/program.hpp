// This plugin's meaning of the ABI's buffer and program handles.
#pragma once

#include <memory>

#include "gantry/plugin.h"
#include "system/thread_pool.hpp"

struct gantry_buffer {
    std::byte* data = nullptr;
    std::uint64_t bytes = 0;
    gantry::cpu::Memory owned;  // Empty if the memory is the caller's.
};

namespace gantry::cpu {

struct Launch {
    ThreadPool& pool;
    std::byte* const* buffers;  // The workspace, if there is one, comes last.
    const gantry_scalar* scalars;
    const gantry_buffer* const* handles;  // Of the same buffers.
};

}  // namespace gantry::cpu

struct gantry_program {
    virtual ~gantry_program() = default;
    // Returns when the work is complete.
    virtual void run(const gantry::cpu::Launch& launch) = 0;

    std::size_t buffer_count = 0;  // Without the workspace.
    std::uint64_t workspace_bytes = 0;
    std::uint64_t repeats = 0;
};

namespace gantry::cpu {

using Program = gantry_program;
using ProgramPtr = std::unique_ptr<Program>;

constexpr std::int64_t divide_up(std::int64_t amount, std::int64_t unit) {
    return (amount + unit - 1) / unit;
}

constexpr std::int64_t round_up(std::int64_t amount, std::int64_t unit) {
    return divide_up(amount, unit) * unit;
}

// The remainder that is never negative.
constexpr std::int64_t wrapped(std::int64_t position, std::int64_t extent) {
    const std::int64_t remainder = position % extent;
    return remainder < 0 ? remainder + extent : remainder;
}

}  // namespace gantry::cpu
