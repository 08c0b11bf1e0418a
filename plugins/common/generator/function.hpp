// One entry point under construction, and the assembly of entry points into a program.
#pragma once

#include "generator/dialect.hpp"
#include "generator/form.hpp"

namespace gantry::generator {

// What a unit is taken to hold. Devices do not report it, and few GPUs have less.
inline constexpr int64_t registers_per_unit = 65536;
inline constexpr int64_t threads_per_unit = 1024;
// The cost of the code that a thread may be unrolled to, which bounds the time to compile it.
inline constexpr int64_t unrolled_cost = 2400;

// The body sees the buffers as b0, b1, ..., the scalars as s0, s1, ..., and perhaps `workspace`
// and `counters`.
class Function : public Writer {
public:
    // `blocks_per_unit`, if not 0, asks the compiler to leave registers for that many blocks.
    Function(const gantry_kernel& kernel, const Target& target, int64_t threads,
             int64_t blocks_per_unit = 0);

    [[nodiscard]] bool fast_math() const { return (kernel.flags & GANTRY_KERNEL_FAST_MATH) != 0; }

    // Positions and counts of points are unsigned, and 32 bits wide where that is safe.
    [[nodiscard]] gantry_type index_type() const;
    [[nodiscard]] std::string index(int64_t value) const;
    [[nodiscard]] std::string extent(std::uint32_t axis) const;
    std::string point_count(Axes axes);
    template <typename... Pieces>
    std::string let_index(std::string_view pattern, const Pieces&... pieces) {
        return let(index_type(), fill(pattern, pieces...));
    }
    // The block's number, as an index.
    [[nodiscard]] std::string block() const;

    // An array in the block's shared memory, which grows to hold it.
    std::string shared_array(gantry_type type, int64_t byte_offset, int64_t count);
    [[nodiscard]] int64_t shared_bytes() const { return shared_bytes_; }
    [[nodiscard]] int64_t shared_limit() const;

    const gantry_kernel& kernel;
    const Target& target;
    const int64_t threads;
    const int64_t blocks_per_unit;
    const Dialect dialect;

private:
    int64_t shared_bytes_ = 0;
};

// The shared memory that the blocks on one unit have between them.
int64_t unit_shared_bytes(const Target& target);

// The most threads that a block should have, up to `wanted`: a power of two.
int64_t block_threads(const Target& target, int64_t wanted);

// Completes `program`, which already says what it needs besides buffers. `extra_scalars` follow
// the kernel's own.
Program assemble(Program program, std::span<const Function> functions, int64_t extra_scalars = 0);

using BlockCount = std::function<int64_t(const gantry_scalar* scalars)>;

// A program that is one launch of one function.
Program single_launch(const Function& function, BlockCount blocks);

}  // namespace gantry::generator
