// Assembles a kernel: shares equal instructions, folds constants, drops dead code, and orders and
// merges the axes.
#pragma once

#include <array>
#include <map>
#include <set>

#include "plan/space.hpp"
#include "runtime/kernel.hpp"

namespace gantry::plan {

// A scalar of a launch: one of the enclosing loop's numbers for this step, plus a constant.
struct ScalarSource {
    int argument;  // 0 is the step's own number, and k + 1 is the loop's argument k.
    std::int64_t addend = 0;

    bool operator==(const ScalarSource&) const = default;
};

struct BuiltKernel {
    Kernel kernel;
    KernelSummary summary;
    std::vector<int> slots;  // For each of its buffers.
    std::vector<ScalarSource> scalars;
};

// An array in a plan's memory.
struct Memory {
    int slot;
    DType type;
    std::int64_t size;
};

// Where in such an array each point looks.
struct Address {
    Access access;               // Its shift is not used.
    int moved_by = GANTRY_NONE;  // A value.
};

class KernelBuilder {
public:
    using Value = int;

    explicit KernelBuilder(Space space) : space_(std::move(space)) {}

    [[nodiscard]] const Space& space() const { return space_; }
    void note_line(int line);

    Value constant(DType type, gantry_scalar value);
    Value argument(DType type, int argument);
    // The access's flat position, as int64, in an array of that size.
    Value position(const Access& access, std::int64_t size);
    Value inside(const Access& access, const Node& range);
    Value apply(gantry_op op, DType type, Value a, Value b = GANTRY_NONE, Value c = GANTRY_NONE);
    Value reduce(gantry_combine combine, DType type, Value operand);
    Value load(const Memory& memory, const Address& address);
    // `axes` are those along which it is done once for each point.
    void store(const Memory& memory, const Address& address, Axes axes, Value value,
               gantry_combine combine = GANTRY_COMBINE_NONE, Value mask = GANTRY_NONE);

    // For repeated kernels.
    Value carry(Value first);
    void close_carry(Value carry, Value next) { code_[carry].b = next; }
    Value step();
    Value shift(Value operand, int axis, std::int64_t distance);

    // Repeated if `repeats` is not 0.
    BuiltKernel finish(std::int64_t repeats = 0);

private:
    struct View {
        Memory memory;
        Access access;
        int scalar = GANTRY_NONE;  // The launch's scalar that gives its offset.
    };

    Value add(gantry_op op, DType type, std::array<Value, 3> operands, Axes axes = 0,
              int target = GANTRY_NONE, gantry_number first = fixed_number(0),
              gantry_number second = fixed_number(0), gantry_combine combine = GANTRY_COMBINE_NONE);
    [[nodiscard]] bool is_constant(Value value) const;
    std::optional<Value> simplified(gantry_op op, DType type, std::array<Value, 3> operands);
    int scalar_for(ScalarSource source);
    // Gives the view, and what is left to move it by.
    std::pair<int, Value> view_for(const Memory& memory, const Address& address);

    Space space_;
    std::vector<gantry_instruction> code_;
    std::vector<gantry_instruction> stores_;
    std::map<std::array<std::int64_t, 8>, Value> known_;
    std::vector<View> views_;
    std::vector<ScalarSource> scalars_;
    std::set<int> lines_;
};

}  // namespace gantry::plan
