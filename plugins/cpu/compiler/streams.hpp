// The pointers through which a kernel's views are reached as its loops open.
#pragma once

#include "compiler/compiler.hpp"
#include "vector/memory.hpp"

namespace gantry::cpu {

// Where a routine finds its Frame and its launch's scalars.
class Arguments {
public:
    Arguments(Emitter& emitter, const x86::Gp& frame)
        : emitter_(emitter), frame_(emitter.park(frame)) {}

    // The 8-byte item at an offset into the Frame.
    [[nodiscard]] x86::Mem field(std::size_t offset, int item = 0) const;
    // An immediate or memory.
    [[nodiscard]] Operand number(const gantry_number& number) const;

private:
    Emitter& emitter_;
    x86::Mem frame_;
};

// A stream is the views that differ only by a fixed offset, and so share a pointer.
class Streams {
public:
    // For each stream, a register or a stack slot that takes account of the open loops.
    using Pointers = std::vector<Operand>;

    Streams(Emitter& emitter, const Arguments& arguments, const Kernel& kernel);

    // The streams of the marked loads and stores.
    [[nodiscard]] std::vector<int> used_by(const Marks& instructions) const;

    // Whether `second` reaches the elements just after those of `first`.
    [[nodiscard]] bool are_adjacent(const Instruction& first, const Instruction& second) const;

    Pointers start(const std::vector<int>& used);
    // For one turn of a loop that is not the vector loop.
    void move(Pointers& pointers, const std::vector<int>& used, int axis, const x86::Gp& position,
              bool is_innermost);
    // Lowers `end` to the next place after `position` where a rolled view wraps round, and sets
    // the pointers for the points up to there. Unused views count too, so that every phase of a
    // reduction takes the same turns and finds the same records.
    void begin_segment(Pointers& pointers, const std::vector<int>& used, int axis,
                       const x86::Gp& position, const x86::Gp& end);
    [[nodiscard]] bool are_rolled(int axis) const;
    // Brings as many as there is room for into registers.
    void promote(Pointers& pointers, const std::vector<int>& used);

    // `vector_axis` is GANTRY_NONE outside the vector loop.
    Access access(const Pointers& pointers, const Instruction& instruction, int vector_axis,
                  const Operand& position);

private:
    struct Stream {
        const gantry_view* view;
        std::array<Operand, GANTRY_MAX_AXES> strides;  // In bytes.
    };

    [[nodiscard]] std::int64_t element_bytes(const gantry_view& view) const;
    [[nodiscard]] bool can_share(const gantry_view& a, const gantry_view& b) const;
    x86::Gp copy_of(const Operand& source);
    x86::Gp rolled(const x86::Gp& position, const gantry_view& view, int axis);
    x86::Gp moved(const Operand& pointer, const x86::Gp& steps, const Operand& stride);

    Emitter& emitter_;
    const Arguments& arguments_;
    const Kernel& kernel_;
    std::vector<Stream> streams_;
    std::vector<int> stream_of_view_;
};

}  // namespace gantry::cpu
