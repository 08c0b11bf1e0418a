#include <algorithm>
#include <vector>

#include "vector/elements.hpp"
#include "vector/operations.hpp"

namespace gantry::cpu {
namespace {

using asmjit::imm;

void store_packed(const Vec& value, const x86::Mem& start) {
    Emitter& emitter = *value.emitter;
    x86::Compiler& cc = emitter.cc;
    const std::int64_t bytes = gantry_type_bytes(value.type);
    const std::int64_t part_bytes =
        bytes * std::min(register_bytes / emitter.lane_bytes(value.wide), emitter.lanes);
    for (int at = 0; at < emitter.part_count(value.wide); ++at) {
        x86::Ymm part = emitter.in_register(value.part(at));
        if (bytes < emitter.lane_bytes(value.wide)) {
            // Packs each half of the register, then joins the halves.
            const x86::Ymm halves = cc.newYmm();
            cc.vpshufb(halves, part,
                       bytes == 1
                           ? emitter.table({0x0c080400, 0, 0, 0, 0x0c080400})
                           : emitter.table({0x05040100, 0x0d0c0908, 0, 0, 0x05040100, 0x0d0c0908}));
            part = cc.newYmm();
            cc.vpermd(part,
                      emitter.in_register(bytes == 1 ? emitter.table({0, 4})
                                                     : emitter.table({0, 1, 4, 5})),
                      halves);
        }
        const x86::Mem target = start.cloneAdjusted(at * part_bytes);
        switch (part_bytes) {
            case 4: cc.vmovss(target, part.xmm()); break;
            case 8: cc.vmovsd(target, part.xmm()); break;
            case 16: cc.vmovups(target, part.xmm()); break;
            default: cc.vmovups(target, part);
        }
    }
}

void store_masked(const Vec& value, const Vec& mask, const x86::Mem& start) {
    Emitter& emitter = *value.emitter;
    for (int at = 0; at < emitter.part_count(value.wide); ++at) {
        const x86::Ymm chosen = emitter.in_register(mask.part(at));
        emitter.cc.vmaskmovps(start.cloneAdjusted(std::int64_t{at} * register_bytes), chosen,
                              emitter.in_register(value.part(at)));
    }
}

// A masked store is slow on some processors, so a full register goes without.
void store_active(const Vec& value, const x86::Mem& start) {
    Emitter& emitter = *value.emitter;
    x86::Compiler& cc = emitter.cc;
    const asmjit::Label partial = cc.newLabel();
    const asmjit::Label done = cc.newLabel();
    cc.cmp(*emitter.active_lanes, emitter.lanes);
    cc.jne(partial);
    store_packed(value, start);
    cc.jmp(done);
    cc.bind(partial);
    store_masked(value, emitter.active_mask(value.wide), start);
    cc.bind(done);
}

Vec where_active(const Vec& mask) {
    Emitter& emitter = *mask.emitter;
    return emitter.active_lanes || emitter.lanes == 4 ? mask & emitter.active_mask(mask.wide)
                                                      : mask;
}

// One bit for each lane. If none is set, it jumps to `none`.
x86::Gp chosen_lanes(const Vec& mask, const asmjit::Label& none) {
    Emitter& emitter = *mask.emitter;
    x86::Compiler& cc = emitter.cc;
    const x86::Gp bits = emitter.general(imm(0));
    for (int at = emitter.part_count(mask.wide) - 1; at >= 0; --at) {
        const x86::Gp more = cc.newInt64();
        cc.emit(mask.wide ? Inst::kIdVmovmskpd : Inst::kIdVmovmskps, more.r32(),
                emitter.in_register(mask.part(at)));
        cc.shl(bits, mask.wide ? 4 : 8);
        cc.or_(bits, more);
    }
    cc.and_(bits.r32(), static_cast<std::int32_t>(UINT32_MAX >> (32 - emitter.lanes)));
    cc.jz(none);
    return bits;
}

// Calls body(lane) for each bit that is set, of which there is at least one.
void each_bit(x86::Compiler& cc, const x86::Gp& bits,
              const std::function<void(const Operand&)>& body) {
    const asmjit::Label again = cc.newLabel();
    cc.bind(again);
    const x86::Gp lane = cc.newInt64();
    cc.tzcnt(lane, bits);
    body(lane);
    const x86::Gp fewer = cc.newInt64();
    cc.lea(fewer, x86::ptr(bits, -1));
    cc.and_(bits, fewer);
    cc.jnz(again);
}

// Calls body(lane, element) for all lanes. With `chosen` bits, the others get a dummy element,
// which is quicker than a branch that cannot be predicted. Addresses are found several at a time,
// since virtual machines often forbid a load to pass a store whose address is not yet known.
void each_target(Emitter& emitter, Elements& elements, const x86::Gp& chosen,
                 const std::function<void(const Operand&, const x86::Mem&)>& body) {
    constexpr int batch = 4;
    x86::Compiler& cc = emitter.cc;
    const x86::Gp dummy = cc.newIntPtr();
    if (chosen.isValid()) {
        cc.lea(dummy, cc.newStack(8, 8));
    }
    for (int first = 0; first < emitter.lanes; first += batch) {
        std::vector<x86::Gp> addresses;
        for (int lane = first; lane < std::min(first + batch, emitter.lanes); ++lane) {
            const x86::Gp address = addresses.emplace_back(cc.newIntPtr());
            cc.lea(address, elements.at(imm(lane)));
            if (chosen.isValid()) {
                cc.bt(chosen, lane);
                cc.cmovnc(address, dummy);
            }
        }
        for (int lane = first; const x86::Gp& address : addresses) {
            body(imm(lane++), x86::ptr(address, 0, elements.bytes()));
        }
    }
}

void add_to(x86::Compiler& cc, gantry_type type, const x86::Mem& element, const x86::Mem& amount) {
    const bool wide = is_wide(type);
    if (gantry_type_is_float(type) == 0) {
        const x86::Gp value = wide ? cc.newInt64() : cc.newInt32();
        cc.mov(value, amount);
        cc.add(element, value);
        return;
    }
    const x86::Xmm sum = cc.newXmm();
    cc.emit(wide ? Inst::kIdVmovsd : Inst::kIdVmovss, sum, element);
    cc.emit(wide ? Inst::kIdVaddsd : Inst::kIdVaddss, sum, sum, amount);
    cc.emit(wide ? Inst::kIdVmovsd : Inst::kIdVmovss, element, sum);
}

void raise_to(x86::Compiler& cc, gantry_type type, const x86::Mem& element, const x86::Mem& least) {
    const x86::Gp value = is_wide(type) ? cc.newInt64() : cc.newInt32();
    const x86::Gp seen = is_wide(type) ? cc.newInt64() : cc.newInt32();
    const asmjit::Label again = cc.newLabel();
    const asmjit::Label done = cc.newLabel();
    cc.mov(value, least);
    cc.bind(again);
    cc.mov(seen, element);
    cc.cmp(seen, value);
    cc.emit(gantry_type_is_signed(type) != 0 ? Inst::kIdJge : Inst::kIdJae, done);
    cc.lock().cmpxchg(element, value, seen);
    cc.jne(again);
    cc.bind(done);
}

void store_one_by_one(Elements& elements, const Vec& value, const Vec& where,
                      gantry_combine combine) {
    Emitter& emitter = *value.emitter;
    x86::Compiler& cc = emitter.cc;
    const asmjit::Label done = cc.newLabel();
    const x86::Gp bits = where ? chosen_lanes(where_active(where), done) : x86::Gp();
    const x86::Mem values = elements.spill(value);
    const auto store_lane = [&](const Operand& lane, const x86::Mem& target) {
        const x86::Mem source =
            sized(Elements::item(values, lane, emitter.lane_bytes(value.wide)), elements.bytes());
        switch (combine) {
            case GANTRY_COMBINE_SUM: add_to(cc, value.type, target, source); break;
            case GANTRY_COMBINE_MAX: raise_to(cc, value.type, target, source); break;
            default: elements.copy_element(target, source);
        }
    };
    const auto store_in_place = [&](const Operand& lane) { store_lane(lane, elements.at(lane)); };
    const bool scatters = elements.are_indexed() && !emitter.active_lanes;
    // An atomic step would wait for each miss of the cache in turn.
    if (scatters && combine == GANTRY_COMBINE_MAX) {
        elements.each_lane([&](const Operand& lane) { cc.prefetcht0(elements.at(lane)); });
    }
    if (scatters && (!where || combine == GANTRY_COMBINE_NONE)) {
        each_target(emitter, elements, bits, store_lane);
    } else if (!where) {
        elements.each_lane(store_in_place);
    } else {
        each_bit(cc, bits, store_in_place);
    }
    cc.bind(done);
}

}  // namespace

void store_interleaved(Access access, std::span<const Vec> values) {
    Emitter& emitter = *values[0].emitter;
    const x86::Mem start = Elements(emitter, std::move(access)).first();
    const int count = static_cast<int>(values.size());
    const int words = values[0].wide ? 2 : 1;  // Of an element.
    for (int at = 0; at < count * emitter.part_count(values[0].wide); ++at) {
        std::array<std::int32_t, 8> sources{};
        std::vector<int> taken_from(count);
        for (int word = 0; word < 8; ++word) {
            const int element = ((at % count * 8) + word) / words;
            sources[word] = (element / count * words) + (word % words);
            taken_from[element % count] |= 1 << word;
        }
        const x86::Ymm order = emitter.in_register(emitter.table(sources));
        const x86::Ymm mixed = emitter.cc.newYmm();
        for (int which = 0; which < count; ++which) {
            const x86::Ymm moved = which == 0 ? mixed : emitter.cc.newYmm();
            emitter.cc.emit(Inst::kIdVpermps, moved, order, values[which].part(at / count));
            if (which != 0) {
                emitter.cc.vblendps(mixed, mixed, moved, taken_from[which]);
            }
        }
        emitter.cc.vmovups(start.cloneAdjusted(std::int64_t{at} * register_bytes), mixed);
    }
}

void store(Access access, const Vec& value, const Vec& where, gantry_combine combine) {
    if (value.type == GANTRY_BOOL) {
        store(std::move(access), cast(GANTRY_UINT8, value), where, combine);
        return;
    }
    Emitter& emitter = *value.emitter;
    Elements elements(emitter, std::move(access));
    const bool is_packed =
        combine == GANTRY_COMBINE_NONE && elements.are_spaced(emitter.lanes == 1 ? 0 : 1);
    const bool can_mask = is_packed && elements.bytes() >= 4;
    if (can_mask && where && emitter.lanes > 1) {
        store_masked(value, where_active(mask_of_width(where, value.wide)), elements.first());
    } else if (can_mask && !where && emitter.active_lanes) {
        store_active(value, elements.first());
    } else if (is_packed && !where && !emitter.active_lanes &&
               elements.bytes() * emitter.lanes >= 4) {
        store_packed(value, elements.first());
    } else {
        store_one_by_one(elements, value, where, combine);
    }
}

}  // namespace gantry::cpu
