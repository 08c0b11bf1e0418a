#include "gantry/evaluate.h"
#include "vector/operations.hpp"

namespace gantry::cpu {
namespace {

using asmjit::imm;

Vec resized(const Vec& value, gantry_type type, bool wide) {
    Vec model = value.as(type);
    model.wide = wide;
    model.count = value.uniform ? 1 : value.emitter->part_count(wide);
    return value.emitter->fresh_like(model);
}

// `instruction` makes a whole register from half of one.
Vec widen(InstId instruction, gantry_type to, const Vec& value) {
    x86::Compiler& cc = value.emitter->cc;
    const Vec result = resized(value, to, true);
    for (int at = 0; at < result.count; ++at) {
        Operand half = value.part(at / 2);
        if (half.isMem()) {
            half = half.as<x86::Mem>().cloneAdjusted(at % 2 * register_bytes / 2);
        } else if (at % 2 == 0) {
            half = half.as<x86::Ymm>().xmm();
        } else {
            half = cc.newXmm();
            cc.vextractf128(half.as<x86::Xmm>(), value.part(at / 2).as<x86::Ymm>(), 1);
        }
        cc.emit(instruction, result.parts[at], half);
    }
    return result;
}

// Calls join(result, low, high) on each pair of parts. A lone part is paired with itself.
template <typename Join>
Vec join_pairs(gantry_type to, const Vec& value, const Join& join) {
    Emitter& emitter = *value.emitter;
    const Vec result = resized(value, to, false);
    for (int at = 0; at < result.count; ++at) {
        const x86::Ymm low = emitter.in_register(value.part(2 * at));
        const x86::Ymm high =
            value.count == 1 ? low : emitter.in_register(value.part((2 * at) + 1));
        join(result.parts[at].as<x86::Ymm>(), low, high);
    }
    return result;
}

// `instruction` makes half of a register from a whole one.
Vec narrow(InstId instruction, gantry_type to, const Vec& value) {
    x86::Compiler& cc = value.emitter->cc;
    return join_pairs(to, value,
                      [&](const x86::Ymm& result, const x86::Ymm& low, const x86::Ymm& high) {
                          const x86::Ymm first = cc.newYmm();
                          const x86::Xmm second = cc.newXmm();
                          cc.emit(instruction, first.xmm(), low);
                          cc.emit(instruction, second, high);
                          cc.vinsertf128(result, first, second, 1);
                      });
}

Vec low_halves(gantry_type to, const Vec& value) {
    x86::Compiler& cc = value.emitter->cc;
    return join_pairs(to, value,
                      [&](const x86::Ymm& result, const x86::Ymm& low, const x86::Ymm& high) {
                          const x86::Ymm mixed = cc.newYmm();
                          cc.vshufps(mixed, low, high, 0x88);
                          cc.vpermpd(result, mixed, 0xd8);
                      });
}

Vec between_integers(gantry_type to, const Vec& value) {
    if (is_wide(to) == value.wide) {
        return normalised(value.as(to));
    }
    if (value.wide) {
        return normalised(low_halves(to, value));
    }
    return widen(value.type == GANTRY_UINT32 ? Inst::kIdVpmovzxdq : Inst::kIdVpmovsxdq, to, value);
}

// Each half becomes the low digits of a large double. Only their final sum rounds.
Vec long_to_double(const Vec& value) {
    const bool is_signed = value.type == GANTRY_INT64;
    const Vec bits = value.as(GANTRY_FLOAT64);
    const Vec low = value.emitter->emit(Inst::kIdVpblendd, bits, like(bits, 0x1p52), imm(0xaa));
    const double high_base = 0x1p84 + (is_signed ? 0x1p63 : 0);
    return (((bits >> 32) ^ like(bits, high_base)) - like(bits, high_base + 0x1p52)) + low;
}

// Rounding twice is harmless once the bits that a double drops have been folded into its last one.
Vec long_to_float(const Vec& value) {
    const Vec direct = long_to_double(value);
    const Vec dropped = bits_like(value, 0x7ff);
    const Vec folded = (value | ((value & dropped) + dropped)) & bits_like(value, ~0x7ffULL);
    const Vec is_exact = apply(GANTRY_OP_ABS, direct) < like(direct, 0x1p53);
    return cast(GANTRY_FLOAT32, select(is_exact, direct, long_to_double(folded)));
}

Vec integer_to_float(gantry_type to, const Vec& value) {
    Emitter& emitter = *value.emitter;
    if (value.wide) {
        return is_wide(to) ? long_to_double(value) : long_to_float(value);
    }
    if (value.type == GANTRY_UINT32) {
        const Vec high = cast(to, (value >> 16).as(GANTRY_INT32));
        return emitter.fused(high, like(high, 0x1p16),
                             cast(to, (value & like(value, 0xffff)).as(GANTRY_INT32)));
    }
    return is_wide(to) ? widen(Inst::kIdVcvtdq2pd, to, value)
                       : emitter.emit(Inst::kIdVcvtdq2ps, value).as(to);
}

// Adding a large constant leaves a small whole number in a double's low bits.
Vec double_to_long(gantry_type to, const Vec& value) {
    const Vec whole = apply(GANTRY_OP_TRUNC, value);
    const Vec high = apply(GANTRY_OP_FLOOR, whole * like(whole, 0x1p-32));
    const Vec low = value.emitter->fused(high, like(whole, -0x1p32), whole);
    const Vec base = like(whole, 0x1.8p52);
    return value.emitter->emit(Inst::kIdVpblendd, low + base, (high + base) << 32, imm(0xaa))
        .as(to);
}

Vec float_to_integer(gantry_type to, const Vec& value) {
    if (is_wide(to) || to == GANTRY_UINT32) {
        return cast(to, double_to_long(is_wide(to) ? to : gantry_type{GANTRY_INT64},
                                       cast(GANTRY_FLOAT64, value)));
    }
    return normalised(value.wide ? narrow(Inst::kIdVcvttpd2dq, to, value)
                                 : value.emitter->emit(Inst::kIdVcvttps2dq, value).as(to));
}

}  // namespace

Vec mask_of_width(const Vec& mask, bool wide) {
    if (mask.wide == wide || mask.uniform) {
        Vec result = mask;
        result.wide = wide;
        return result;
    }
    return wide ? widen(Inst::kIdVpmovsxdq, GANTRY_BOOL, mask) : low_halves(GANTRY_BOOL, mask);
}

Vec normalised(const Vec& value) {
    const int spare_bits = 32 - (8 * static_cast<int>(gantry_type_bytes(value.type)));
    if (spare_bits <= 0 || value.emitter->has_byte_lanes) {
        return value;
    }
    if (gantry_type_is_signed(value.type) != 0) {
        return value.emitter->emit(Inst::kIdVpsrad, value << spare_bits, {}, imm(spare_bits));
    }
    return value & bits_like(value, UINT32_MAX >> spare_bits);
}

Vec cast(gantry_type to, const Vec& value) {
    if (to == value.type) {
        return value;
    }
    if (value.known) {
        return value.emitter->constant(to, gantry_cast(to, value.type, *value.known));
    }
    if (to == GANTRY_BOOL) {
        return apply(GANTRY_OP_NOT_EQUAL, value, like(value, 0));
    }
    if (value.type == GANTRY_BOOL) {
        return (mask_of_width(value, is_wide(to)).as(to)) & value.emitter->number(to, 1);
    }
    if (gantry_type_is_float(value.type) == 0) {
        return gantry_type_is_float(to) != 0 ? integer_to_float(to, value)
                                             : between_integers(to, value);
    }
    if (gantry_type_is_float(to) == 0) {
        return float_to_integer(to, value);
    }
    return value.wide ? narrow(Inst::kIdVcvtpd2ps, to, value)
                      : widen(Inst::kIdVcvtps2pd, to, value);
}

Vec bitcast(gantry_type to, const Vec& value) {
    return to == GANTRY_BOOL || value.type == GANTRY_BOOL ? cast(to, value)
                                                          : normalised(value.as(to));
}

}  // namespace gantry::cpu
