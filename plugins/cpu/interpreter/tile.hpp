#pragma once

#include <optional>

#include "core/kernel.hpp"
#include "core/program.hpp"

namespace gantry::cpu {

// Points that are numbered in C order.
struct Run {
    std::int64_t first = 0;
    int count = 1;
};

// The value of every instruction at a few points, one in each lane.
class Tile {
public:
    static constexpr int capacity = 256;

    // For each SHIFT, the C-ordered array of its operand.
    using Fields = std::vector<const std::byte*>;

    Tile(const Kernel& kernel, const Launch& launch, int worker, const Fields& fields);

    // Lane g * inner.count + i gets the g-th of the grid points and the i-th of the inner ones.
    void move_to(Run grid, Run inner = {});

    // Leaves each REDUCE and CARRY as the caller has set it.
    void evaluate(int at);
    void evaluate(const Marks& needed);
    void copy(int to, int from);

    // After those of the instructions comes a spare row of values for each.
    gantry_scalar* values(int at) { return values_ + (std::ptrdiff_t{at} * capacity); }
    void set_step(std::int64_t step) { step_ = step; }

private:
    [[nodiscard]] gantry_scalar value_of(const gantry_number& number) const;
    void number_lanes(int first_axis, int last_axis, Run run, int repeats);
    void find_offsets(std::int64_t offset, const Extents& strides, const Extents& rolls);
    std::byte* locate(const Instruction& access);
    void store(const Instruction& instruction);
    void shift(int at);

    const Kernel& kernel_;
    const Launch& launch_;
    const Fields& fields_;
    Extents extents_;
    gantry_scalar* values_;
    int lanes_ = 0;
    std::int64_t step_ = 0;
    std::array<std::array<std::int64_t, capacity>, GANTRY_MAX_AXES> positions_;
    // How much each position grows from lane to lane, if that is always 0 or always 1.
    std::array<std::optional<int>, GANTRY_MAX_AXES> slopes_;
    std::array<std::int64_t, capacity> offsets_;
};

}  // namespace gantry::cpu
