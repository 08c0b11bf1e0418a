#include "vector/elements.hpp"

#include <algorithm>
#include <bit>

namespace gantry::cpu {
namespace {

using asmjit::imm;

// Up to this size, the strides of all lanes fit in an instruction's displacement.
constexpr std::int64_t largest_near_stride = 1 << 24;

}  // namespace

Elements::Elements(Emitter& emitter, Access access)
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

bool Elements::are_spaced(std::int64_t elements) const {
    return has_stride(elements) && !access_.moved_by;
}

x86::Mem Elements::first() const {
    return has_stride(1) ? x86::ptr(access_.base, access_.position, shift_, access_.displacement)
                         : x86::ptr(access_.base, access_.displacement);
}

x86::Mem Elements::at(const Operand& lane) {
    const bool is_near = lane.isImm() && access_.stride.isImm();
    const std::int64_t step = is_near ? lane.as<asmjit::Imm>().value() * fixed_stride() : 0;
    x86::Mem address = first().cloneAdjusted(step);
    if (!is_near && !has_stride(0)) {
        address = moved(address, scaled(emitter_.general(lane)), 0);
    }
    if (access_.moved_by) {
        const x86::Gp index = cc_.newInt64();
        const bool wide = access_.moved_by.wide;
        cc_.emit(wide ? Inst::kIdMov : Inst::kIdMovsxd, index, item(indices_, lane, wide ? 8 : 4));
        address = moved(address, index, shift_);
    }
    return sized(address, bytes_);
}

x86::Mem Elements::spill(const Vec& value) {
    const x86::Mem array = cc_.newStack(std::max(emitter_.lanes, 8) * 8, register_bytes);
    Vec model = value;
    model.uniform = false;
    model.count = emitter_.part_count(value.wide);
    emitter_.assign(Emitter::lying_at(model, array), value);
    return array;
}

x86::Mem Elements::item(x86::Mem array, const Operand& lane, int bytes) {
    if (lane.isImm()) {
        array.addOffset(lane.as<asmjit::Imm>().value() * bytes);
    } else {
        array.setIndex(lane.as<x86::Gp>(), std::countr_zero<unsigned>(bytes));
    }
    return sized(array, bytes);
}

void Elements::copy_element(const x86::Mem& to, const x86::Mem& from) {
    const x86::Gp value = cc_.newInt64();
    cc_.emit(bytes_ < 4 ? Inst::kIdMovzx : Inst::kIdMov, bytes_ == 8 ? value : value.r32(), from);
    cc_.mov(to, part_of(value));
}

x86::Gp Elements::part_of(const x86::Gp& whole) const {
    return std::array<x86::Gp, 4>{whole.r8(), whole.r16(), whole.r32(), whole.r64()}[shift_];
}

void Elements::each_lane(const std::function<void(const Operand&)>& body) {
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

std::int64_t Elements::fixed_stride() const { return access_.stride.as<asmjit::Imm>().value(); }

bool Elements::has_stride(std::int64_t elements) const {
    return access_.stride.isImm() && fixed_stride() == elements * bytes_;
}

x86::Gp Elements::scaled(const x86::Gp& count) {
    const x86::Gp result = emitter_.general(access_.stride);
    cc_.imul(result, count);
    return result;
}

x86::Mem Elements::moved(x86::Mem address, const x86::Gp& index, int shift) {
    if (address.hasIndex()) {
        const x86::Gp base = cc_.newIntPtr();
        cc_.lea(base, address);
        address = x86::ptr(base);
    }
    address.setIndex(index, shift);
    return address;
}

}  // namespace gantry::cpu
