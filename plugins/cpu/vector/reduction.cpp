#include "vector/reduction.hpp"

#include <cmath>
#include <vector>

#include "core/kernel.hpp"
#include "gantry/evaluate.h"
#include "vector/operations.hpp"

namespace gantry::cpu {
namespace {

using asmjit::imm;

gantry_op op_of(gantry_combine combine, gantry_type type) {
    if (finds_position(combine)) {
        return combine == GANTRY_COMBINE_ARGMIN ? GANTRY_OP_MINIMUM : GANTRY_OP_MAXIMUM;
    }
    return combining_op(combine, type);
}

gantry_type position_type(const Vec& value) { return value.wide ? GANTRY_INT64 : GANTRY_INT32; }

Vec join_lanes(gantry_op op, Vec value) {
    Emitter& emitter = *value.emitter;
    value = apply(op, value, emitter.emit(Inst::kIdVpermpd, value, {}, imm(0x4e)));
    value = apply(op, value, emitter.emit(Inst::kIdVpermilps, value, {}, imm(0x4e)));
    if (!value.wide) {
        value = apply(op, value, emitter.emit(Inst::kIdVpermilps, value, {}, imm(0xb1)));
    }
    for (int bits = 16; emitter.has_byte_lanes && bits >= 8; bits /= 2) {
        value = apply(op, value, emitter.emit(Inst::kIdVpsrld, value, {}, imm(bits)));
    }
    Vec result = emitter.fresh_like(value);
    emitter.cc.emit(
        emitter.form({Inst::kIdVbroadcastss, Inst::kIdVbroadcastsd, Inst::kIdVpbroadcastb},
                     value.wide),
        result.parts[0], value.parts[0].as<x86::Ymm>().xmm());
    result.uniform = true;
    return result;
}

}  // namespace

Reduction::Reduction(Emitter& emitter, gantry_combine combine, gantry_type type, bool across_lanes)
    : emitter_(emitter),
      fed_type_(type),
      type_(type != GANTRY_BOOL      ? type
            : emitter.has_byte_lanes ? gantry_type{GANTRY_INT8}
                                     : gantry_type{GANTRY_INT32}),
      op_(op_of(combine, type)),
      finds_position_(finds_position(combine)),
      across_lanes_(across_lanes) {}

bool Reduction::is_float_sum() const {
    return op_ == GANTRY_OP_ADD && gantry_type_is_float(type_) != 0;
}

Vec Reduction::identity() const {
    if (op_ != GANTRY_OP_MINIMUM && op_ != GANTRY_OP_MAXIMUM) {
        return emitter_.number(type_, op_ == GANTRY_OP_MULTIPLY || op_ == GANTRY_OP_AND ? 1 : 0);
    }
    if (gantry_type_is_float(type_) != 0) {
        return emitter_.number(type_, op_ == GANTRY_OP_MINIMUM ? HUGE_VAL : -HUGE_VAL);
    }
    const std::uint64_t least =
        gantry_type_is_signed(type_) != 0 ? 1ULL << ((8 * gantry_type_bytes(type_)) - 1) : 0;
    return emitter_.constant(type_,
                             gantry_from_bits(type_, op_ == GANTRY_OP_MINIMUM ? ~least : least));
}

Partial Reduction::start() const {
    Vec value = emitter_.fresh(type_, is_wide(type_));
    value.uniform = emitter_.lanes == 1 && !across_lanes_;
    emitter_.assign(value, identity());
    if (!finds_position_) {
        return {value};
    }
    const Vec position = emitter_.fresh_like(value).as(position_type(value));
    emitter_.assign(position, like(position, 0));
    return {value, position};
}

Partial Reduction::merge(const Partial& earlier, const Partial& later) const {
    if (!finds_position_) {
        return {apply(op_, earlier.value, later.value)};
    }
    const Vec& lower = op_ == GANTRY_OP_MINIMUM ? later.value : earlier.value;
    const Vec& upper = op_ == GANTRY_OP_MINIMUM ? earlier.value : later.value;
    const Vec is_better = gantry_type_is_float(type_) != 0
                              ? compare_floats(Compare::not_at_least, lower, upper) &
                                    compare_floats(Compare::ordered, earlier.value, earlier.value)
                              : lower < upper;
    return {select(is_better, later.value, earlier.value),
            select(is_better, later.extra, earlier.extra)};
}

void Reduction::feed(const Partial& running, const Vec& values, const x86::Gp& fed) const {
    Partial incoming{cast(type_, values)};
    if (finds_position_) {
        incoming.extra = emitter_.broadcast(running.extra.type, fed);
    }
    if (across_lanes_) {
        const bool wide = is_wide(type_);
        if (emitter_.active_lanes || (!wide && emitter_.lanes < 8)) {
            incoming.value = select(emitter_.active_mask(wide), incoming.value, identity());
        }
        if (finds_position_) {
            incoming.extra = incoming.extra + emitter_.lane_numbers(running.extra.type);
        }
        // The parts are merged in pairs first, so that only one step waits for the last feed.
        std::vector<Partial> parts(emitter_.part_count(wide));
        for (int at = 0; at < std::ssize(parts); ++at) {
            parts[at] = {incoming.value.only(at), incoming.extra.only(at)};
        }
        for (std::size_t width = 1; width < parts.size(); width *= 2) {
            for (std::size_t at = 0; at + width < parts.size(); at += 2 * width) {
                parts[at] = merge(parts[at], parts[at + width]);
            }
        }
        incoming = parts[0];
    }
    const Partial next = merge(running, incoming);
    emitter_.assign(running.value, next.value);
    if (finds_position_) {
        emitter_.assign(running.extra, next.extra);
    }
}

bool Reduction::can_settle() const {
    return across_lanes_ && fed_type_ == GANTRY_BOOL && !finds_position_;
}

void Reduction::jump_unless_settled(const Partial& running, const asmjit::Label& target) const {
    const x86::Ymm changed = (running.value ^ identity()).parts[0].as<x86::Ymm>();
    emitter_.cc.vptest(changed, changed);
    emitter_.cc.jz(target);
}

Partial Reduction::finish(const Partial& running, const Operand& first_position) const {
    Partial result = running;
    if (across_lanes_) {
        result.value = join_lanes(op_, running.value);
    }
    if (!finds_position_) {
        return result;
    }
    if (across_lanes_) {
        const Vec is_extreme = apply(GANTRY_OP_EQUAL, running.value, result.value) |
                               apply(GANTRY_OP_NOT_EQUAL, running.value, running.value);
        result.extra = join_lanes(
            GANTRY_OP_MINIMUM, select(is_extreme, running.extra, like(running.extra, INT32_MAX)));
    }
    result.extra =
        cast(GANTRY_INT64, result.extra) + emitter_.broadcast(GANTRY_INT64, first_position);
    return result;
}

int Reduction::record_bytes(bool uniform, int most_lanes) const {
    const int longest = uniform ? register_bytes : std::max(8 * most_lanes, register_bytes);
    return finds_position_ || is_float_sum() ? 2 * longest : longest;
}

Partial Reduction::record_at(const x86::Mem& start, bool uniform, int most_lanes) const {
    const auto field = [&](gantry_type type, int offset) {
        const Vec model{.emitter = &emitter_,
                        .type = type,
                        .wide = is_wide(type),
                        .uniform = uniform,
                        .count = uniform ? 1 : emitter_.part_count(is_wide(type))};
        return Emitter::lying_at(model, start.cloneAdjusted(offset));
    };
    if (!finds_position_ && !is_float_sum()) {
        return {field(type_, 0)};
    }
    return {field(type_, 0), field(finds_position_ ? gantry_type{GANTRY_INT64} : type_,
                                   record_bytes(uniform, most_lanes) / 2)};
}

void Reduction::begin_record(const Partial& record, const Partial& first) const {
    emitter_.assign(record.value, first.value);
    if (record.extra) {
        emitter_.assign(record.extra, first.extra ? first.extra : like(record.extra, 0));
    }
}

void Reduction::add_to_record(const Partial& record, const Partial& later) const {
    if (!is_float_sum()) {
        begin_record(record, merge(record, later));
        return;
    }
    // The two-sum algorithm finds the exact error of each addition.
    const Vec sum = record.value + later.value;
    const Vec taken = sum - record.value;
    const Vec error = record.extra + ((record.value - (sum - taken)) + (later.value - taken));
    begin_record(record, {sum, later.extra ? error + later.extra : error});
}

Vec Reduction::extreme(const Partial& finished) const { return cast(fed_type_, finished.value); }

Vec Reduction::result(const Partial& finished) const {
    if (finds_position_) {
        return finished.extra;
    }
    if (!finished.extra) {
        return extreme(finished);
    }
    // The error of an infinite sum is NaN.
    const Vec& error = finished.extra;
    return finished.value + (error & compare_floats(Compare::ordered, error, error));
}

}  // namespace gantry::cpu
