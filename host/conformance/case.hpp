// One test of a device: a kernel, the buffers that it starts from, and how closely to compare.
#pragma once

#include <functional>
#include <string>

#include "conformance/kernel_builder.hpp"

namespace gantry::conformance {

struct Elements {
    gantry_type type = GANTRY_FLOAT32;
    std::vector<gantry_scalar> values;
};

enum class Match {
    exact,     // The same bits, or both NaN.
    function,  // Within some ulps, with the same special values.
    sum,       // As close as two pairwise sums are, for the buffer's largest magnitude.
};

struct CaseBuffer {
    std::string label;
    Elements start;
    Match match = Match::exact;
};

class Case : public KernelBuilder {
public:
    int input(Elements elements, std::string label = "an input", Match match = Match::exact);
    // Its elements start with a pattern, which those that are not stored must keep.
    int output(std::string label, gantry_type type, std::int64_t count, Match match = Match::exact);

    // Floats lie in [low, high), and so do integers before they wrap. The same on every machine.
    Elements random(gantry_type type, std::int64_t count, double low = 0, double high = 100);

    // C order over the axes whose bits are set, and broadcast along the others.
    [[nodiscard]] Layout packed(std::uint32_t axes = ~0U) const;
    [[nodiscard]] std::int64_t points(std::uint32_t axes = ~0U) const;

    // A packed load of new random elements.
    Value any(gantry_type type, std::uint32_t axes = ~0U, double low = 0, double high = 100);
    // A packed store to a new buffer: over the grid, and any inner axes if the value has some.
    void expect(std::string label, Value value, Match match = Match::exact);
    // A carry that starts from random elements, and one's next value and final store.
    Value field(gantry_type type, double low = 0, double high = 1);
    void update(std::string label, Value field, Value next);
    // STEP, counted on across the launches that a stencil takes.
    Value steps_done();

    std::vector<CaseBuffer> buffers;
    std::vector<std::pair<int, int>> carried;  // Each field's input and output buffer.
    std::int64_t steps_done_argument = GANTRY_NONE;

private:
    std::uint64_t seed_ = 0;
};

struct NamedCase {
    std::string name;
    std::function<void(Case&)> build;
};

std::vector<NamedCase> kernel_cases();

// The parts of kernel_cases().
void add_operation_cases(std::vector<NamedCase>& cases);
void add_view_cases(std::vector<NamedCase>& cases);
void add_reduction_cases(std::vector<NamedCase>& cases);
void add_loop_cases(std::vector<NamedCase>& cases);

std::string type_name(gantry_type type);

}  // namespace gantry::conformance
