#pragma once

#include <map>

#include "core/kernel.hpp"

namespace gantry::cpu {

constexpr gantry_number fixed(std::int64_t value) { return {{.i = value}, GANTRY_NONE}; }

// Appends to a kernel's code. It works out `varies`, and writes no value or view twice.
class KernelWriter {
public:
    explicit KernelWriter(Kernel& kernel) : kernel_(kernel) {}

    int add(Instruction instruction);
    int view(const gantry_view& view);

    int constant(gantry_type type, const gantry_number& number);
    int apply(gantry_op op, gantry_type type, int a, int b = GANTRY_NONE);
    // The position along an axis, plus `offset`.
    int index(int axis, gantry_type type, std::int64_t offset = 0);
    // An INSIDE at `offset` points on, as comparisons that can be hoisted apart.
    int inside(const Instruction& inside, std::int64_t offset = 0);
    int load(gantry_type type, const gantry_view& from);
    void store(const gantry_view& to, int value);

private:
    [[nodiscard]] std::uint32_t own_axes(const Instruction& instruction) const;

    Kernel& kernel_;
    std::map<std::array<std::int64_t, 8>, int> written_;
};

// The same kernel without INSIDE or dead code, in which every REDUCE and CARRY varies along the
// whole grid.
Kernel lowered(const Kernel& kernel);

// A lowered kernel without its last axis, if that is short enough to write out; else the kernel.
Kernel with_short_axis_unrolled(const Kernel& kernel);

// Whether they compile to the same code, whatever their extents.
bool have_same_code(const Kernel& a, const Kernel& b);

}  // namespace gantry::cpu
