// Inner axes.
#include <limits>

#include "base/text.hpp"
#include "conformance/case.hpp"
#include "gantry/evaluate.h"

namespace gantry::conformance {
namespace {

void expect_extremes(Case& test, Value value) {
    const std::string of = " of " + type_name(value.type());
    test.expect("min" + of, test.reduce(GANTRY_COMBINE_MIN, value));
    test.expect("max" + of, test.reduce(GANTRY_COMBINE_MAX, value));
    test.expect("argmin" + of, test.reduce(GANTRY_COMBINE_ARGMIN, value));
    test.expect("argmax" + of, test.reduce(GANTRY_COMBINE_ARGMAX, value));
}

void expect_all_combines(Case& test, int source, const Layout& layout) {
    const Value value = test.load(source, layout);
    test.expect("sum", test.reduce(GANTRY_COMBINE_SUM, value), Match::sum);
    test.expect("product", test.reduce(GANTRY_COMBINE_PRODUCT,
                                       select(value < 30, like(value, -1), like(value, 1))));
    test.expect("count", test.reduce(GANTRY_COMBINE_SUM, cast(GANTRY_INT64, value < 30)));
    test.expect("any", test.reduce(GANTRY_COMBINE_MAX, value < 0.1));
    test.expect("all", test.reduce(GANTRY_COMBINE_MIN, value < 99.9));
    expect_extremes(test, value);
    // Whole numbers tie often.
    expect_extremes(test, cast(GANTRY_INT32, value));
}

void along_rows(Case& test, gantry_type type, std::int64_t rows, std::int64_t length) {
    test.set_space(rows == 0 ? std::vector<Integer>{} : std::vector<Integer>{rows}, {length});
    expect_all_combines(test, test.input(test.random(type, test.points())), test.packed());
}

void down_columns(Case& test, gantry_type type, std::int64_t columns, std::int64_t length) {
    test.set_space({columns}, {length});
    expect_all_combines(test, test.input(test.random(type, test.points())), {{1, columns}});
}

void scattered_axes(Case& test) {
    test.set_space({5, 19}, {23, 3, 37});
    const Layout layout{{19L * 3 * 37, 37, 5L * 19 * 3 * 37, 19L * 37, 1}};
    expect_all_combines(test, test.input(test.random(GANTRY_FLOAT32, test.points())), layout);
}

void sized_at_launch(Case& test, std::int64_t rows, std::int64_t length, std::int64_t typical) {
    test.set_space({test.argument(rows, 100)}, {test.argument(length, typical)});
    expect_all_combines(test, test.input(test.random(GANTRY_FLOAT32, test.points())),
                        {{test.argument(length, typical), 1}});
}

void integer_types(Case& test, const std::vector<gantry_type>& types) {
    test.set_space({9}, {205});
    for (const gantry_type type : types) {
        const Value value = test.any(type, ~0U, -9e18, 9e18) + test.any(type, ~0U, 0, 1024);
        test.expect("sum of " + type_name(type), test.reduce(GANTRY_COMBINE_SUM, value));
        test.expect(
            "product of " + type_name(type),
            test.reduce(GANTRY_COMBINE_PRODUCT, test.apply(GANTRY_OP_OR, value, like(value, 1))));
        expect_extremes(test, value);
    }
}

// Line 0 is ordinary. The others have NaNs, infinities of one sign or both, or nothing else.
void over_special_values(Case& test, std::int64_t length, bool down_columns) {
    constexpr std::int64_t lines = 9;
    constexpr double infinity = std::numeric_limits<double>::infinity();
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    test.set_space({lines}, {length});
    Elements elements = test.random(GANTRY_FLOAT32, lines * length);
    const auto set = [&](std::int64_t line, std::int64_t at, double value) {
        elements.values[down_columns ? (at * lines) + line : (line * length) + at] =
            gantry_from_double(GANTRY_FLOAT32, value);
    };
    set(1, 0, nan);
    set(2, length - 1, nan);
    set(3, length / 3, nan);
    set(3, (length / 3) + 5, nan);
    set(3, length - 2, nan);
    set(4, length / 2, infinity);
    set(5, 1, infinity);
    set(5, length - 3, -infinity);
    for (std::int64_t at = 0; at < length; ++at) {
        set(6, at, infinity);
        set(7, at, -infinity);
        set(8, at, nan);
    }
    const Value value = test.load(test.input(std::move(elements)),
                                  down_columns ? Layout{{1, lines}} : test.packed());
    test.expect("sum", test.reduce(GANTRY_COMBINE_SUM, value), Match::sum);
    expect_extremes(test, value);
    test.expect("argmin of bool", test.reduce(GANTRY_COMBINE_ARGMIN, value < 99));
    test.expect("argmax of bool", test.reduce(GANTRY_COMBINE_ARGMAX, value < 1));
}

// A running float32 sum of these would drift far from the true one.
void long_sum(Case& test, std::int64_t columns) {
    test.set_space({columns}, {1500, 1001});
    const int source = test.input(
        {GANTRY_FLOAT32, std::vector(1001 * columns, gantry_from_double(GANTRY_FLOAT32, 0.1))});
    const Value scale = select(test.inside(1, 0, 700), test.constant(GANTRY_FLOAT32, 1),
                               test.constant(GANTRY_FLOAT32, 3));
    test.expect("sum",
                test.reduce(GANTRY_COMBINE_SUM, test.load(source, {{1, 0, columns}}) * scale),
                Match::sum);
}

// Each sweep uses the results and the costly values of those before it.
void several_sweeps(Case& test, gantry_type type, std::int64_t lines, std::int64_t length,
                    bool down_columns) {
    test.set_space({lines}, {length});
    const Layout layout = down_columns ? Layout{{1, lines}} : test.packed();
    const Value x = test.load(test.input(test.random(type, lines * length, -1, 1)), layout);
    const Value centred =
        x - (test.reduce(GANTRY_COMBINE_SUM, x) / like(x, static_cast<double>(length)));
    const Value scaled = centred / test.any(type, 0b10, 1, 2);
    const Value weight =
        test.apply(GANTRY_OP_EXP, scaled - test.reduce(GANTRY_COMBINE_MAX, scaled));
    const Value total = test.reduce(GANTRY_COMBINE_SUM, weight);
    test.store(test.output("the shares", type, lines * length, Match::sum), layout, weight / total);
    test.expect("the totals", total + test.any(type, 0b01), Match::sum);
}

void all_pairs(Case& test, std::int64_t points, std::int64_t others) {
    test.set_space({points}, {others});
    const int left = test.input(test.random(GANTRY_FLOAT32, 3 * points, 1, 2));
    const int right = test.input(test.random(GANTRY_FLOAT32, 3 * others, 0, 1));
    std::vector<Value> apart;
    Value squared = test.constant(GANTRY_FLOAT32, 0.01);
    for (std::int64_t part = 0; part < 3; ++part) {
        apart.push_back(test.load(left, {{3, 0}, part}) - test.load(right, {{0, 3}, part}));
        squared = squared + (apart.back() * apart.back());
    }
    const int sums = test.output("the weighted sums", GANTRY_FLOAT32, 3 * points, Match::sum);
    const Value distance = test.apply(GANTRY_OP_SQRT, squared);
    for (std::int64_t part = 0; part < 3; ++part) {
        test.store(sums, {{3}, part}, test.reduce(GANTRY_COMBINE_SUM, apart[part] / distance));
    }
    const Value nearest = test.reduce(GANTRY_COMBINE_ARGMIN, squared);
    test.expect("the least distance", test.reduce(GANTRY_COMBINE_MIN, squared));
    test.expect("a load at the nearest", test.load(right, {}, nearest * 3));
}

void stores_while_reducing(Case& test, std::int64_t rows, std::int64_t columns) {
    test.set_space({}, {rows, columns});
    const int source = test.input(test.random(GANTRY_FLOAT64, rows * columns));
    const int updated =
        test.input(test.random(GANTRY_FLOAT64, rows * columns), "the updated array");
    const auto rolled = [&](std::int64_t down, std::int64_t across) {
        return test.load(source, {{columns, 1}, 0, {down, across}});
    };
    const Value around = rolled(1, 0) + rolled(rows - 1, 0) + rolled(0, 1) + rolled(0, columns - 1);
    const Value next = test.load(updated, test.packed()) + (around * test.any(GANTRY_FLOAT64, 0));
    test.expect("the neighbours", around);
    test.store(updated, test.packed(), next);
    test.expect("the ratio",
                test.any(GANTRY_FLOAT64, 0) / test.reduce(GANTRY_COMBINE_SUM, next * around),
                Match::sum);
    test.expect("argmax", test.reduce(GANTRY_COMBINE_ARGMAX, around));
}

void unvarying(Case& test) {
    test.set_space({37}, {301});
    test.expect("a sum that is the same across the grid",
                test.reduce(GANTRY_COMBINE_SUM, test.any(GANTRY_INT32, 0b10)));
    test.expect("a sum of one value",
                test.reduce(GANTRY_COMBINE_SUM, test.any(GANTRY_INT32, 0b01)));
    test.expect("a sum of positions", test.reduce(GANTRY_COMBINE_SUM, test.index(1, GANTRY_INT64)));
}

}  // namespace

void add_reduction_cases(std::vector<NamedCase>& cases) {
    const auto add = [&](const char* name, auto build, const auto&... arguments) {
        cases.push_back(
            {text("reductions/", name), [=](Case& test) { build(test, arguments...); }});
    };
    using Types = std::vector<gantry_type>;
    add("short rows", along_rows, GANTRY_FLOAT32, 1013, 5);
    add("rows", along_rows, GANTRY_FLOAT32, 67, 1001);
    add("float64 rows", along_rows, GANTRY_FLOAT64, 131, 43);
    add("a few long rows", along_rows, GANTRY_FLOAT32, 3, 70'001);
    add("everything", along_rows, GANTRY_FLOAT32, 0, 300'007);
    add("one element", along_rows, GANTRY_FLOAT32, 0, 1);
    add("a few long columns", down_columns, GANTRY_FLOAT64, 45, 5003);
    add("two columns", down_columns, GANTRY_FLOAT32, 2, 50'021);
    add("many columns", down_columns, GANTRY_FLOAT32, 2051, 133);
    add("scattered axes", scattered_axes);
    add("longer than typical", sized_at_launch, 5, 40'001, 32);
    add("shorter than typical", sized_at_launch, 301, 3, 100'000);
    add("narrow integers", integer_types, Types{GANTRY_INT8, GANTRY_UINT8, GANTRY_INT16});
    add("wide integers", integer_types, Types{GANTRY_UINT32, GANTRY_INT64, GANTRY_UINT64});
    add("special values in rows", over_special_values, 77, false);
    add("special values in long rows", over_special_values, 20'011, false);
    add("special values in columns", over_special_values, 3001, true);
    add("a long sum", long_sum, 1);
    add("long sums down columns", long_sum, 4);
    add("sweeps over rows", several_sweeps, GANTRY_FLOAT32, 67, 301, false);
    add("sweeps over long rows", several_sweeps, GANTRY_FLOAT64, 3, 30'011, false);
    add("sweeps over columns", several_sweeps, GANTRY_FLOAT32, 50, 2003, true);
    add("all pairs", all_pairs, 523, 701);
    add("pairs with a few", all_pairs, 3001, 21);
    add("stores while reducing", stores_while_reducing, 211, 157);
    add("stores while reducing a little", stores_while_reducing, 7, 9);
    add("values that do not vary", unvarying);
}

}  // namespace gantry::conformance
