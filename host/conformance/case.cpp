#include "conformance/case.hpp"

#include <cmath>
#include <random>

#include "base/dtype.hpp"
#include "gantry/evaluate.h"

namespace gantry::conformance {

int Case::input(Elements elements, std::string label, Match match) {
    buffers.push_back({std::move(label), std::move(elements), match});
    return buffer(buffers.back().start.type);
}

int Case::output(std::string label, gantry_type type, std::int64_t count, Match match) {
    const gantry_scalar pattern = gantry_cast(type, GANTRY_INT64, {.i = 77});
    return input({type, std::vector(count, pattern)}, std::move(label), match);
}

Elements Case::random(gantry_type type, std::int64_t count, double low, double high) {
    std::mt19937_64 generator(++seed_);
    Elements result{type, std::vector<gantry_scalar>(count)};
    for (gantry_scalar& value : result.values) {
        const std::uint64_t bits = generator();
        const double real = low + ((high - low) * 0x1p-53 * static_cast<double>(bits >> 11));
        if (type == GANTRY_BOOL) {
            value.u = bits & 1;
        } else {
            const bool is_float = gantry_type_is_float(type) != 0;
            value = gantry_cast(type, GANTRY_FLOAT64, {.f64 = is_float ? real : std::floor(real)});
        }
    }
    return result;
}

std::int64_t Case::points(std::uint32_t axes) const {
    std::int64_t count = 1;
    for (const std::int64_t extent : extents()) {
        count *= (axes & 1) != 0 ? extent : 1;
        axes >>= 1;
    }
    return count;
}

Layout Case::packed(std::uint32_t axes) const {
    Layout layout;
    for (std::size_t axis = 0; axis < extents().size(); ++axis) {
        layout.strides.emplace_back((axes >> axis & 1) != 0 ? points(axes & (~1U << axis)) : 0);
    }
    return layout;
}

Value Case::any(gantry_type type, std::uint32_t axes, double low, double high) {
    return load(input(random(type, points(axes), low, high)), packed(axes));
}

void Case::expect(std::string label, Value value, Match match) {
    const std::uint32_t grid = (1U << grid_rank()) - 1;
    const std::uint32_t axes = (instruction(value).varies & ~grid) != 0 ? ~0U : grid;
    store(output(std::move(label), value.type(), points(axes), match), packed(axes), value);
}

Value Case::field(gantry_type type, double low, double high) {
    return carry(any(type, ~0U, low, high));
}

void Case::update(std::string label, Value field, Value next) {
    set_next(field, next);
    expect(std::move(label), field);
    const gantry_instruction& start = instruction({this, instruction(field).a});
    if (start.op == GANTRY_OP_LOAD) {
        carried.emplace_back(finish().views[start.target].buffer, buffers.size() - 1);
    }
}

Value Case::steps_done() {
    const Integer before = argument(0, 0);
    steps_done_argument = before.argument;
    return step() + constant(GANTRY_INT32, before);
}

std::vector<NamedCase> kernel_cases() {
    std::vector<NamedCase> cases;
    add_operation_cases(cases);
    add_view_cases(cases);
    add_reduction_cases(cases);
    add_loop_cases(cases);
    return cases;
}

std::string type_name(gantry_type type) { return std::string(name_of(static_cast<DType>(type))); }

}  // namespace gantry::conformance
