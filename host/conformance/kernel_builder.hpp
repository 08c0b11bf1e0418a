// Writes kernels in the ABI's form by hand, working out each instruction's `varies` and `stage`.
#pragma once

#include <vector>

#include "base/shape.hpp"
#include "gantry/kernel.h"

namespace gantry::conformance {

class KernelBuilder;

// An instruction's result.
struct Value {
    KernelBuilder* builder = nullptr;
    std::int32_t at = GANTRY_NONE;

    [[nodiscard]] gantry_type type() const;
};

// Fixed, unless it comes from KernelBuilder::argument.
struct Integer : gantry_number {
    Integer(std::int64_t fixed) : gantry_number{{.i = fixed}, GANTRY_NONE} {}
    Integer(const gantry_number& number) : gantry_number(number) {}
};

// Missing strides and rolls are zero.
struct Layout {
    std::vector<Integer> strides;
    Integer offset = 0;
    std::vector<Integer> rolls;
};

struct StoreOptions {
    Value moved_by;
    Value where;
    gantry_combine combine = GANTRY_COMBINE_NONE;
};

class KernelBuilder {
public:
    KernelBuilder() = default;
    KernelBuilder(const KernelBuilder&) = delete;
    KernelBuilder& operator=(const KernelBuilder&) = delete;

    void set_space(const std::vector<Integer>& grid, const std::vector<Integer>& inner = {});
    void set_repeats(Integer repeats);
    void add_flags(std::uint32_t flags) { flags_ |= flags; }

    // A number that is given at launch. The kernel itself knows only `typical`.
    Integer argument(std::int64_t actual, std::int64_t typical);
    int buffer(gantry_type type);

    Value constant(gantry_type type, double value);
    Value constant(gantry_type type, const gantry_number& number);
    Value index(int axis, gantry_type type = GANTRY_INT32);
    Value inside(int axis, Integer first, Integer end);
    Value load(int buffer, const Layout& layout, Value moved_by = {});
    void store(int buffer, const Layout& layout, Value value, const StoreOptions& options = {});
    Value reduce(gantry_combine combine, Value value);
    Value carry(Value start);
    void set_next(Value carry, Value next);
    Value step();
    Value shift(Value value, int axis, std::int64_t distance);
    Value convert(gantry_op op, gantry_type type, Value value);
    // Any op from GANTRY_OP_SELECT on.
    Value apply(gantry_op op, Value a, Value b = {}, Value c = {});

    [[nodiscard]] const gantry_instruction& instruction(Value value) const;
    [[nodiscard]] int grid_rank() const { return grid_rank_; }
    // As they are at launch.
    [[nodiscard]] Shape extents() const;
    [[nodiscard]] const std::vector<gantry_scalar>& scalars() const { return scalars_; }

    // Valid until the builder changes.
    gantry_kernel finish();

private:
    Value add(gantry_instruction instruction, Value a = {}, Value b = {}, Value c = {});
    gantry_instruction access(gantry_op op, int buffer, const Layout& layout);
    [[nodiscard]] std::uint32_t grid_axes() const { return (1U << grid_rank_) - 1; }

    std::uint32_t flags_ = 0;
    int grid_rank_ = 0;
    Integer repeats_ = 0;
    std::vector<gantry_number> extents_;
    std::vector<gantry_buffer_use> buffers_;
    std::vector<gantry_view> views_;
    std::vector<gantry_instruction> values_;
    std::vector<gantry_instruction> stores_;
    std::vector<gantry_instruction> code_;
    std::vector<gantry_scalar> scalars_;
};

Value cast(gantry_type type, Value value);
Value select(Value condition, Value yes, Value no);
// A constant of the type of `model`.
Value like(Value model, double value);

Value operator+(Value a, Value b);
Value operator-(Value a, Value b);
Value operator*(Value a, Value b);
Value operator/(Value a, Value b);
Value operator<(Value a, Value b);
Value operator&(Value a, Value b);
inline Value operator+(Value a, double b) { return a + like(a, b); }
inline Value operator*(Value a, double b) { return a * like(a, b); }
inline Value operator<(Value a, double b) { return a < like(a, b); }

}  // namespace gantry::conformance
