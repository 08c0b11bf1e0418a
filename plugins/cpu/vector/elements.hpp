// Finds the elements of an Access, and moves single ones between memory and the stack.
#pragma once

#include "vector/memory.hpp"

namespace gantry::cpu {

class Elements {
public:
    // Emits what all lanes' addresses share, and the prefetches.
    Elements(Emitter& emitter, Access access);

    [[nodiscard]] int bytes() const { return bytes_; }
    [[nodiscard]] bool are_indexed() const { return static_cast<bool>(access_.moved_by); }
    // Whether the lanes are just this many elements apart.
    [[nodiscard]] bool are_spaced(std::int64_t elements) const;

    [[nodiscard]] x86::Mem first() const;
    // `lane` is an immediate or a register.
    x86::Mem at(const Operand& lane);
    // Calls body(lane) for each active lane.
    void each_lane(const std::function<void(const Operand&)>& body);

    // An array on the stack that holds every lane of the value.
    x86::Mem spill(const Vec& value);
    static x86::Mem item(x86::Mem array, const Operand& lane, int bytes);
    void copy_element(const x86::Mem& to, const x86::Mem& from);

private:
    [[nodiscard]] std::int64_t fixed_stride() const;
    [[nodiscard]] bool has_stride(std::int64_t elements) const;
    [[nodiscard]] x86::Gp part_of(const x86::Gp& whole) const;
    x86::Gp scaled(const x86::Gp& count);
    x86::Mem moved(x86::Mem address, const x86::Gp& index, int shift);

    Emitter& emitter_;
    x86::Compiler& cc_;
    Access access_;
    int bytes_;
    int shift_;
    x86::Mem indices_;
};

inline x86::Mem sized(x86::Mem memory, int bytes) {
    memory.setSize(bytes);
    return memory;
}

}  // namespace gantry::cpu
