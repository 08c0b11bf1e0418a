#include "vector/memory.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "vector/operations.hpp"

namespace gantry::cpu {
namespace {

using asmjit::imm;

// Up to this size, the strides of all lanes fit in an instruction's displacement.
constexpr std::int64_t largest_near_stride = 1 << 24;

x86::Mem sized(x86::Mem memory, int bytes) {
    memory.setSize(bytes);
    return memory;
}

// Finds the elements of an Access.
class Elements {
public:
    Elements(Emitter& emitter, Access access)
        : emitter_(emitter),
          cc_(emitter.cc),
          access_(std::move(access)),
          bytes_(static_cast<int>(gantry_type_bytes(access_.type))),
          shift_(std::countr_zero<unsigned>(bytes_)) {
        if (access_.moved_by && access_.moved_by.uniform) {
            const x86::Gp moved = cc_.newIntPtr();
            cc_.lea(moved, x86::ptr(access_.base, emitter.first_lane(access_.moved_by), shift_));
            access_.base = moved;
            access_.moved_by = {};
        }
        if (access_.stride.isImm() && std::abs(fixed_stride()) > largest_near_stride) {
            access_.stride = emitter.park(emitter.general(access_.stride));
        }
        if (!has_stride(0) && !has_stride(1)) {
            const x86::Gp start = scaled(access_.position);
            cc_.add(start, access_.base);
            access_.base = start;
        }
        if (access_.moved_by) {
            indices_ = spill(access_.moved_by);
        }
        for (int done = 0; access_.fetch_ahead != 0 && done < emitter.lanes * fixed_stride();
             done += 64) {
            cc_.prefetcht0(first().cloneAdjusted(access_.fetch_ahead + done));
        }
    }

    [[nodiscard]] int bytes() const { return bytes_; }
    [[nodiscard]] bool are_indexed() const { return static_cast<bool>(access_.moved_by); }

    // Whether the lanes are just this many elements apart.
    [[nodiscard]] bool are_spaced(std::int64_t elements) const {
        return has_stride(elements) && !access_.moved_by;
    }

    [[nodiscard]] x86::Mem first() const {
        return has_stride(1)
                   ? x86::ptr(access_.base, access_.position, shift_, access_.displacement)
                   : x86::ptr(access_.base, access_.displacement);
    }

    // `lane` is an immediate or a register.
    x86::Mem at(const Operand& lane) {
        const bool is_near = lane.isImm() && access_.stride.isImm();
        const std::int64_t step = is_near ? lane.as<asmjit::Imm>().value() * fixed_stride() : 0;
        x86::Mem address = first().cloneAdjusted(step);
        if (!is_near && !has_stride(0)) {
            address = moved(address, scaled(emitter_.general(lane)), 0);
        }
        if (access_.moved_by) {
            const x86::Gp index = cc_.newInt64();
            const bool wide = access_.moved_by.wide;
            cc_.emit(wide ? Inst::kIdMov : Inst::kIdMovsxd, index,
                     item(indices_, lane, wide ? 8 : 4));
            address = moved(address, index, shift_);
        }
        return sized(address, bytes_);
    }

    x86::Mem new_array() { return cc_.newStack(std::max(emitter_.lanes, 8) * 8, register_bytes); }

    x86::Mem spill(const Vec& value) {
        const x86::Mem array = new_array();
        Vec model = value;
        model.uniform = false;
        model.count = emitter_.part_count(value.wide);
        emitter_.assign(Emitter::lying_at(model, array), value);
        return array;
    }

    static x86::Mem item(x86::Mem array, const Operand& lane, int bytes) {
        if (lane.isImm()) {
            array.addOffset(lane.as<asmjit::Imm>().value() * bytes);
        } else {
            array.setIndex(lane.as<x86::Gp>(), std::countr_zero<unsigned>(bytes));
        }
        return sized(array, bytes);
    }

    void copy_element(const x86::Mem& to, const x86::Mem& from) {
        const x86::Gp value = cc_.newInt64();
        cc_.emit(bytes_ < 4 ? Inst::kIdMovzx : Inst::kIdMov, bytes_ == 8 ? value : value.r32(),
                 from);
        cc_.mov(to, part_of(value));
    }

    [[nodiscard]] x86::Gp part_of(const x86::Gp& whole) const {
        return std::array<x86::Gp, 4>{whole.r8(), whole.r16(), whole.r32(), whole.r64()}[shift_];
    }

    // Calls body(lane) for each active lane.
    void each_lane(const std::function<void(const Operand&)>& body) {
        if (!emitter_.active_lanes) {
            for (int lane = 0; lane < emitter_.lanes; ++lane) {
                body(imm(lane));
            }
            return;
        }
        const x86::Gp lane = emitter_.general(imm(0));
        emitter_.loop(lane, *emitter_.active_lanes, [&] {
            body(lane);
            cc_.inc(lane);
        });
    }

private:
    [[nodiscard]] std::int64_t fixed_stride() const {
        return access_.stride.as<asmjit::Imm>().value();
    }

    [[nodiscard]] bool has_stride(std::int64_t elements) const {
        return access_.stride.isImm() && fixed_stride() == elements * bytes_;
    }

    x86::Gp scaled(const x86::Gp& count) {
        const x86::Gp result = emitter_.general(access_.stride);
        cc_.imul(result, count);
        return result;
    }

    x86::Mem moved(x86::Mem address, const x86::Gp& index, int shift) {
        if (address.hasIndex()) {
            const x86::Gp base = cc_.newIntPtr();
            cc_.lea(base, address);
            address = x86::ptr(base);
        }
        address.setIndex(index, shift);
        return address;
    }

    Emitter& emitter_;
    x86::Compiler& cc_;
    Access access_;
    int bytes_;
    int shift_;
    x86::Mem indices_;
};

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

// By way of the stack. Short elements that lie together are copied four bytes at a time.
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
    const x86::Mem array = elements.spill(start);
    emitter.loop(first, *emitter.active_lanes, [&] {
        elements.copy_element(Elements::item(array, first, elements.bytes()), elements.at(first));
        cc.inc(first);
    });
    return load_packed(emitter, type, array);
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
