// Values that span several AVX2 registers, and the means to emit code on them.
#pragma once

#include <asmjit/x86.h>

#include <array>
#include <functional>
#include <optional>

#include "gantry/kernel.h"
#include "vector/calls.hpp"

namespace gantry::cpu {

namespace x86 = asmjit::x86;
using asmjit::InstId;
using asmjit::Operand;
namespace Inst = x86::Inst;

class Emitter;

constexpr int register_bytes = 32;

inline bool is_wide(gantry_type type) { return gantry_type_bytes(type) == 8; }

// One value in each lane. Lanes have 32 or 64 bits: a narrower integer is extended to 32, and a
// bool is a mask of either width. Each op is emitted for all parts in turn, which gives the
// processor independent work to overlap.
struct Vec {
    Emitter* emitter = nullptr;
    gantry_type type = GANTRY_BOOL;
    bool wide = false;
    bool uniform = false;  // One part, with the same value in all its lanes, stands for all.
    bool parked = false;   // In memory that stays valid and ties up no register.
    std::optional<gantry_scalar> known;
    int count = 0;
    std::array<Operand, 8> parts;  // Registers or memory.

    explicit operator bool() const { return emitter != nullptr; }
    [[nodiscard]] const Operand& part(int at) const { return parts[uniform ? 0 : at]; }
    // The same bits as another type of the same lane width.
    [[nodiscard]] Vec as(gantry_type other) const;
    [[nodiscard]] Vec only(int at) const;
};

// One machine instruction in its forms for lanes of 32, 64 and 8 bits.
struct Forms {
    Forms(InstId all) : narrow(all), wide(all), bytes(all) {}
    Forms(InstId narrow, InstId wide, InstId bytes = Inst::kIdNone)
        : narrow(narrow), wide(wide), bytes(bytes) {}

    InstId narrow, wide, bytes;
};

class Emitter {
public:
    Emitter(x86::Compiler& compiler, const MathLibrary& math) : cc(compiler), math(math) {}

    x86::Compiler& cc;
    const MathLibrary& math;

    // If set, lanes have 8 bits instead; see Schedule::has_byte_lanes.
    bool has_byte_lanes = false;
    // The points that the code now being emitted works on: 1, or up to four registers' worth.
    int lanes = 1;
    // If set, only this many lanes, counted from the first, hold real points.
    std::optional<x86::Gp> active_lanes;

    [[nodiscard]] int lane_bytes(bool wide) const { return has_byte_lanes ? 1 : wide ? 8 : 4; }
    [[nodiscard]] int part_count(bool wide) const {
        return ((lanes * lane_bytes(wide)) + register_bytes - 1) / register_bytes;
    }
    [[nodiscard]] InstId form(Forms forms, bool wide) const {
        return has_byte_lanes ? forms.bytes : wide ? forms.wide : forms.narrow;
    }

    Vec constant(gantry_type type, gantry_scalar value);
    Vec number(gantry_type type, double value);
    x86::Mem table(const std::array<std::int32_t, 8>& words);
    // From a 64-bit general register, or from memory that holds a gantry_scalar.
    Vec broadcast(gantry_type type, const Operand& source);
    // 0, 1, 2 and so on, as int32 or int64.
    Vec lane_numbers(gantry_type type);
    // For turns of up to 8 lanes, or 32 of 8 bits.
    Vec active_mask(bool wide);
    // The first lane of an int32 or int64.
    x86::Gp first_lane(const Vec& value);

    // New registers in the shape of a value that varies, or of `model`.
    Vec fresh(gantry_type type, bool wide);
    Vec fresh_like(const Vec& model);
    // Consecutive parts in memory.
    static Vec lying_at(const Vec& model, const x86::Mem& start);

    x86::Ymm in_register(const Operand& part);
    x86::Gp general(const Operand& source);
    // A copy in registers of its own.
    Vec copy(const Vec& value);
    void assign(const Vec& target, const Vec& value);
    Vec park(const Vec& value);
    x86::Mem park(const x86::Gp& value);

    // result = instruction(a, b, last), where `b` and `last` may be absent.
    Vec emit(Forms forms, const Vec& a, const Vec& b = {}, const Operand& last = {});
    Vec emit_commutative(Forms forms, const Vec& a, const Vec& b);
    Vec blend(const Vec& mask, const Vec& yes, const Vec& no);
    // a * b + c, rounded once.
    Vec fused(const Vec& a, const Vec& b, const Vec& c);

    // Emits code that skips `body` unless the mask holds in some lane.
    void if_any(const Vec& mask, const std::function<void()>& body);
    // Emits `while (counter < end) body();`, where the body advances the counter.
    void loop(const x86::Gp& counter, const Operand& end, const std::function<void()>& body);
};

}  // namespace gantry::cpu
