#include "conformance/compare.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <utility>

#include "conformance/checks.hpp"
#include "gantry/evaluate.h"

namespace gantry::conformance {
namespace {

// A case's kernel with its views moved past the front guards.
class GuardedKernel {
public:
    explicit GuardedKernel(Case& test)
        : kernel(test.finish()),
          scalars(test.scalars()),
          views_(kernel.views, kernel.views + kernel.view_count) {
        is_stencil =
            std::any_of(kernel.instructions, kernel.instructions + kernel.instruction_count,
                        [](const auto& each) { return each.op == GANTRY_OP_SHIFT; });
        front_bytes = is_stencil ? 0 : guard_bytes;
        for (gantry_view& view : views_) {
            const std::int64_t step =
                front_bytes / gantry_type_bytes(kernel.buffers[view.buffer].type);
            view.offset.value.i += step;
            if (const std::int64_t argument = view.offset.argument; argument != GANTRY_NONE) {
                scalars[argument].i = test.scalars()[argument].i + step;
            }
        }
        kernel.views = views_.data();
    }

    gantry_kernel kernel;
    std::vector<gantry_scalar> scalars;
    bool is_stencil = false;
    std::int64_t front_bytes = 0;

private:
    std::vector<gantry_view> views_;
};

// Compiles and launches a kernel on one device, as the host would.
class Runner {
public:
    Runner(Device& device, const Case& test, const GuardedKernel& guarded)
        : device_(device), test_(test), guarded_(guarded) {}

    // Every buffer afterwards, with its guards.
    std::vector<Bytes> run(const std::vector<Bytes>& start) {
        std::vector<BufferPtr> buffers(start.size());
        std::ranges::transform(start, buffers.begin(),
                               [&](const Bytes& each) { return upload(device_, each); });
        std::vector<gantry_scalar> scalars = guarded_.scalars;
        const std::int64_t steps = guarded_.kernel.repeats.value.i;
        std::vector<BufferPtr> current = buffers;
        for (std::int64_t done = advance(steps, current, scalars); done < steps;) {
            for (const auto& [from, to] : test_.carried) {
                current[from] = upload(device_, download(device_, *buffers[to]));
            }
            if (test_.steps_done_argument != GANTRY_NONE) {
                scalars[test_.steps_done_argument].i = done;
            }
            done += advance(steps - done, current, scalars);
        }
        std::vector<Bytes> results(start.size());
        std::ranges::transform(buffers, results.begin(),
                               [&](const auto& each) { return download(device_, *each); });
        return results;
    }

private:
    const Program& program_for(std::int64_t steps) {
        for (const auto& [asked, program] : programs_) {
            if (asked == steps || std::cmp_less_equal(program->info.repeats, steps)) {
                return *program;
            }
        }
        gantry_kernel kernel = guarded_.kernel;
        kernel.repeats.value.i = steps;
        const ProgramPtr program = make_program(device_, device_.plugin().compile, kernel);
        const std::uint64_t repeats = program->info.repeats;
        require(!guarded_.is_stencil || (repeats > 0 && std::cmp_less_equal(repeats, steps)),
                "compile offered ", repeats, " steps a launch, not 1 to ", steps);
        return *(programs_[steps] = program);
    }

    // Returns the steps that it did.
    std::int64_t advance(std::int64_t steps, const std::vector<BufferPtr>& buffers,
                         const std::vector<gantry_scalar>& scalars) {
        const Program& program = program_for(steps);
        launch(device_, program, handles_of(buffers), scalars.data());
        device_.wait();
        return guarded_.is_stencil ? static_cast<std::int64_t>(program.info.repeats) : steps;
    }

    Device& device_;
    const Case& test_;
    const GuardedKernel& guarded_;
    std::map<std::int64_t, ProgramPtr, std::greater<>> programs_;  // By the steps asked for.
};

std::string shown(gantry_type type, gantry_scalar value) {
    if (gantry_type_is_float(type) != 0) {
        return text(std::setprecision(type == GANTRY_FLOAT32 ? 9 : 17),
                    gantry_to_double(type, value));
    }
    return gantry_type_is_signed(type) != 0 ? text(value.i) : text(value.u);
}

// `allowed` is in ulps for a function, and absolute for a sum.
bool agree(gantry_type type, Match match, double allowed, gantry_scalar got, gantry_scalar wanted) {
    if (got.u == wanted.u || gantry_type_is_float(type) == 0) {
        return got.u == wanted.u;
    }
    const double x = gantry_to_double(type, got);
    const double y = gantry_to_double(type, wanted);
    // Infinity counts as the neighbour of the largest number, to which a function may round up.
    if (std::isnan(x) || !std::isfinite(y) || match == Match::exact) {
        return std::isnan(x) && std::isnan(y);
    }
    if (match == Match::sum) {
        return std::abs(x - y) <= allowed;
    }
    return static_cast<double>(std::max(got.u, wanted.u) - std::min(got.u, wanted.u)) <= allowed;
}

void check_buffer(const CaseBuffer& buffer, std::int64_t front_bytes, const Bytes& got,
                  const Bytes& wanted, const Tolerance& tolerance) {
    if (got == wanted) {
        return;
    }
    if (!std::equal(got.begin(), got.begin() + front_bytes, wanted.begin())) {
        fail(Fault::check_failed, "it wrote before the start of the buffer for ", buffer.label);
    }
    if (!std::equal(got.end() - guard_bytes, got.end(), wanted.end() - guard_bytes)) {
        fail(Fault::check_failed, "it wrote past the end of the buffer for ", buffer.label);
    }
    const gantry_type type = buffer.start.type;
    const std::int64_t count = std::ssize(buffer.start.values);
    const auto element = [&](const Bytes& bytes, std::int64_t at) {
        return gantry_load(type, bytes.data() + front_bytes, at);
    };
    double allowed =
        buffer.match == Match::function ? static_cast<double>(tolerance.function_ulps) : 0;
    for (std::int64_t at = 0; at < count && buffer.match == Match::sum; ++at) {
        if (const double value = gantry_to_double(type, element(wanted, at));
            std::isfinite(value)) {
            allowed = std::max(allowed, std::abs(value) * (type == GANTRY_FLOAT32 ? 4e-6 : 1e-14));
        }
    }
    for (std::int64_t at = 0; at < count; ++at) {
        if (!agree(type, buffer.match, allowed, element(got, at), element(wanted, at))) {
            fail(Fault::check_failed, buffer.label, ": element ", at, " is ",
                 shown(type, element(got, at)), ", not ", shown(type, element(wanted, at)));
        }
    }
}

bool uses_float64(const gantry_kernel& kernel) {
    return std::any_of(kernel.instructions, kernel.instructions + kernel.instruction_count,
                       [](const auto& each) { return each.type == GANTRY_FLOAT64; });
}

}  // namespace

Outcome compare(Device& subject, Device& reference, const NamedCase& named,
                const Tolerance& tolerance) {
    Case test;
    named.build(test);
    GuardedKernel moved(test);
    if (!subject.traits().has(GANTRY_FEATURE_FLOAT64) && uses_float64(moved.kernel)) {
        return {Verdict::unsupported, "the device has no float64"};
    }
    if (!subject.traits().has(GANTRY_FEATURE_EXACT_MATH) &&
        (moved.kernel.flags & GANTRY_KERNEL_FAST_MATH) == 0) {
        return {Verdict::unsupported, "the device cannot round exactly"};
    }
    std::vector<Bytes> start;
    start.reserve(test.buffers.size());
    for (const CaseBuffer& buffer : test.buffers) {
        start.push_back(guarded(buffer.start, moved.front_bytes));
    }
    const std::vector<Bytes> wanted = Runner(reference, test, moved).run(start);
    return outcome_of([&] {
        Runner runner(subject, test, moved);
        const std::vector<Bytes> got = runner.run(start);
        for (std::size_t at = 0; at < start.size(); ++at) {
            check_buffer(test.buffers[at], moved.front_bytes, got[at], wanted[at], tolerance);
        }
        require(runner.run(start) == got, "a second run gave other bits");
    });
}

}  // namespace gantry::conformance
