// What the generator decides, checked on its output for a GPU that need not be there.
#include <doctest/doctest.h>

#include "conformance/case.hpp"
#include "generator/generate.hpp"
#include "generator/reduction_plan.hpp"
#include "generator/stencil/tiling.hpp"

namespace gantry::testing {
namespace {

using conformance::KernelBuilder;
using conformance::Layout;
using conformance::Value;
using generator::Language;
using generator::Program;

constexpr generator::Target large_gpu{.language = Language::cuda,
                                      .units = 100,
                                      .max_threads = 1024,
                                      .shared_bytes = 160 << 10,
                                      .cache_bytes = 40 << 20,
                                      .compute_capability = 80};
constexpr generator::Target plain_gpu{.language = Language::opencl, .units = 20};

// A float32 kernel over buffers that are never made.
class Sketch : public KernelBuilder {
public:
    Value input(const Layout& layout) { return load(buffer(GANTRY_FLOAT32), layout); }
    void output(const Layout& layout, Value value) { store(buffer(value.type()), layout, value); }
    Program generate(const generator::Target& target = large_gpu) {
        return generator::generate(finish(), target);
    }
};

int occurrences(const Program& program, const std::string& text) {
    int count = 0;
    for (size_t at = program.source.find("kernel0");
         (at = program.source.find(text, at + 1)) != std::string::npos;) {
        ++count;
    }
    return count;
}

// A five-point update of the inside, and then perhaps two edges that copy their neighbours.
void relax(Sketch& sketch, std::int64_t side, std::int64_t repeats, bool copies_edges) {
    sketch.set_space({side, side});
    sketch.set_repeats(repeats);
    const Value u = sketch.carry(sketch.input({{side, 1}}));
    const Value around = sketch.shift(u, 0, 1) + sketch.shift(u, 0, -1) + sketch.shift(u, 1, 1) +
                         sketch.shift(u, 1, -1);
    Value next =
        select(sketch.inside(0, 1, side - 1) & sketch.inside(1, 1, side - 1), around * 0.25, u);
    if (copies_edges) {
        next = select(sketch.inside(1, 0, 1), sketch.shift(next, 1, 1), next);
        next = select(sketch.inside(1, side - 1, side), sketch.shift(next, 1, -1), next);
    }
    sketch.set_next(u, next);
    sketch.output({{side, 1}}, u);
}

}  // namespace

TEST_CASE("aligned arrays move as vectors, and others do not") {
    const auto vectors = [](std::int64_t offset) {
        Sketch sketch;
        sketch.set_space({1 << 24});
        sketch.output({{1}, offset}, sketch.input({{1}, offset}) * 3);
        return occurrences(sketch.generate(), "*(GLOBAL");
    };
    CHECK(vectors(0) == 2);
    CHECK(vectors(1) == 0);
}

TEST_CASE("a float32 kernel needs no float64") {
    Sketch sketch;
    sketch.set_space({1000});
    sketch.output({{1}}, sketch.apply(GANTRY_OP_LOG1P, sketch.input({{1}}) * 0.1));
    const Program program = sketch.generate(plain_gpu);
    CHECK(program.source.find("double") == std::string::npos);
    CHECK(occurrences(program, "1e-01f") == 1);
}

TEST_CASE("a row is read once, however many sweeps use it") {
    const auto loads = [](int sweeps) {
        Sketch sketch;
        sketch.set_space({10'000}, {1000});
        Value x = sketch.input({{1000, 1}});
        for (int sweep = 0; sweep < sweeps; ++sweep) {
            x = x - sketch.reduce(GANTRY_COMBINE_MAX, x);
        }
        sketch.output({{1000, 1}}, x);
        return occurrences(sketch.generate(), "(b0 +");
    };
    CHECK(loads(3) == loads(1));
}

TEST_CASE("a long sum fills the device, in one launch where blocks can be ordered") {
    Sketch sketch;
    sketch.set_space({}, {100'000'000});
    sketch.output({}, sketch.reduce(GANTRY_COMBINE_SUM, sketch.input({{1}})));
    const std::vector<generator::Launch> launches = sketch.generate().launches(nullptr);
    REQUIRE(launches.size() == 1);
    CHECK(launches[0].blocks >= large_gpu.units);
    CHECK(sketch.generate(plain_gpu).launches(nullptr).size() == 2);
}

// PoCL 5 gave a wrong sum where a team's lanes looped before a barrier.
TEST_CASE("a reduction on a CPU has no teams and no barriers") {
    constexpr generator::Target cpu{.cpu = true, .units = 16, .max_threads = 4096};
    const auto check = [&](std::int64_t grid, std::int64_t inner, const Layout& layout) {
        Sketch sketch;
        sketch.set_space({grid}, {inner});
        sketch.output({{1}}, sketch.reduce(GANTRY_COMBINE_SUM, sketch.input(layout)));
        const gantry_kernel kernel = sketch.finish();
        CHECK(generator::plan_reduction(kernel, plain_gpu).inner.threads > 1);
        const generator::ReductionPlan plan = generator::plan_reduction(kernel, cpu);
        CHECK(plan.inner.threads == 1);
        CHECK(plan.splits(grid, inner) > 1);
        CHECK(occurrences(sketch.generate(cpu), "BARRIER") == 0);
    };
    check(3, 100'003, {{100'003, 1}});
    check(37, 100'003, {{1, 37}});
    check(37, 100'003, {{0, 1}});
}

TEST_CASE("a transpose passes through shared memory") {
    Sketch sketch;
    sketch.set_space({1001, 777});
    sketch.output({{777, 1}}, sketch.input({{1, 1001}}));
    CHECK(occurrences(sketch.generate(), "BARRIER") == 1);
}

TEST_CASE("so does a transpose of pairs, which move as vectors") {
    Sketch sketch;
    sketch.set_space({1001, 777, 2});
    sketch.output({{1554, 2, 1}}, sketch.input({{2, 2002, 1}}));
    const Program program = sketch.generate();
    CHECK(occurrences(program, "BARRIER") == 1);
    CHECK(occurrences(program, "*(b0 +") + occurrences(program, "*(b1 +") == 0);
}

TEST_CASE("edges that copy their neighbours do not widen the halo step by step") {
    Sketch sketch;
    relax(sketch, 5000, 100, true);
    const gantry_kernel kernel = sketch.finish();
    const generator::StencilAxis axis = generator::Stencil(kernel).axes[1];
    CHECK_FALSE(axis.wraps);
    CHECK(axis.reach[10].before == 11);
    CHECK(axis.reach[10].after == 11);
}

TEST_CASE("a stencil does several steps a pass, and a tiny one does them all") {
    Sketch large;
    relax(large, 5001, 100, false);
    CHECK(large.generate().repeats >= 4);
    CHECK(large.generate(plain_gpu).repeats >= 4);
    Sketch tiny;
    relax(tiny, 30, 5000, true);
    CHECK(tiny.generate().repeats == 5000);
}

TEST_CASE("a stencil that reaches far is left to the host") {
    Sketch sketch;
    sketch.set_space({100'000});
    sketch.set_repeats(10);
    const Value u = sketch.carry(sketch.input({{1}}));
    sketch.set_next(u, sketch.shift(u, 0, 30'000));
    sketch.output({{1}}, u);
    CHECK_THROWS_AS(sketch.generate(), plugin::Failure);
}

TEST_CASE("every program keeps to the limits of a small device") {
    constexpr generator::Target small{.max_threads = 32, .shared_bytes = 16384};
    for (const conformance::NamedCase& named : conformance::kernel_cases()) {
        INFO(named.name);
        conformance::Case test;
        named.build(test);
        try {
            const Program program = generator::generate(test.finish(), small);
            for (const generator::Entry& entry : program.entries) {
                CHECK(entry.threads <= small.max_threads);
            }
            const std::string declaration = "u64 shared[";
            if (const size_t at = program.source.find(declaration); at != std::string::npos) {
                CHECK(8 * std::stoi(program.source.substr(at + declaration.size())) <=
                      small.shared_bytes);
            }
        } catch (const plugin::Failure&) {
            CHECK(named.name.starts_with("stencils/"));
        }
    }
}

}  // namespace gantry::testing
