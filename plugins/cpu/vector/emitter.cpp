#include "vector/emitter.hpp"

#include <bit>

#include "gantry/evaluate.h"

namespace gantry::cpu {
namespace {

// The operand whose shape the result has.
Vec fullest(const Vec& a, const Vec& b) { return a.uniform && b ? b : a; }

}  // namespace

Vec Vec::as(gantry_type other) const {
    Vec result = *this;
    result.type = other;
    result.known.reset();
    return result;
}

Vec Vec::only(int at) const {
    Vec result = *this;
    result.parts[0] = part(at);
    result.count = 1;
    return result;
}

x86::Mem Emitter::table(const std::array<std::int32_t, 8>& words) {
    return cc.newConst(asmjit::ConstPoolScope::kLocal, words.data(), sizeof words);
}

Vec Emitter::constant(gantry_type type, gantry_scalar value) {
    const std::uint64_t bits = type == GANTRY_BOOL ? 0 - value.u : value.u;
    const auto low = static_cast<std::int32_t>(has_byte_lanes ? (bits & 0xff) * 0x01010101 : bits);
    const auto high = is_wide(type) ? static_cast<std::int32_t>(bits >> 32) : low;
    return {.emitter = this,
            .type = type,
            .wide = is_wide(type),
            .uniform = true,
            .parked = true,
            .known = value,
            .count = 1,
            .parts = {table({low, high, low, high, low, high, low, high})}};
}

Vec Emitter::number(gantry_type type, double value) {
    return constant(type, gantry_cast(type, GANTRY_FLOAT64, {.f64 = value}));
}

Vec Emitter::broadcast(gantry_type type, const Operand& source) {
    const Vec result = fresh_like(
        {.emitter = this, .type = type, .wide = is_wide(type), .uniform = true, .count = 1});
    Operand from = source;
    if (source.isReg()) {
        from = cc.newXmm();
        cc.vmovq(from.as<x86::Xmm>(), source.as<x86::Gp>());
    } else {
        from.as<x86::Mem>().setSize(0);
    }
    cc.emit(
        form({Inst::kIdVpbroadcastd, Inst::kIdVpbroadcastq, Inst::kIdVpbroadcastb}, result.wide),
        result.parts[0], from);
    return type == GANTRY_BOOL ? emit({Inst::kIdVpcmpgtd, Inst::kIdVpcmpgtq, Inst::kIdVpcmpgtb},
                                      result, constant(GANTRY_INT32, {}))
                               : result;
}

Vec Emitter::lane_numbers(gantry_type type) {
    Vec result{.emitter = this,
               .type = type,
               .wide = is_wide(type),
               .parked = true,
               .count = part_count(is_wide(type))};
    for (int at = 0; at < result.count; ++at) {
        const int first = at * (result.wide ? 4 : 8);
        result.parts[at] = result.wide ? table({first, 0, first + 1, 0, first + 2, 0, first + 3, 0})
                                       : table({first, first + 1, first + 2, first + 3, first + 4,
                                                first + 5, first + 6, first + 7});
    }
    return result;
}

Vec Emitter::active_mask(bool wide) {
    // A window onto a run of ones that is followed by a run of zeros.
    static constexpr std::array<std::int64_t, 16> edge{-1, -1, -1, -1, -1, -1, -1, -1};
    const x86::Gp back = general(asmjit::imm(active_lanes ? 0 : -lanes));
    if (active_lanes) {
        cc.sub(back, *active_lanes);
    }
    return lying_at({.emitter = this, .wide = wide, .count = part_count(wide)},
                    x86::ptr(general(asmjit::imm(&edge[8])), back,
                             std::countr_zero<unsigned>(lane_bytes(wide))));
}

x86::Gp Emitter::first_lane(const Vec& value) {
    const x86::Gp result = cc.newInt64();
    const x86::Xmm low = in_register(value.part(0)).xmm();
    // If `low` were spilled, AsmJit 1.9 would give a vmovq a memory operand that it cannot have.
    if (value.wide) {
        cc.vpextrq(result, low, 0);
    } else {
        cc.vpextrd(result.r32(), low, 0);
        cc.movsxd(result, result.r32());
    }
    return result;
}

Vec Emitter::fresh(gantry_type type, bool wide) {
    return fresh_like({.emitter = this, .type = type, .wide = wide, .count = part_count(wide)});
}

Vec Emitter::fresh_like(const Vec& model) {
    Vec result = model.as(model.type);
    result.parked = false;
    for (int at = 0; at < result.count; ++at) {
        result.parts[at] = cc.newYmm();
    }
    return result;
}

Vec Emitter::lying_at(const Vec& model, const x86::Mem& start) {
    Vec result = model.as(model.type);
    result.parked = false;
    for (int at = 0; at < result.count; ++at) {
        result.parts[at] = start.cloneAdjusted(std::int64_t{at} * register_bytes);
    }
    return result;
}

x86::Ymm Emitter::in_register(const Operand& part) {
    if (part.isReg()) {
        return part.as<x86::Ymm>();
    }
    const x86::Ymm result = cc.newYmm();
    cc.vmovups(result, part.as<x86::Mem>());
    return result;
}

x86::Gp Emitter::general(const Operand& source) {
    if (source.isReg()) {
        return source.as<x86::Gp>();
    }
    const x86::Gp result = cc.newInt64();
    cc.emit(Inst::kIdMov, result, source);
    return result;
}

Vec Emitter::copy(const Vec& value) {
    Vec result = fresh_like(value);
    assign(result, value);
    result.known = value.known;
    return result;
}

void Emitter::assign(const Vec& target, const Vec& value) {
    for (int at = 0; at < target.count; ++at) {
        if (target.parts[at].isMem()) {
            cc.vmovups(target.parts[at].as<x86::Mem>(), in_register(value.part(at)));
        } else if (value.part(at).isMem()) {
            cc.emit(Inst::kIdVmovups, target.parts[at], value.part(at));
        } else {
            cc.emit(Inst::kIdVmovaps, target.parts[at], value.part(at));
        }
    }
}

Vec Emitter::park(const Vec& value) {
    if (value.parked) {
        return value;
    }
    Vec result = lying_at(value, cc.newStack(value.count * register_bytes, register_bytes));
    assign(result, value);
    result.parked = true;
    return result;
}

x86::Mem Emitter::park(const x86::Gp& value) {
    x86::Mem slot = cc.newStack(8, 8);
    slot.setSize(8);
    cc.mov(slot, value);
    return slot;
}

Vec Emitter::emit(Forms forms, const Vec& a, const Vec& b, const Operand& last) {
    Vec result = fresh_like(fullest(a, b));
    result.type = a.type;
    const Operand shared = a.uniform ? in_register(a.part(0)) : Operand();
    for (int at = 0; at < result.count; ++at) {
        std::array<Operand, 4> operands{result.parts[at],
                                        a.uniform ? shared : in_register(a.part(at))};
        std::size_t count = 2;
        if (b) {
            operands[count++] = b.part(at);
        }
        if (!last.isNone()) {
            operands[count++] = last;
        }
        cc.emitOpArray(form(forms, result.wide), operands.data(), count);
    }
    return result;
}

// Only the last operand of an instruction may be in memory.
Vec Emitter::emit_commutative(Forms forms, const Vec& a, const Vec& b) {
    return a.part(0).isMem() && b.part(0).isReg() ? emit(forms, b, a).as(a.type)
                                                  : emit(forms, a, b);
}

Vec Emitter::blend(const Vec& mask, const Vec& yes, const Vec& no) {
    Vec result = fresh_like(fullest(fullest(yes, no), mask));
    result.type = yes.type;
    for (int at = 0; at < result.count; ++at) {
        const x86::Ymm otherwise = in_register(no.part(at));
        cc.emit(has_byte_lanes ? Inst::kIdVpblendvb : Inst::kIdVblendvps, result.parts[at],
                otherwise, yes.part(at), in_register(mask.part(at)));
    }
    return result;
}

Vec Emitter::fused(const Vec& a, const Vec& b, const Vec& c) {
    const Vec result = fresh_like(fullest(fullest(a, b), c));
    assign(result, c);
    for (int at = 0; at < result.count; ++at) {
        cc.emit(result.wide ? Inst::kIdVfmadd231pd : Inst::kIdVfmadd231ps, result.parts[at],
                in_register(a.part(at)), b.part(at));
    }
    return result;
}

void Emitter::if_any(const Vec& mask, const std::function<void()>& body) {
    const x86::Ymm any = copy(mask.only(0)).parts[0].as<x86::Ymm>();
    for (int at = 1; at < mask.count; ++at) {
        cc.emit(Inst::kIdVpor, any, any, mask.parts[at]);
    }
    const asmjit::Label after = cc.newLabel();
    cc.vptest(any, any);
    cc.jz(after);
    body();
    cc.bind(after);
}

void Emitter::loop(const x86::Gp& counter, const Operand& end, const std::function<void()>& body) {
    const asmjit::Label again = cc.newLabel();
    const asmjit::Label done = cc.newLabel();
    cc.emit(Inst::kIdCmp, counter, end);
    cc.jge(done);
    cc.bind(again);
    body();
    cc.emit(Inst::kIdCmp, counter, end);
    cc.jl(again);
    cc.bind(done);
}

}  // namespace gantry::cpu
