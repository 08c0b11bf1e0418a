// Repeated kernels, with and without SHIFT.
#include "base/text.hpp"
#include "conformance/case.hpp"

namespace gantry::conformance {
namespace {

void settling(Case& test, gantry_type type) {
    test.set_space({37, 131});
    test.set_repeats(43);
    const Value rate = test.any(type, 0b10, 1, 1.5) + test.any(type, 0b01, -0.1, 0.1);
    const Value size = test.field(type);
    const Value count = test.carry(test.constant(GANTRY_INT64, 0));
    const Value growing = size < 4;
    test.update("the size", size, select(growing, size * rate, size));
    test.update("the count", count, count + cast(GANTRY_INT64, growing));
}

// The state comes back after two steps, which is not the same as settling.
void trading(Case& test) {
    test.set_space({103});
    test.set_repeats(test.argument(27, 4));
    const Value left = test.field(GANTRY_FLOAT32);
    const Value right = test.field(GANTRY_FLOAT32);
    const Value flag = test.field(GANTRY_BOOL);
    test.update("the left", left, right);
    test.update("the right", right, left);
    test.update("the flag", flag, test.apply(GANTRY_OP_NOT, flag));
}

void counting_steps(Case& test) {
    test.set_space({1001});
    test.set_repeats(19);
    const Value total = test.field(GANTRY_FLOAT32);
    const Value forcing = test.load(test.input(test.random(GANTRY_FLOAT32, 19)), {}, test.step());
    test.update("the total", total, select(test.step() < 13, total, (total * 0.5) + forcing));
}

Value neighbours(Case& test, Value value, std::int64_t radius = 1) {
    Value sum = value * -0.5;
    for (int axis = 0; axis < test.grid_rank(); ++axis) {
        sum = sum + test.shift(value, axis, radius) + (test.shift(value, axis, -radius) * 0.75);
    }
    return sum * (0.5 / test.grid_rank());
}

Value interior(Case& test, std::int64_t margin = 1) {
    const Shape extents = test.extents();
    Value inside = test.inside(0, margin, extents[0] - margin);
    for (int axis = 1; axis < test.grid_rank(); ++axis) {
        inside = inside & test.inside(axis, margin, extents[axis] - margin);
    }
    return inside;
}

using Grid = std::vector<Integer>;

void fixed_edges(Case& test, gantry_type type, const Grid& grid, std::int64_t steps,
                 std::int64_t radius) {
    test.set_space(grid);
    test.set_repeats(steps);
    const Value u = test.field(type);
    test.update("the field", u,
                select(interior(test, radius), u + (neighbours(test, u, radius) * 0.1), u));
}

void periodic_pair(Case& test, const Grid& grid, std::int64_t steps) {
    test.set_space(grid);
    test.set_repeats(steps);
    const Value u = test.field(GANTRY_FLOAT32);
    const Value v = test.field(GANTRY_FLOAT32);
    const Value next_u = neighbours(test, u) + (u * v * 0.1);
    test.update("the first field", u, next_u);
    test.update("the second field", v, neighbours(test, v) - (next_u * 0.1));
}

void two_time_levels(Case& test, const Grid& grid, std::int64_t steps) {
    test.set_space(grid);
    test.set_repeats(steps);
    const Value now = test.field(GANTRY_FLOAT32);
    const Value before = test.field(GANTRY_FLOAT32);
    test.update("the present", now,
                select(interior(test), now - before + neighbours(test, now), before));
    test.update("the past", before, now);
}

void copied_edges(Case& test, std::int64_t rows, std::int64_t columns) {
    test.set_space({rows, columns});
    test.set_repeats(21);
    const Value p = test.field(GANTRY_FLOAT64);
    Value next =
        select(interior(test), neighbours(test, p) - test.any(GANTRY_FLOAT64, ~0U, 0, 1), p);
    next = select(test.inside(1, columns - 1, columns), test.shift(next, 1, -1), next);
    next = select(test.inside(1, 0, 1), test.shift(next, 1, 1), next);
    next = select(test.inside(0, 0, 1), test.shift(next, 0, 1), next);
    test.update("the field", p, select(test.inside(0, rows - 1, rows), like(p, 0), next));
}

// The second field needs the first one's new values around it.
void staggered(Case& test, const Grid& grid) {
    test.set_space(grid);
    test.set_repeats(9);
    const Value first = test.field(GANTRY_FLOAT32);
    const Value second = test.field(GANTRY_FLOAT32);
    const Value next = select(interior(test), first + (neighbours(test, second) * 0.3), first);
    test.update("the first field", first, next);
    test.update("the second field", second,
                second - neighbours(test, neighbours(test, next) * first));
}

void coefficients(Case& test) {
    test.set_space({71, 93});
    test.set_repeats(11);
    const Value u = test.field(GANTRY_FLOAT32);
    const Value weight = test.any(GANTRY_FLOAT32, ~0U, 0, 1) * test.any(GANTRY_FLOAT32, 0b01, 0, 1);
    const Value ramp = cast(GANTRY_FLOAT32, test.index(0) - test.index(1)) * 0.01;
    const Value flow = (test.shift(weight, 0, -1) * test.shift(u, 1, 2)) +
                       test.shift(test.shift(ramp, 1, 1), 0, 3);
    const Value pulse =
        cast(GANTRY_FLOAT32, test.steps_done()) * test.any(GANTRY_FLOAT32, 0b10, 0, 1);
    const Value source = test.inside(0, 30, 31) & test.inside(1, 40, 45);
    test.update("the field", u, select(source, pulse, select(test.any(GANTRY_BOOL), flow, u)));
}

void automaton(Case& test) {
    test.set_space({59, 150});
    test.set_repeats(10);
    const Value alive = test.field(GANTRY_BOOL);
    const Value age = test.field(GANTRY_UINT8, 0, 256);
    const Value cell = cast(GANTRY_UINT8, alive);
    const Value column = cell + test.shift(cell, 0, 1) + test.shift(cell, 0, -1);
    const Value count = column + test.shift(column, 1, 1) + test.shift(column, 1, -1);
    test.update("the cells", alive, (like(count, 2) < count) & (count < cell + 4));
    test.update("the ages", age, test.shift(age, 1, -1) + count);
}

void far_edges(Case& test) {
    test.set_space({40, 50});
    test.set_repeats(7);
    const Value u = test.field(GANTRY_FLOAT32);
    Value next = select(interior(test), neighbours(test, u), u);
    next = select(test.inside(0, 0, 1), test.shift(next, 0, 38), next);
    test.update("the field", u, select(test.inside(1, 49, 50), test.shift(next, 1, -48), next));
}

}  // namespace

void add_loop_cases(std::vector<NamedCase>& cases) {
    const auto add = [&](const char* name, auto build, const auto&... arguments) {
        cases.push_back({name, [=](Case& test) { build(test, arguments...); }});
    };
    add("loops/settling float32", settling, GANTRY_FLOAT32);
    add("loops/settling float64", settling, GANTRY_FLOAT64);
    add("loops/carries that trade values", trading);
    add("loops/the step number", counting_steps);
    add("stencils/one axis", fixed_edges, GANTRY_FLOAT32, Grid{30'011}, 13, 1);
    add("stencils/two axes", fixed_edges, GANTRY_FLOAT32, Grid{301, 263}, 19, 1);
    add("stencils/three axes", fixed_edges, GANTRY_FLOAT64, Grid{37, 21, 45}, 5, 1);
    add("stencils/radius 3", fixed_edges, GANTRY_FLOAT64, Grid{67, 141}, 7, 3);
    add("stencils/one step", fixed_edges, GANTRY_FLOAT32, Grid{19, 33}, 1, 2);
    add("stencils/periodic line", periodic_pair, Grid{1003}, 37);
    add("stencils/periodic plane", periodic_pair, Grid{131, 197}, 11);
    add("stencils/periodic volume", periodic_pair, Grid{19, 23, 37}, 5);
    add("stencils/periodic and tiny", periodic_pair, Grid{2, 3}, 9);
    add("stencils/two time levels", two_time_levels, Grid{41, 29, 35}, 7);
    add("stencils/copied edges", copied_edges, 41, 53);
    add("stencils/copied edges of a larger grid", copied_edges, 203, 131);
    add("stencils/staggered fields", staggered, Grid{97, 139});
    add("stencils/coefficients", coefficients);
    add("stencils/bytes and bools", automaton);
    add("stencils/edges copied from afar", far_edges);
}

}  // namespace gantry::conformance
