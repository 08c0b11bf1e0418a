#include "generator/operations.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "gantry/evaluate.h"

namespace gantry::generator {
namespace {

template <typename Float>
std::string float_literal(Float value, gantry_type type, std::uint64_t bits) {
    if (!std::isnormal(value)) {
        return from_word(type, literal(word_type(type), {.u = bits}));
    }
    std::array<char, 32> digits{};
    std::to_chars(digits.data(), &digits.back(), value, std::chars_format::scientific);
    return fill(type == GANTRY_FLOAT32 ? "($0f)" : "($0)", digits.data());
}

const char* comparison_pattern(gantry_op op) {
    switch (op) {
        case GANTRY_OP_SELECT: return "$0 ? $1 : $2";
        case GANTRY_OP_EQUAL: return "$0 == $1";
        case GANTRY_OP_NOT_EQUAL: return "$0 != $1";
        case GANTRY_OP_LESS: return "$0 < $1";
        default: return "$0 <= $1";
    }
}

std::string float_pattern(gantry_op op) {
    static constexpr std::array functions{
        "sqrt",  "floor", "ceil",  "trunc", "rint", "exp",  "expm1", "log",  "log1p", "log2",
        "log10", "sin",   "cos",   "tan",   "asin", "acos", "atan",  "sinh", "cosh",  "tanh",
        "asinh", "acosh", "atanh", "erf",   "erfc", "pow",  "atan2", "hypot"};
    static_assert(functions.size() == GANTRY_OP_COUNT - GANTRY_OP_SQRT);
    switch (op) {
        case GANTRY_OP_ADD: return "$0 + $1";
        case GANTRY_OP_SUBTRACT: return "$0 - $1";
        case GANTRY_OP_MULTIPLY: return "$0 * $1";
        case GANTRY_OP_DIVIDE: return "$0 / $1";
        case GANTRY_OP_REMAINDER: return "fmod($0, $1)";
        case GANTRY_OP_MINIMUM: return "$0 < $1 || $0 != $0 ? $0 : $1";
        case GANTRY_OP_MAXIMUM: return "$0 > $1 || $0 != $0 ? $0 : $1";
        case GANTRY_OP_NEGATE: return "-$0";
        case GANTRY_OP_ABS: return "fabs($0)";
        // Some drivers lose the least numbers here, and others overflow on the greatest.
        case GANTRY_OP_LOG1P: return "fabs($0) < 1e-20f ? $0 : log1p($0)";
        case GANTRY_OP_HYPOT:
            return "fabs($0) < fabs($1) * 1e-9f ? fabs($1) : "
                   "fabs($1) < fabs($0) * 1e-9f ? fabs($0) : hypot($0, $1)";
        default:
            return std::string(functions.at(op - GANTRY_OP_SQRT)) +
                   (op < GANTRY_OP_POW ? "($0)" : "($0, $1)");
    }
}

// $3 is an unsigned type, in which overflow wraps.
const char* integer_pattern(gantry_op op, gantry_type type) {
    switch (op) {
        case GANTRY_OP_ADD: return "($3)$0 + ($3)$1";
        case GANTRY_OP_SUBTRACT: return "($3)$0 - ($3)$1";
        case GANTRY_OP_MULTIPLY: return "($3)$0 * ($3)$1";
        case GANTRY_OP_DIVIDE: return "$0 / $1";
        case GANTRY_OP_REMAINDER: return "$0 % $1";
        case GANTRY_OP_MINIMUM: return "$0 < $1 ? $0 : $1";
        case GANTRY_OP_MAXIMUM: return "$0 > $1 ? $0 : $1";
        case GANTRY_OP_NEGATE: return "0 - ($3)$0";
        case GANTRY_OP_ABS:
            return gantry_type_is_signed(type) != 0 ? "$0 < 0 ? 0 - ($3)$0 : ($3)$0" : "$0";
        case GANTRY_OP_AND: return "$0 & $1";
        case GANTRY_OP_OR: return "$0 | $1";
        case GANTRY_OP_XOR: return "$0 ^ $1";
        case GANTRY_OP_NOT: return type == GANTRY_BOOL ? "!$0" : "~$0";
        case GANTRY_OP_SHIFT_LEFT: return "($3)$0 << $1";
        case GANTRY_OP_SHIFT_RIGHT: return "$0 >> $1";
        default: return "mul_hi($0, $1)";
    }
}

std::string cast(gantry_type to, gantry_type from, const std::string& value) {
    if (to == GANTRY_BOOL) {
        return fill("$0 != 0", value);
    }
    // GPUs saturate where CPUs wrap. A wider type in between makes them agree on nearby values.
    if (gantry_type_is_float(from) != 0 && (gantry_type_bytes(to) < 4 || to == GANTRY_UINT32)) {
        return fill("($0)($1)$2", type_name(to), to == GANTRY_UINT32 ? "i64" : "i32", value);
    }
    return fill("($0)$1", type_name(to), value);
}

gantry_scalar extreme(gantry_type type, bool greatest) {
    if (gantry_type_is_float(type) != 0) {
        const double infinity = std::numeric_limits<double>::infinity();
        return gantry_from_double(type, greatest ? infinity : -infinity);
    }
    const std::uint64_t sign = std::uint64_t{1} << ((8 * gantry_type_bytes(type)) - 1);
    const std::uint64_t least = gantry_type_is_signed(type) != 0 ? sign : 0;
    return gantry_from_bits(type, greatest ? ~least : least);
}

}  // namespace

std::string literal(gantry_type type, gantry_scalar value) {
    switch (type) {
        case GANTRY_BOOL: return value.u != 0 ? "true" : "false";
        case GANTRY_FLOAT32: return float_literal(value.f32, type, value.u);
        case GANTRY_FLOAT64: return float_literal(value.f64, type, value.u);
        case GANTRY_UINT32: return fill("$0u", static_cast<std::uint32_t>(value.u));
        default: break;
    }
    const bool small = value.i > INT32_MIN && value.i <= INT32_MAX;
    return fill("(($0)$1)", type_name(type), small ? fill("$0", value.i) : fill("$0u", value.u));
}

std::string number(gantry_type type, const gantry_number& number) {
    if (is_fixed(number)) {
        return literal(type, number.value);
    }
    return from_word(type, fill("($0)s$1", type_name(word_type(type)), number.argument));
}

gantry_type word_type(gantry_type type) {
    return gantry_type_bytes(type) == 8 ? GANTRY_UINT64 : GANTRY_UINT32;
}

std::string to_word(gantry_type type, const std::string& value) {
    if (gantry_type_is_float(type) != 0) {
        return fill("$0_to_bits($1)", type_name(type), value);
    }
    return fill("($0)$1", type_name(word_type(type)), value);
}

std::string from_word(gantry_type type, const std::string& word) {
    const bool is_float = gantry_type_is_float(type) != 0;
    return fill(is_float ? "$0_from_bits($1)" : "(($0)$1)", type_name(type), word);
}

std::string operation(gantry_op op, gantry_type type, gantry_type from,
                      const std::vector<std::string>& operands) {
    const auto spell = [&](std::string_view pattern) {
        const auto operand = [&](size_t at) { return at < operands.size() ? operands[at] : ""; };
        return fill(pattern, operand(0), operand(1), operand(2), type_name(word_type(type)));
    };
    if (op == GANTRY_OP_CAST) {
        return cast(type, from, operands[0]);
    }
    if (op == GANTRY_OP_BITCAST) {
        return from_word(type, to_word(from, operands[0]));
    }
    if (op <= GANTRY_OP_LESS_EQUAL) {
        return spell(comparison_pattern(op));
    }
    if (gantry_type_is_float(type) == 0) {
        return fill("($0)($1)", type_name(type), spell(integer_pattern(op, type)));
    }
    return spell(float_pattern(op));
}

std::string operation(const Function& function, gantry_op op, gantry_type type, gantry_type from,
                      const std::vector<std::string>& operands) {
    // NVIDIA's assembler may fuse any product whose rounding is not spelled out.
    if (op == GANTRY_OP_MULTIPLY && gantry_type_is_float(type) != 0 && !function.fast_math() &&
        has_ptx(function.target) && function.target.language == Language::opencl) {
        return fill("rounded_product_$0($1, $2)", type_name(type), operands[0], operands[1]);
    }
    return operation(op, type, from, operands);
}

gantry_op op_of(gantry_combine combine) {
    if (combine == GANTRY_COMBINE_SUM || combine == GANTRY_COMBINE_PRODUCT) {
        return combine == GANTRY_COMBINE_SUM ? GANTRY_OP_ADD : GANTRY_OP_MULTIPLY;
    }
    return seeks_least(combine) ? GANTRY_OP_MINIMUM : GANTRY_OP_MAXIMUM;
}

std::string identity(gantry_combine combine, gantry_type type) {
    if (combine == GANTRY_COMBINE_SUM || combine == GANTRY_COMBINE_PRODUCT) {
        return fill("(($0)$1)", type_name(type), combine == GANTRY_COMBINE_SUM ? 0 : 1);
    }
    return literal(type, extreme(type, seeks_least(combine)));
}

std::string shuffle(gantry_type type, const std::string& value, const std::string& lane) {
    return from_word(
        type, fill("shuffle_$0($1, $2)", type_name(word_type(type)), to_word(type, value), lane));
}

}  // namespace gantry::generator
