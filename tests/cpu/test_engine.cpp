// Holds the compiler against the interpreter. GANTRY_TEST_EFFORT multiplies the number of random
// kernels and of arguments to functions.
#include <doctest/doctest.h>
#include <xmmintrin.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "conformance/checks.hpp"
#include "conformance/open_plugin.hpp"
#include "cpu/random_kernels.hpp"
#include "gantry/evaluate.h"
#include "gantry/ext/sort.h"

namespace gantry::testing {
namespace {

using namespace conformance;

int effort() {
    const char* const value = std::getenv("GANTRY_TEST_EFFORT");
    return value == nullptr ? 1 : std::stoi(value);
}

std::vector<NamedCase> cases_named(std::initializer_list<std::string_view> starts) {
    std::vector<NamedCase> cases = kernel_cases();
    std::erase_if(cases, [&](const NamedCase& each) {
        return std::ranges::none_of(
            starts, [&](std::string_view start) { return each.name.starts_with(start); });
    });
    REQUIRE(cases.size() >= starts.size());
    return cases;
}

void check_same_bits(Device& subject, Device& reference, const NamedCase& named) {
    const Outcome outcome =
        compare(subject, reference, {named.name, [&](Case& test) {
                                         named.build(test);
                                         for (CaseBuffer& buffer : test.buffers) {
                                             buffer.match = Match::exact;
                                         }
                                     }});
    CHECK_MESSAGE(outcome.verdict == Verdict::passed, named.name, ": ", outcome.reason);
}

// Arguments of every exponent, and dense ones where the functions change fastest.
void all_functions(Case& test, gantry_type type, int round) {
    constexpr std::int64_t count = 1 << 13;
    std::mt19937_64 random(round);
    test.set_space({6 * count});
    const auto arguments = [&] {
        Elements elements{type};
        for (const double limit : {0.0, 1.0, 5.0, 110.0, 750.0, 1e7}) {
            for (std::int64_t at = 0; at < count; ++at) {
                const double real =
                    limit * 0x1p-63 * static_cast<double>(static_cast<std::int64_t>(random()));
                elements.values.push_back(limit == 0 ? gantry_from_bits(type, random())
                                                     : gantry_from_double(type, real));
            }
        }
        return test.load(test.input(std::move(elements)), test.packed());
    };
    const Value a = arguments();
    const Value b = arguments();
    for (gantry_op op = GANTRY_OP_EXP; op < GANTRY_OP_COUNT; ++op) {
        test.expect(text("op ", int{op}), test.apply(op, a, op >= GANTRY_OP_POW ? b : Value{}),
                    Match::function);
    }
    test.expect("remainder", test.apply(GANTRY_OP_REMAINDER, a, b));
}

// Its planes are too large for the rings, so its second axis is cut too.
void broad_stencil(Case& test) {
    test.set_space({13, 300, 301});
    test.set_repeats(3);
    const Value now = test.field(GANTRY_FLOAT64);
    const Value before = test.field(GANTRY_FLOAT64);
    test.update("the present", now,
                test.shift(now, 0, 1) + test.shift(test.shift(now, 1, -1), 2, 1) -
                    test.shift(before, 1, 1));
    test.update("the past", before, now);
}

}  // namespace

TEST_CASE("random kernels give the interpreter's bits") {
    const std::vector<std::string> declined =
        check_cases(*open_cpu({{"threads", "16"}}), random_kernels(0, 400 * effort()));
    CHECK(std::ssize(declined) <= 4 * effort());
}

TEST_CASE("functions are within 4 ulp over the whole range") {
    std::vector<NamedCase> cases;
    for (int round = 0; round < effort(); ++round) {
        for (const gantry_type type : {GANTRY_FLOAT32, GANTRY_FLOAT64}) {
            cases.push_back({text(type_name(type), ", round ", round),
                             [=](Case& test) { all_functions(test, type, round); }});
        }
    }
    CHECK(check_cases(*open_cpu(), cases).empty());
}

TEST_CASE("results do not depend on the number of threads") {
    const auto one = open_cpu({{"threads", "1"}});
    const auto many = open_cpu({{"threads", "16"}});
    for (const NamedCase& named : cases_named({"reductions/", "stencils/"})) {
        check_same_bits(*many, *one, named);
    }
    // Windows has only the interpreter, whose scatter-adds are atomic and so in any order.
#ifndef _WIN32
    check_same_bits(*many, *one, {"scattered float sums", [](Case& test) {
                                      test.set_space({200'000});
                                      test.store(test.output("sums", GANTRY_FLOAT32, 9), {},
                                                 test.any(GANTRY_FLOAT32),
                                                 {.moved_by = test.any(GANTRY_INT32, ~0U, 0, 9),
                                                  .combine = GANTRY_COMBINE_SUM});
                                  }});
#endif
}

TEST_CASE("a stencil is cut along two axes") {
    CHECK(check_cases(*open_cpu({{"threads", "4"}}), {{"broad", broad_stencil}}).empty());
}

TEST_CASE("subnormals survive a caller that flushes them to zero") {
    const auto device = open_cpu();
    const unsigned saved = _mm_getcsr();
    Case test;
    test.set_space({});
    test.expect("half", test.any(GANTRY_FLOAT32) * 0.5);
    const gantry_kernel kernel = test.finish();
    const ProgramPtr program = make_program(*device, device->plugin().compile, kernel);
    const std::uint32_t subnormal_bits = 6;
    const BufferPtr input = upload(*device, std::as_bytes(std::span(&subnormal_bits, 1)));
    const BufferPtr output = device->allocate(4);
    _mm_setcsr(saved | _MM_FLUSH_ZERO_ON);
    launch(*device, *program, {input->handle, output->handle});
    CHECK(_MM_GET_FLUSH_ZERO_MODE() == _MM_FLUSH_ZERO_ON);
    _mm_setcsr(saved);
    CHECK(download(*device, *output)[0] == std::byte{3});
}

TEST_CASE("a bad option is refused with the choices") {
    using doctest::Contains;
    CHECK_THROWS_WITH(open_cpu({{"threads", "0"}}), Contains("from 1 to 1024"));
    CHECK_THROWS_WITH(open_cpu({{"threads", "2.5"}}), Contains("whole number"));
    CHECK_THROWS_WITH(open_cpu({{"engine", "fast"}}), Contains("\"interpreter\""));
    CHECK_THROWS_WITH(open_cpu({{"libraries", "1"}}), Contains("true or false"));
    CHECK_THROWS_WITH(open_cpu({{"thread", "2"}}), Contains("it has \"threads\""));
    CHECK(open_cpu({{"libraries", "false"}})->extension<gantry_ext_sort>(GANTRY_EXT_SORT) ==
          nullptr);
}

TEST_CASE("a sample of everything" * doctest::test_suite("portable")) {
    const auto device = open_cpu();
    CHECK(
        check_cases(*device, cases_named({"ops/int64", "ops/float32", "ops/nothing",
                                          "functions/float32", "casts/from 64", "views/indexed",
                                          "reductions/sweeps over rows", "stencils/copied edges"}))
            .empty());
    for (const Check& check : extension_checks()) {
        if (check.name.find("long") == std::string::npos) {
            const Outcome outcome = outcome_of([&] { check.run(*device); });
            CHECK_MESSAGE(outcome.verdict != Verdict::failed, check.name, ": ", outcome.reason);
        }
    }
}

}  // namespace gantry::testing
