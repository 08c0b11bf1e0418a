// Loads and stores of one element for each active lane.
#pragma once

#include <span>

#include "vector/emitter.hpp"

namespace gantry::cpu {

// Lane l is at base + displacement + (position + l) * stride + moved_by[l] * element size.
struct Access {
    gantry_type type = GANTRY_BOOL;
    x86::Gp base;
    std::int32_t displacement = 0;
    x86::Gp position;                 // Unused if the stride is 0.
    Operand stride = asmjit::imm(0);  // In bytes: an immediate, or memory that holds it.
    Vec moved_by;
    std::int32_t fetch_ahead = 0;  // If not 0, what lies this many bytes on is prefetched.
};

// The result may still lie in the buffer; copy it before anything is stored there.
Vec load(Emitter& emitter, Access access);

// Stores the first of n values through an access of stride n, and the others to the elements
// between. The elements have 32 or 64 bits, and the lanes fill whole registers.
void store_interleaved(Access access, std::span<const Vec> values);

// `where` may be absent. MAX is atomic; SUM is not, so no two threads may share its buffer.
void store(Access access, const Vec& value, const Vec& where, gantry_combine combine);

}  // namespace gantry::cpu
