#include <algorithm>

#include "vector/elements.hpp"
#include "vector/operations.hpp"

namespace gantry::cpu {
namespace {

using asmjit::imm;

// The instruction that extends packed elements of one or two bytes to 32-bit lanes.
InstId extension_of(gantry_type type) {
    const bool is_signed = gantry_type_is_signed(type) != 0;
    if (gantry_type_bytes(type) == 1) {
        return is_signed ? Inst::kIdVpmovsxbd : Inst::kIdVpmovzxbd;
    }
    return is_signed ? Inst::kIdVpmovsxwd : Inst::kIdVpmovzxwd;
}

// A register that holds only four narrow lanes is used by halves.
Operand fitted(const Vec& value, const x86::Ymm& part) {
    return !value.wide && value.emitter->lanes < 8 ? Operand(part.xmm()) : Operand(part);
}

Vec load_packed(Emitter& emitter, gantry_type type, const x86::Mem& start) {
    const std::int64_t bytes = gantry_type_bytes(type);
    const Vec result = emitter.fresh(type, is_wide(type));
    if (bytes * emitter.lanes >= register_bytes && bytes == emitter.lane_bytes(result.wide)) {
        return Emitter::lying_at(result, start);
    }
    for (int at = 0; at < result.count; ++at) {
        emitter.cc.emit(bytes < 4 ? extension_of(type) : Inst::kIdVmovups,
                        fitted(result, result.parts[at].as<x86::Ymm>()),
                        start.cloneAdjusted(8 * bytes * at));
    }
    return result;
}

Vec load_masked(Emitter& emitter, gantry_type type, const x86::Mem& start) {
    const Vec mask = emitter.active_mask(is_wide(type));
    return emitter.emit(Inst::kIdVmaskmovps, mask, Emitter::lying_at(mask, start)).as(type);
}

// Short elements that lie together are read four bytes at a time, and all others one by one.
Vec load_active(Emitter& emitter, gantry_type type, Elements& elements) {
    x86::Compiler& cc = emitter.cc;
    const x86::Gp first = emitter.general(imm(0));
    Vec start = emitter.number(type, 0);
    if (elements.are_spaced(1)) {
        const int per_word = 4 / elements.bytes();
        cc.mov(first, *emitter.active_lanes);
        cc.and_(first, -per_word);
        std::array<std::int32_t, 8> word_starts{};
        std::ranges::generate(word_starts, [&, word = 0]() mutable { return per_word * word++; });
        const x86::Ymm whole = cc.newYmm();
        cc.vmovq(whole.xmm(), first);
        cc.vpbroadcastd(whole, whole.xmm());
        cc.vpcmpgtd(whole, whole, emitter.table(word_starts));
        start.parts[0] = cc.newYmm();
        cc.vmaskmovps(start.parts[0].as<x86::Ymm>(), whole, elements.first());
    }
    const auto by_way_of_the_stack = [&] {
        const x86::Mem array = elements.spill(start);
        emitter.loop(first, *emitter.active_lanes, [&] {
            elements.copy_element(Elements::item(array, first, elements.bytes()),
                                  elements.at(first));
            cc.inc(first);
        });
        return load_packed(emitter, type, array);
    };
    if (!emitter.has_byte_lanes) {
        return by_way_of_the_stack();
    }
    const asmjit::Label done = cc.newLabel();
    cc.cmp(first, *emitter.active_lanes);
    cc.je(done);
    emitter.assign(start, by_way_of_the_stack());
    cc.bind(done);
    return Vec{.emitter = &emitter, .type = type, .count = 1, .parts = start.parts};
}

Vec load_one(Emitter& emitter, gantry_type type, const x86::Mem& element) {
    const int bytes = static_cast<int>(gantry_type_bytes(type));
    if (bytes >= 4) {
        return emitter.broadcast(type, element);
    }
    const x86::Gp value = emitter.cc.newInt64();
    emitter.cc.emit(gantry_type_is_signed(type) != 0 ? Inst::kIdMovsx : Inst::kIdMovzx, value,
                    sized(element, bytes));
    return emitter.broadcast(type, value);
}

Vec load_reversed(Emitter& emitter, gantry_type type, const x86::Mem& first) {
    Vec parts = emitter.fresh(type, is_wide(type));
    for (int at = 0; at < parts.count; ++at) {
        parts.parts[at] = first.cloneAdjusted(std::int64_t{gantry_type_bytes(type)} -
                                              (std::int64_t{at + 1} * register_bytes));
    }
    const Vec swapped = emitter.emit(Inst::kIdVpermpd, parts, {}, imm(0x1b));
    return parts.wide ? swapped : emitter.emit(Inst::kIdVpermilps, swapped, {}, imm(0xb1));
}

// The second load of each pair starts one element early, so that it ends at the last one wanted.
Vec load_every_other(Emitter& emitter, gantry_type type, const x86::Mem& first) {
    const Vec mixed = emitter.fresh(type, is_wide(type));
    for (int at = 0; at < mixed.count; ++at) {
        const x86::Mem low = first.cloneAdjusted(std::int64_t{at} * 2 * register_bytes);
        emitter.cc.emit(mixed.wide ? Inst::kIdVshufpd : Inst::kIdVshufps, mixed.parts[at],
                        emitter.in_register(low),
                        low.cloneAdjusted(register_bytes - gantry_type_bytes(type)),
                        imm(mixed.wide ? 0x0a : 0xd8));
    }
    return emitter.emit(Inst::kIdVpermpd, mixed, {}, imm(0xd8));
}

// Broadcasts and blends are as quick as a gather instruction, and on many processors quicker.
Vec load_one_by_one(Emitter& emitter, gantry_type type, Elements& elements) {
    x86::Compiler& cc = emitter.cc;
    const Vec result = emitter.fresh(type, is_wide(type));
    const int per_part = std::min(result.wide ? 4 : 8, emitter.lanes);
    for (int at = 0; at < result.count; ++at) {
        const x86::Ymm part = result.parts[at].as<x86::Ymm>();
        if (elements.bytes() < 4) {
            cc.vpxor(part, part, part);
        }
        for (int lane = 0; lane < per_part; ++lane) {
            const x86::Mem element = elements.at(imm((at * per_part) + lane));
            if (elements.bytes() < 4) {
                cc.emit(elements.bytes() == 1 ? Inst::kIdVpinsrb : Inst::kIdVpinsrw, part.xmm(),
                        part.xmm(), element, imm(lane));
                continue;
            }
            const x86::Ymm spread = lane == 0 ? part : cc.newYmm();
            cc.emit(result.wide ? Inst::kIdVbroadcastsd : Inst::kIdVbroadcastss, spread, element);
            if (lane != 0) {
                cc.emit(result.wide ? Inst::kIdVblendpd : Inst::kIdVblendps, part, part, spread,
                        imm(1 << lane));
            }
        }
        if (elements.bytes() < 4) {
            cc.emit(extension_of(type), part, part.xmm());
        }
    }
    return result;
}

}  // namespace

Vec load(Emitter& emitter, Access access) {
    const gantry_type type = access.type;
    if (type == GANTRY_BOOL) {
        access.type = GANTRY_UINT8;
        const Vec bytes = load(emitter, std::move(access));
        return like(bytes, 0) < bytes;
    }
    Elements elements(emitter, std::move(access));
    if (elements.are_spaced(0)) {
        return load_one(emitter, type, elements.first());
    }
    if (emitter.active_lanes) {
        if (elements.are_spaced(1) && elements.bytes() >= 4) {
            return load_masked(emitter, type, elements.first());
        }
        return load_active(emitter, type, elements);
    }
    if (elements.are_spaced(1)) {
        return load_packed(emitter, type, elements.first());
    }
    if (elements.bytes() >= 4 && elements.bytes() * emitter.lanes >= register_bytes) {
        if (elements.are_spaced(-1)) {
            return load_reversed(emitter, type, elements.first());
        }
        if (elements.are_spaced(2)) {
            return load_every_other(emitter, type, elements.first());
        }
    }
    return load_one_by_one(emitter, type, elements);
}

}  // namespace gantry::cpu
