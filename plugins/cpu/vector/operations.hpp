// The scalar ops of gantry/kernel.h, emitted as vector code.
#pragma once

#include "vector/emitter.hpp"

namespace gantry::cpu {

// Any op from GANTRY_OP_EQUAL on.
Vec apply(gantry_op op, const Vec& a, const Vec& b = {});
Vec select(const Vec& condition, const Vec& yes, const Vec& no);
Vec cast(gantry_type to, const Vec& value);
Vec bitcast(gantry_type to, const Vec& value);

// A function from GANTRY_OP_EXP on.
Vec apply_function(gantry_op op, const Vec& a, const Vec& b);
// Leaves the op to call_for().
Vec call(gantry_op op, const Vec& a, const Vec& b);

// A bool with lanes of this width.
Vec mask_of_width(const Vec& mask, bool wide);
// Extends the low bits of each lane of a type narrower than 32 bits.
Vec normalised(const Vec& value);

// Predicates of the vector compare instruction.
enum class Compare : std::uint8_t {
    equal = 0x00,
    unordered = 0x03,
    not_equal = 0x04,
    ordered = 0x07,
    not_at_least = 0x19,  // Like less, but true of NaN.
    less = 0x11,
    less_equal = 0x12,
};
Vec compare_floats(Compare predicate, const Vec& a, const Vec& b);

inline Vec like(const Vec& model, double value) { return model.emitter->number(model.type, value); }
inline Vec bits_like(const Vec& model, std::uint64_t bits) {
    return model.emitter->constant(model.wide ? GANTRY_UINT64 : GANTRY_UINT32, {.u = bits})
        .as(model.type);
}
inline Vec sign_bit(const Vec& model) {
    return bits_like(model, 1ULL << ((8 * model.emitter->lane_bytes(model.wide)) - 1));
}

inline Vec operator+(const Vec& a, const Vec& b) { return apply(GANTRY_OP_ADD, a, b); }
inline Vec operator-(const Vec& a, const Vec& b) { return apply(GANTRY_OP_SUBTRACT, a, b); }
inline Vec operator*(const Vec& a, const Vec& b) { return apply(GANTRY_OP_MULTIPLY, a, b); }
inline Vec operator/(const Vec& a, const Vec& b) { return apply(GANTRY_OP_DIVIDE, a, b); }
inline Vec operator<(const Vec& a, const Vec& b) { return apply(GANTRY_OP_LESS, a, b); }
// These work on the bits of any type.
inline Vec operator&(const Vec& a, const Vec& b) { return apply(GANTRY_OP_AND, a, b); }
inline Vec operator|(const Vec& a, const Vec& b) { return apply(GANTRY_OP_OR, a, b); }
inline Vec operator^(const Vec& a, const Vec& b) { return apply(GANTRY_OP_XOR, a, b); }
inline Vec operator<<(const Vec& a, int count) {
    return a.emitter->emit({Inst::kIdVpslld, Inst::kIdVpsllq}, a, {}, asmjit::imm(count));
}
// Shifts zeros in.
inline Vec operator>>(const Vec& a, int count) {
    return a.emitter->emit({Inst::kIdVpsrld, Inst::kIdVpsrlq}, a, {}, asmjit::imm(count));
}

}  // namespace gantry::cpu
