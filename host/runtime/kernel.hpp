#pragma once

#include <string>
#include <vector>

#include "base/shape.hpp"
#include "gantry/kernel.h"

namespace gantry {

constexpr gantry_number fixed_number(std::int64_t value) { return {{.i = value}, GANTRY_NONE}; }

// What reports say of a kernel or of a library's program.
struct KernelSummary {
    std::string kind;  // "elementwise", "reduction", "loop", "stencil", "matmul", "fft" and so on.
    Shape shape;
    std::vector<int> lines;     // The program's lines that it computes.
    std::int64_t bytes = 0;     // The least memory traffic of one launch.
    std::int64_t launches = 0;  // In the latest run.
    std::int64_t workspace_bytes = 0;
    double compile_ms = 0;
};

// Owns the parts of a gantry_kernel.
struct Kernel {
    std::uint32_t flags = 0;
    std::uint32_t grid_rank = 0;
    std::uint32_t sweeps = 0;
    std::uint64_t scalar_count = 0;
    std::vector<gantry_number> extents;
    std::vector<gantry_buffer_use> buffers;
    std::vector<gantry_view> views;
    std::vector<gantry_instruction> instructions;
    gantry_number repeats = fixed_number(0);

    // Valid while this kernel is unchanged.
    [[nodiscard]] gantry_kernel abi() const;
    [[nodiscard]] bool is_repeated() const { return (flags & GANTRY_KERNEL_REPEATED) != 0; }
    [[nodiscard]] bool is_stencil() const;
};

}  // namespace gantry
