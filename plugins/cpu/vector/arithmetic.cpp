#include <bit>
#include <cmath>

#include "gantry/evaluate.h"
#include "vector/operations.hpp"

namespace gantry::cpu {
namespace {

using asmjit::imm;

Vec inverted(const Vec& value) { return value ^ bits_like(value, ~0ULL); }

bool is_zero_bits(const Vec& value) { return value.known && value.known->u == 0; }

Vec rounded(const Vec& value, int mode) {
    constexpr int quietly = 8;
    return value.emitter->emit({Inst::kIdVroundps, Inst::kIdVroundpd}, value, {},
                               imm(mode | quietly));
}

// Dividing by a power of two gives the same bits as multiplying by its reciprocal.
std::optional<double> exact_reciprocal(const Vec& divisor) {
    if (!divisor.known) {
        return std::nullopt;
    }
    const double value = gantry_to_double(divisor.type, *divisor.known);
    int exponent = 0;
    const bool is_power = std::abs(std::frexp(value, &exponent)) == 0.5 && std::abs(exponent) < 100;
    return is_power ? std::optional(1 / value) : std::nullopt;
}

// The processor's instruction gives b if either is NaN.
Vec float_extreme(Forms forms, const Vec& a, const Vec& b) {
    Emitter& emitter = *a.emitter;
    return emitter.blend(compare_floats(Compare::unordered, a, a), a, emitter.emit(forms, a, b));
}

Vec apply_to_floats(gantry_op op, const Vec& a, const Vec& b) {
    Emitter& emitter = *a.emitter;
    switch (op) {
        case GANTRY_OP_EQUAL: return compare_floats(Compare::equal, a, b);
        case GANTRY_OP_NOT_EQUAL: return compare_floats(Compare::not_equal, a, b);
        case GANTRY_OP_LESS: return compare_floats(Compare::less, a, b);
        case GANTRY_OP_LESS_EQUAL: return compare_floats(Compare::less_equal, a, b);
        case GANTRY_OP_ADD:
            return emitter.emit_commutative({Inst::kIdVaddps, Inst::kIdVaddpd}, a, b);
        case GANTRY_OP_SUBTRACT: return emitter.emit({Inst::kIdVsubps, Inst::kIdVsubpd}, a, b);
        case GANTRY_OP_MULTIPLY:
            return emitter.emit_commutative({Inst::kIdVmulps, Inst::kIdVmulpd}, a, b);
        case GANTRY_OP_DIVIDE:
            if (const std::optional<double> reciprocal = exact_reciprocal(b)) {
                return a * like(a, *reciprocal);
            }
            return emitter.emit({Inst::kIdVdivps, Inst::kIdVdivpd}, a, b);
        case GANTRY_OP_REMAINDER: return call(op, a, b);
        case GANTRY_OP_MINIMUM: return float_extreme({Inst::kIdVminps, Inst::kIdVminpd}, a, b);
        case GANTRY_OP_MAXIMUM: return float_extreme({Inst::kIdVmaxps, Inst::kIdVmaxpd}, a, b);
        case GANTRY_OP_NEGATE: return a ^ sign_bit(a);
        case GANTRY_OP_ABS: return a & bits_like(a, a.wide ? INT64_MAX : INT32_MAX);
        case GANTRY_OP_SQRT: return emitter.emit({Inst::kIdVsqrtps, Inst::kIdVsqrtpd}, a);
        case GANTRY_OP_RINT: return rounded(a, 0);
        case GANTRY_OP_FLOOR: return rounded(a, 1);
        case GANTRY_OP_CEIL: return rounded(a, 2);
        case GANTRY_OP_TRUNC: return rounded(a, 3);
        default: return apply_function(op, a, b);
    }
}

Vec integers_less(const Vec& a, const Vec& b) {
    // The processor compares as signed.
    const bool uses_top_bit =
        gantry_type_is_signed(a.type) == 0 &&
        static_cast<int>(gantry_type_bytes(a.type)) == a.emitter->lane_bytes(a.wide);
    const auto ordered = [&](const Vec& value) {
        return uses_top_bit ? value ^ sign_bit(value) : value;
    };
    return a.emitter
        ->emit({Inst::kIdVpcmpgtd, Inst::kIdVpcmpgtq, Inst::kIdVpcmpgtb}, ordered(b), ordered(a))
        .as(GANTRY_BOOL);
}

// The 64-bit products of the low halves of each 64 bits.
Vec long_product(const Vec& a, const Vec& b) {
    return a.emitter->emit_commutative(Inst::kIdVpmuludq, a, b);
}

Vec high_halves(const Vec& value) {
    return value.emitter->emit(Inst::kIdVpsrlq, value, {}, imm(32));
}

Vec multiply(const Vec& a, const Vec& b) {
    if (!a.wide) {
        return normalised(a.emitter->emit_commutative(Inst::kIdVpmulld, a, b));
    }
    Vec crossed = long_product(high_halves(a), b);
    if (!b.known || b.known->u > UINT32_MAX) {
        crossed = crossed + long_product(a, high_halves(b));
    }
    return long_product(a, b) + (crossed << 32);
}

Vec multiply_high(const Vec& a, const Vec& b) {
    const Vec odd = long_product(high_halves(a), b.uniform ? b : high_halves(b));
    return a.emitter->emit(Inst::kIdVpblendd, high_halves(long_product(a, b)), odd, imm(0xaa));
}

Vec shift_right(const Vec& a, const Vec& count) {
    const bool is_signed = gantry_type_is_signed(a.type) != 0;
    if (is_signed && a.wide) {
        const Vec sign = integers_less(a, like(a, 0)).as(a.type);
        return sign ^ shift_right((a ^ sign).as(GANTRY_UINT64), count);
    }
    return a.emitter->emit({is_signed ? Inst::kIdVpsravd : Inst::kIdVpsrlvd, Inst::kIdVpsrlvq}, a,
                           count);
}

Vec divide(gantry_op op, const Vec& a, const Vec& b) {
    Vec quotient;
    if (b.known && b.known->i > 0 && std::has_single_bit(b.known->u)) {
        // A shift rounds down, so negative numbers are first moved up.
        const Vec moved = gantry_type_is_signed(a.type) != 0
                              ? a + (bits_like(a, b.known->u - 1) & integers_less(a, like(a, 0)))
                              : a;
        quotient = shift_right(moved, like(a, std::countr_zero(b.known->u)));
    } else if (a.wide) {
        return call(op, a, b);
    } else {
        quotient = cast(a.type, cast(GANTRY_FLOAT64, a) / cast(GANTRY_FLOAT64, b));
    }
    return op == GANTRY_OP_DIVIDE ? quotient : a - (quotient * b);
}

Vec integer_extreme(bool is_minimum, const Vec& a, const Vec& b) {
    if (a.wide || a.emitter->has_byte_lanes) {
        return select(is_minimum ? a < b : b < a, a, b);
    }
    if (a.type == GANTRY_UINT32) {
        return a.emitter->emit_commutative(is_minimum ? Inst::kIdVpminud : Inst::kIdVpmaxud, a, b);
    }
    return a.emitter->emit_commutative(is_minimum ? Inst::kIdVpminsd : Inst::kIdVpmaxsd, a, b);
}

Vec apply_to_integers(gantry_op op, const Vec& a, const Vec& b) {
    Emitter& emitter = *a.emitter;
    switch (op) {
        case GANTRY_OP_EQUAL:
            return emitter
                .emit_commutative({Inst::kIdVpcmpeqd, Inst::kIdVpcmpeqq, Inst::kIdVpcmpeqb}, a, b)
                .as(GANTRY_BOOL);
        case GANTRY_OP_NOT_EQUAL: return inverted(apply(GANTRY_OP_EQUAL, a, b));
        case GANTRY_OP_LESS: return integers_less(a, b);
        case GANTRY_OP_LESS_EQUAL: return inverted(integers_less(b, a));
        case GANTRY_OP_ADD:
            return normalised(emitter.emit_commutative(
                {Inst::kIdVpaddd, Inst::kIdVpaddq, Inst::kIdVpaddb}, a, b));
        case GANTRY_OP_SUBTRACT:
            return normalised(
                emitter.emit({Inst::kIdVpsubd, Inst::kIdVpsubq, Inst::kIdVpsubb}, a, b));
        case GANTRY_OP_MULTIPLY: return a.known ? multiply(b, a) : multiply(a, b);
        case GANTRY_OP_DIVIDE:
        case GANTRY_OP_REMAINDER: return divide(op, a, b);
        case GANTRY_OP_MINIMUM: return integer_extreme(true, a, b);
        case GANTRY_OP_MAXIMUM: return integer_extreme(false, a, b);
        case GANTRY_OP_NEGATE: return like(a, 0) - a;
        case GANTRY_OP_ABS:
            return gantry_type_is_signed(a.type) != 0 ? integer_extreme(false, a, like(a, 0) - a)
                                                      : a;
        case GANTRY_OP_NOT: return normalised(inverted(a));
        case GANTRY_OP_SHIFT_LEFT:
            return normalised(emitter.emit({Inst::kIdVpsllvd, Inst::kIdVpsllvq}, a, b));
        case GANTRY_OP_SHIFT_RIGHT: return shift_right(a, b);
        default: return a.uniform ? multiply_high(b, a) : multiply_high(a, b);
    }
}

Vec apply_to_bits(InstId instruction, const Vec& a, const Vec& b) {
    if (a.wide == b.wide) {
        return a.emitter->emit_commutative(instruction, a, b);
    }
    const bool wide = a.uniform ? b.wide : a.wide;
    return a.emitter->emit_commutative(instruction, mask_of_width(a, wide), mask_of_width(b, wide));
}

}  // namespace

Vec compare_floats(Compare predicate, const Vec& a, const Vec& b) {
    return a.emitter->emit({Inst::kIdVcmpps, Inst::kIdVcmppd}, a, b, imm(predicate))
        .as(GANTRY_BOOL);
}

Vec select(const Vec& condition, const Vec& yes, const Vec& no) {
    const bool wide = yes.type == GANTRY_BOOL ? condition.wide : yes.wide;
    const Vec mask = mask_of_width(condition, wide);
    if (is_zero_bits(no)) {
        return mask_of_width(yes, wide) & mask;
    }
    return condition.emitter->blend(mask, mask_of_width(yes, wide), mask_of_width(no, wide));
}

Vec apply(gantry_op op, const Vec& a, const Vec& b) {
    switch (op) {
        case GANTRY_OP_AND: return apply_to_bits(Inst::kIdVpand, a, b);
        case GANTRY_OP_OR: return apply_to_bits(Inst::kIdVpor, a, b);
        case GANTRY_OP_XOR: return apply_to_bits(Inst::kIdVpxor, a, b);
        default: break;
    }
    if (a.type == GANTRY_BOOL) {
        if (op == GANTRY_OP_NOT) {
            return inverted(a);
        }
        const Vec result = apply(op, cast(GANTRY_INT32, a), b ? cast(GANTRY_INT32, b) : b);
        return cast(GANTRY_BOOL, result);
    }
    return gantry_type_is_float(a.type) != 0 ? apply_to_floats(op, a, b)
                                             : apply_to_integers(op, a, b);
}

Vec call(gantry_op op, const Vec& a, const Vec& b) {
    Emitter& emitter = *a.emitter;
    x86::Compiler& cc = emitter.cc;
    const Vec& model = a.uniform && b ? b : a;
    const auto spill = [&](const Vec& value) {
        Vec slot =
            Emitter::lying_at(model, cc.newStack(model.count * register_bytes, register_bytes));
        emitter.assign(slot, value);
        slot.parked = true;
        return slot;
    };
    const auto address = [&](const Vec& slot) {
        const x86::Gp result = cc.newIntPtr();
        cc.lea(result, slot.parts[0].as<x86::Mem>());
        return result;
    };
    const Vec result = spill(a);
    const x86::Gp first = address(result);
    const x86::Gp second = address(b ? spill(b) : result);
    const Call target = call_for(op, a.type, emitter.math);
    const x86::Gp function = emitter.general(imm(target.function));
    asmjit::InvokeNode* node = nullptr;
    cc.invoke(&node, function,
              asmjit::FuncSignatureT<void, std::uintptr_t, void*, void*, std::int64_t>());
    node->setArg(0, imm(target.context));
    node->setArg(1, first);
    node->setArg(2, second);
    node->setArg(3, imm(model.uniform ? 1 : emitter.lanes));
    return model.uniform ? emitter.broadcast(a.type, result.parts[0]) : result;
}

}  // namespace gantry::cpu
