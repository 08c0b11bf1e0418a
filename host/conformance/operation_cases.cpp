// Every op on every type, at special values and at random ones.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/text.hpp"
#include "conformance/case.hpp"
#include "gantry/evaluate.h"

namespace gantry::conformance {
namespace {

constexpr std::array function_names{"exp",  "expm1", "log",  "log1p", "log2",  "log10",
                                    "sin",  "cos",   "tan",  "asin",  "acos",  "atan",
                                    "sinh", "cosh",  "tanh", "asinh", "acosh", "atanh",
                                    "erf",  "erfc",  "pow",  "atan2", "hypot"};
static_assert(function_names.size() == GANTRY_OP_COUNT - GANTRY_OP_EXP);

template <typename Float>
std::vector<double> special_floats() {
    using Limits = std::numeric_limits<Float>;
    const double whole = 1 / double{Limits::epsilon()};
    return {0,
            Limits::denorm_min(),
            Limits::min() / 4,
            Limits::min(),
            1e-20,
            1e-4,
            0.3,
            0.5,
            1 - (Limits::epsilon() / 2),
            1,
            1 + Limits::epsilon(),
            1.5,
            2,
            2.5,
            3,
            3.141592653589793,
            9.5,
            27,
            88.5,
            89,
            100,
            709.5,
            740,
            1e6,
            whole - 0.5,
            whole + 1,
            1e22,
            Limits::max(),
            Limits::infinity(),
            Limits::quiet_NaN()};
}

std::vector<gantry_scalar> special_values(gantry_type type) {
    std::vector<gantry_scalar> values;
    if (gantry_type_is_float(type) != 0) {
        for (const double value :
             type == GANTRY_FLOAT32 ? special_floats<float>() : special_floats<double>()) {
            values.push_back(gantry_from_double(type, value));
            values.push_back(gantry_from_double(type, -value));
        }
        return values;
    }
    const std::uint64_t top = std::uint64_t{1} << ((8 * gantry_type_bytes(type)) - 1);
    // The last two lie just off the middle between two floats.
    for (const std::uint64_t bits : std::initializer_list<std::uint64_t>{
             0, 1, 2, 3, 7, 100, 256, 0x1000001, 0xffffffff, top / 3, top - 1, top,
             0x4000004000000001, 0x8000000000000401}) {
        values.push_back(gantry_cast(type, GANTRY_UINT64, {.u = bits}));
        values.push_back(gantry_cast(type, GANTRY_UINT64, {.u = 0 - bits}));
    }
    return values;
}

// Each special value against each other one, and then random pairs of several magnitudes.
std::pair<Value, Value> operand_pairs(Case& test, gantry_type type) {
    Elements left{type};
    Elements right{type};
    const std::vector<gantry_scalar> specials = special_values(type);
    for (const gantry_scalar a : specials) {
        left.values.insert(left.values.end(), specials.size(), a);
        right.values.insert(right.values.end(), specials.begin(), specials.end());
    }
    for (const double limit : {1.0, 6.0, 110.0, 3e4, 9e18}) {
        for (Elements* side : {&left, &right}) {
            const Elements more = test.random(type, 301, -limit, limit);
            side->values.insert(side->values.end(), more.values.begin(), more.values.end());
        }
    }
    test.set_space({std::ssize(left.values)});
    const Value a = test.load(test.input(std::move(left)), test.packed());
    return {a, test.load(test.input(std::move(right)), test.packed())};
}

void expect_comparisons(Case& test, Value a, Value b) {
    test.expect("equal", test.apply(GANTRY_OP_EQUAL, a, b));
    test.expect("not equal", test.apply(GANTRY_OP_NOT_EQUAL, a, b));
    test.expect("less", a < b);
    test.expect("less or equal", test.apply(GANTRY_OP_LESS_EQUAL, a, b));
    test.expect("select", select(test.any(GANTRY_BOOL), a, b));
}

void expect_arithmetic(Case& test, Value a, Value b, Value divisor) {
    test.expect("add", a + b);
    test.expect("subtract", a - b);
    test.expect("multiply", a * b);
    test.expect("divide", a / divisor);
    test.expect("remainder", test.apply(GANTRY_OP_REMAINDER, a, divisor));
    test.expect("minimum", test.apply(GANTRY_OP_MINIMUM, a, b));
    test.expect("maximum", test.apply(GANTRY_OP_MAXIMUM, a, b));
    test.expect("negate", test.apply(GANTRY_OP_NEGATE, a));
    test.expect("abs", test.apply(GANTRY_OP_ABS, a));
    test.expect("multiply, then add", (a * b) + a);
    test.expect("add, then compare", a + b < a);
    test.expect("divide by a constant", a / like(a, 7));
}

void expect_logic(Case& test, Value a, Value b) {
    test.expect("and", a & b);
    test.expect("or", test.apply(GANTRY_OP_OR, a, b));
    test.expect("xor", test.apply(GANTRY_OP_XOR, a, b));
    test.expect("not", test.apply(GANTRY_OP_NOT, a));
}

void expect_integer_ops(Case& test, Value a, Value b) {
    const gantry_type type = a.type();
    const int bits = 8 * static_cast<int>(gantry_type_bytes(type));
    const Value least =
        test.constant(type, {gantry_from_bits(type, 1ULL << (bits - 1)), GANTRY_NONE});
    const auto is = [&](Value x, Value y) { return test.apply(GANTRY_OP_EQUAL, x, y); };
    const Value forbidden =
        test.apply(GANTRY_OP_OR, is(b, like(b, 0)), is(a, least) & is(b, like(b, -1)));
    expect_arithmetic(test, a, b, select(forbidden, like(b, 1), b));
    const Value count = b & like(b, bits - 1);
    test.expect("shift left", test.apply(GANTRY_OP_SHIFT_LEFT, a, count));
    test.expect("shift right", test.apply(GANTRY_OP_SHIFT_RIGHT, a, count));
    test.expect("shift right by a constant", test.apply(GANTRY_OP_SHIFT_RIGHT, a, like(a, 3)));
    test.expect("remainder by a constant", test.apply(GANTRY_OP_REMAINDER, a, like(a, 8)));
    if (type == GANTRY_UINT32) {
        test.expect("multiply high", test.apply(GANTRY_OP_MULTIPLY_HIGH, a, b));
    }
}

void expect_float_ops(Case& test, Value a, Value b) {
    expect_arithmetic(test, a, b, b);
    test.expect("sqrt", test.apply(GANTRY_OP_SQRT, a));
    test.expect("floor", test.apply(GANTRY_OP_FLOOR, a));
    test.expect("ceil", test.apply(GANTRY_OP_CEIL, a));
    test.expect("trunc", test.apply(GANTRY_OP_TRUNC, a));
    test.expect("rint", test.apply(GANTRY_OP_RINT, a));
    test.expect("maximum with zero", test.apply(GANTRY_OP_MAXIMUM, a, like(a, 0)));
    test.expect("divide by a power of two", a / like(a, 4));
}

void operations(Case& test, gantry_type type) {
    const auto [a, b] = operand_pairs(test, type);
    expect_comparisons(test, a, b);
    if (gantry_type_is_float(type) != 0) {
        expect_float_ops(test, a, b);
        return;
    }
    expect_logic(test, a, b);
    if (type != GANTRY_BOOL) {
        expect_integer_ops(test, a, b);
    }
}

// A device may run a kernel that has nothing wider than a byte in a way of its own.
void only_bytes(Case& test, gantry_type type) {
    const auto [a, b] = operand_pairs(test, type);
    expect_comparisons(test, a, b);
    expect_logic(test, a, b);
    test.expect("add and subtract",
                a + b - test.constant(type, test.argument(100, 0)) + test.any(type, 0));
    test.expect("minimum", test.apply(GANTRY_OP_MINIMUM, a, b));
    test.expect("maximum", test.apply(GANTRY_OP_MAXIMUM, a, like(a, 5)));
    test.expect("abs", test.apply(GANTRY_OP_ABS, test.apply(GANTRY_OP_NEGATE, a)));
    test.expect("through bool", cast(type, cast(GANTRY_BOOL, a) < test.any(GANTRY_BOOL)));
}

void functions(Case& test, gantry_type type) {
    const auto [a, b] = operand_pairs(test, type);
    for (gantry_op op = GANTRY_OP_EXP; op < GANTRY_OP_COUNT; ++op) {
        const Value result = test.apply(op, a, op >= GANTRY_OP_POW ? b : Value{});
        test.expect(function_names[op - GANTRY_OP_EXP], result, Match::function);
    }
}

// Zero in place of a float that is out of an integer type's range.
Value within_range(Value value, gantry_type to) {
    if (gantry_type_is_float(value.type()) == 0 || gantry_type_is_float(to) != 0 ||
        to == GANTRY_BOOL) {
        return value;
    }
    const bool is_signed = gantry_type_is_signed(to) != 0;
    const double end =
        std::ldexp(1, (8 * static_cast<int>(gantry_type_bytes(to))) - (is_signed ? 1 : 0));
    return select((like(value, is_signed ? -end : -1) < value) & (value < end), value,
                  like(value, 0));
}

void conversions(Case& test, const std::vector<gantry_type>& sources, bool with_float64) {
    constexpr std::int64_t count = 333;
    test.set_space({count});
    for (const gantry_type from : sources) {
        Elements elements = test.random(from, count, -5e9, 5e9);
        std::ranges::copy(special_values(from), elements.values.begin());
        const Value value = test.load(test.input(std::move(elements)), test.packed());
        for (gantry_type to = 0; to < GANTRY_TYPE_COUNT; ++to) {
            if (to == from || (from != GANTRY_FLOAT64 && (to == GANTRY_FLOAT64) != with_float64)) {
                continue;
            }
            const std::string label = text(type_name(from), " to ", type_name(to));
            test.expect(label, cast(to, within_range(value, to)));
            if (gantry_type_bytes(to) == gantry_type_bytes(from) && to != GANTRY_BOOL &&
                from != GANTRY_BOOL) {
                test.expect("bits of " + label, test.convert(GANTRY_OP_BITCAST, to, value));
            }
        }
    }
}

void constants(Case& test) {
    test.set_space({5});
    for (gantry_type type = 0; type < GANTRY_FLOAT64; ++type) {
        const gantry_scalar value = special_values(type)[21];
        test.expect("a fixed " + type_name(type), test.constant(type, {value, GANTRY_NONE}));
        test.expect("a given " + type_name(type), test.constant(type, test.argument(value.i, 0)));
    }
}

void fast_math(Case& test) {
    test.add_flags(GANTRY_KERNEL_FAST_MATH);
    test.set_space({1003});
    const Value x = test.any(GANTRY_FLOAT32, ~0U, 1, 2);
    const Value y = test.any(GANTRY_FLOAT32, ~0U, 1, 2);
    test.expect("arithmetic", ((x * y) + x) / test.apply(GANTRY_OP_SQRT, y), Match::sum);
    test.expect("functions", test.apply(GANTRY_OP_EXP, x) - (test.apply(GANTRY_OP_LOG, y) * x),
                Match::sum);
}

}  // namespace

void add_operation_cases(std::vector<NamedCase>& cases) {
    for (gantry_type type = 0; type < GANTRY_TYPE_COUNT; ++type) {
        cases.push_back({"ops/" + type_name(type), [=](Case& test) { operations(test, type); }});
    }
    for (const gantry_type type : {GANTRY_FLOAT32, GANTRY_FLOAT64}) {
        cases.push_back(
            {"functions/" + type_name(type), [=](Case& test) { functions(test, type); }});
    }
    const auto add_casts = [&](const char* name, std::vector<gantry_type> from, bool with_float64) {
        cases.push_back({name, [from = std::move(from), with_float64](Case& test) {
                             conversions(test, from, with_float64);
                         }});
    };
    add_casts("casts/from 8 bits", {GANTRY_INT8, GANTRY_UINT8}, false);
    add_casts("casts/from 16 bits", {GANTRY_INT16, GANTRY_UINT16}, false);
    add_casts("casts/from 32 bits", {GANTRY_INT32, GANTRY_UINT32}, false);
    add_casts("casts/from 64 bits", {GANTRY_INT64, GANTRY_UINT64}, false);
    add_casts("casts/from bool and float32", {GANTRY_BOOL, GANTRY_FLOAT32}, false);
    add_casts("casts/from float64", {GANTRY_FLOAT64}, true);
    add_casts("casts/to float64",
              {GANTRY_BOOL, GANTRY_INT8, GANTRY_INT16, GANTRY_INT32, GANTRY_INT64, GANTRY_UINT8,
               GANTRY_UINT16, GANTRY_UINT32, GANTRY_UINT64, GANTRY_FLOAT32},
              true);
    for (const gantry_type type : {GANTRY_INT8, GANTRY_UINT8}) {
        cases.push_back(
            {"ops/nothing but " + type_name(type), [=](Case& test) { only_bytes(test, type); }});
    }
    cases.push_back({"ops/constants", constants});
    cases.push_back({"ops/fast math", fast_math});
}

}  // namespace gantry::conformance
