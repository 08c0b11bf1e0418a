// Ways to reach memory.
#include "base/text.hpp"
#include "conformance/case.hpp"

namespace gantry::conformance {
namespace {

void strides(Case& test, gantry_type type, std::int64_t count) {
    test.set_space({count});
    const int source = test.input(test.random(type, (5 * count) + 3));
    for (const std::int64_t stride : {1, -1, 2, 3, -5, 0}) {
        const Layout layout{{stride}, stride < 0 ? -stride * (count - 1) : 3};
        const Value value = test.load(source, layout);
        test.expect(text("a load with stride ", stride), value);
        if (stride != 0) {
            const int target =
                test.output(text("a store with stride ", stride), type, (5 * count) + 3);
            test.store(target, layout, value);
        }
    }
    const int pairs = test.output("interleaved stores", type, 2 * count);
    test.store(pairs, {{2}, 0}, test.load(source, {{2}, 1}));
    test.store(pairs, {{2}, 1}, test.load(source, {{2}, 0}));
}

void broadcasts(Case& test, std::int64_t rows, std::int64_t columns) {
    test.set_space({3, rows, columns});
    const Value all = test.any(GANTRY_FLOAT32);
    const Value scale = test.any(GANTRY_FLOAT32, 0) / test.any(GANTRY_FLOAT32, 0b001, 1, 2);
    test.expect("a sum of broadcasts",
                all + (test.any(GANTRY_FLOAT32, 0b100) * scale) + test.any(GANTRY_FLOAT32, 0b011));
    test.expect("a value that is the same along rows", scale);
    test.expect("positions",
                cast(GANTRY_INT64, test.index(2) * test.index(0)) + test.index(1, GANTRY_INT64));
    test.expect("a box",
                select(test.inside(1, 1, rows - 1) & test.inside(2, 2, columns), all, scale));
}

void transposes(Case& test, gantry_type type, std::int64_t rows, std::int64_t columns) {
    test.set_space({rows, columns});
    const int source = test.input(test.random(type, rows * columns));
    test.expect("a transposed load",
                test.load(source, {{1, rows}}) + test.load(source, test.packed()));
    test.expect("a flipped load", test.load(source, {{-columns, -1}, (rows * columns) - 1}));
}

void rolls(Case& test, gantry_type type, std::int64_t rows, std::int64_t columns) {
    test.set_space({rows, columns});
    const int source = test.input(test.random(type, 2 * rows * columns));
    const auto rolled = [&](std::int64_t down, std::int64_t across) {
        return Layout{{columns, 1}, 0, {down, across}};
    };
    test.expect("neighbours",
                test.load(source, rolled(1, 0)) + test.load(source, rolled(rows - 1, 0)) +
                    test.load(source, rolled(0, 1)) - test.load(source, rolled(0, columns - 1)));
    test.expect("a strided roll",
                test.load(source, {{2 * columns, 2}, 1, {rows / 2, columns / 3}}));
    test.store(test.output("a rolled store", type, rows * columns), rolled(2, columns / 2),
               test.load(source, test.packed()));
}

// Each number differs from the typical value that the kernel was compiled with.
void given_at_launch(Case& test, std::int64_t rows, std::int64_t columns, std::int64_t typical) {
    test.set_space({test.argument(rows, typical), test.argument(columns, typical)});
    const int source = test.input(test.random(GANTRY_FLOAT32, (3 * rows * columns) + 5));
    const Integer pitch = test.argument(columns, typical);
    const Value rolled =
        test.load(source, {{pitch, 1},
                           test.argument(5, 0),
                           {test.argument(rows - 1, 0), test.argument(columns / 2, 0)}});
    const Value strided = test.load(source, {{test.argument(3 * columns, 0), test.argument(3, 1)}});
    const Value box = test.inside(1, test.argument(1, 0), test.argument(columns - 2, typical));
    test.store(test.output("the result", GANTRY_FLOAT32, (rows * columns) + 1),
               {{pitch, 1}, test.argument(1, 0)}, select(box, rolled, strided));
}

void in_place(Case& test) {
    test.set_space({37, 101});
    const int first = test.input(test.random(GANTRY_FLOAT32, 39L * 103), "the first array");
    const int second = test.input(test.random(GANTRY_INT16, 37L * 101), "the second array");
    const Layout interior{{103, 1}, 104};
    const Value x = test.load(first, interior);
    const Value y = test.load(second, test.packed());
    test.store(first, interior, x + cast(GANTRY_FLOAT32, y));
    test.store(second, test.packed(), cast(GANTRY_INT16, x), {.where = x < 50});
}

void single_point(Case& test) {
    test.set_space({});
    const Value x = test.any(GANTRY_FLOAT32);
    test.expect("a float", x / (x + 1));
    test.expect("a byte", test.any(GANTRY_UINT8) + 200);
    test.expect("a bool", x < 50);
}

void many_axes(Case& test) {
    test.set_space({2, 3, 1, 2, 3, 2, 2, 1, 3, 2, 2, 5});
    test.expect("the result",
                test.any(GANTRY_INT32, 0b101010101010) - test.any(GANTRY_INT32, 0b010111010101));
}

void wide_offsets(Case& test) {
    test.add_flags(GANTRY_KERNEL_HUGE);
    broadcasts(test, 9, 35);
}

void indexed_loads(Case& test) {
    test.set_space({7, 203});
    const Value narrow = test.any(GANTRY_INT32, ~0U, -50, 50);
    const Value wide = test.any(GANTRY_INT64, ~0U, -50, 50);
    for (const gantry_type type : {GANTRY_BOOL, GANTRY_INT16, GANTRY_FLOAT32, GANTRY_INT64}) {
        const int table = test.input(test.random(type, 1000, -100, 100));
        test.expect(type_name(type) + " by int32", test.load(table, {{100}, 50}, narrow));
        test.expect(type_name(type) + " by int64", test.load(table, {{0, 2}, 50}, wide));
    }
    const int rows = test.input(test.random(GANTRY_FLOAT32, 20L * 203));
    test.expect("whole rows", test.load(rows, {{0, 1}}, test.any(GANTRY_INT64, 0b01, 0, 20) * 203));
}

void indexed_stores(Case& test) {
    constexpr std::int64_t count = 1009;
    test.set_space({count});
    const Value position = test.index(0, GANTRY_INT64);
    const Value shuffled = test.apply(GANTRY_OP_REMAINDER, position * 37, like(position, count));
    const Value chosen = test.any(GANTRY_BOOL);
    for (const gantry_type type : {GANTRY_BOOL, GANTRY_UINT16, GANTRY_FLOAT32, GANTRY_INT64}) {
        const Value value = test.any(type);
        test.store(test.output("scattered " + type_name(type), type, count), {}, value, {shuffled});
        test.store(test.output("masked " + type_name(type), type, count), test.packed(), value,
                   {.where = chosen});
    }
    const Value stray =
        select(chosen, cast(GANTRY_INT32, shuffled), test.constant(GANTRY_INT32, 2e9));
    test.store(test.output("a store whose bad indices are masked", GANTRY_INT64, count), {},
               position, {stray, chosen});
    for (const double limit : {0.0, 3.0}) {
        test.store(test.output("a flag", GANTRY_INT32, 1), {}, test.constant(GANTRY_INT32, 1),
                   {.where = shuffled < limit});
    }
}

void atomics(Case& test, const std::vector<gantry_type>& types, std::int64_t count,
             std::int64_t bins) {
    test.set_space({count});
    const Value bin = test.any(GANTRY_INT64, ~0U, 0, static_cast<double>(bins));
    const Value chosen = test.any(GANTRY_BOOL);
    // Small whole numbers add up to the same float in any order.
    const Value amount = test.any(GANTRY_INT32, ~0U, -20, 100);
    for (const gantry_type type : types) {
        const Value value = cast(type, amount);
        test.store(test.output("sums of " + type_name(type), type, bins), {}, value,
                   {bin, chosen, GANTRY_COMBINE_SUM});
        test.store(test.output("a count in " + type_name(type), type, 1), {}, like(value, 1),
                   {.where = chosen, .combine = GANTRY_COMBINE_SUM});
        if (gantry_type_is_float(type) == 0) {
            test.store(test.output("maxima of " + type_name(type), type, bins), {}, value,
                       {.moved_by = bin, .combine = GANTRY_COMBINE_MAX});
        }
    }
}

}  // namespace

void add_view_cases(std::vector<NamedCase>& cases) {
    const auto add = [&](const char* name, auto build, const auto&... arguments) {
        cases.push_back({text("views/", name), [=](Case& test) { build(test, arguments...); }});
    };
    using Types = std::vector<gantry_type>;
    add("strided bool", strides, GANTRY_BOOL, 131);
    add("strided int16", strides, GANTRY_INT16, 77);
    add("strided float32", strides, GANTRY_FLOAT32, 40'009);
    add("strided float64", strides, GANTRY_FLOAT64, 1027);
    add("strided and short", strides, GANTRY_INT32, 3);
    add("broadcast", broadcasts, 33, 517);
    add("broadcast with short rows", broadcasts, 701, 3);
    add("transposed float32", transposes, GANTRY_FLOAT32, 301, 517);
    add("transposed int64", transposes, GANTRY_INT64, 67, 35);
    add("rolled float32", rolls, GANTRY_FLOAT32, 45, 259);
    add("rolled bytes", rolls, GANTRY_UINT8, 5, 7);
    add("launch-time numbers, larger than typical", given_at_launch, 211, 307, 4);
    add("launch-time numbers, smaller than typical", given_at_launch, 2, 5, 1024);
    add("in place", in_place);
    add("one point", single_point);
    add("twelve axes", many_axes);
    add("64-bit offsets", wide_offsets);
    add("indexed loads", indexed_loads);
    add("indexed stores", indexed_stores);
    add("32-bit atomics", atomics, Types{GANTRY_INT32, GANTRY_UINT32, GANTRY_FLOAT32}, 70'001, 13);
    add("64-bit atomics", atomics, Types{GANTRY_INT64, GANTRY_UINT64}, 50'001, 40'000);
    add("float64 atomics", atomics, Types{GANTRY_FLOAT64}, 3001, 7);
}

}  // namespace gantry::conformance
