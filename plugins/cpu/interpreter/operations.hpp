// The scalar ops of gantry/evaluate.h, applied to runs of values.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gantry/kernel.h"

namespace gantry::cpu {

// An op from GANTRY_OP_CAST on. Unused operands must be readable too.
struct Operation {
    gantry_op op;
    gantry_type type;
    gantry_type from;
    const gantry_scalar* a;
    const gantry_scalar* b;
    const gantry_scalar* c;
};

void apply(const Operation& operation, gantry_scalar* results, int count);

void load_each(gantry_type type, const std::byte* elements, const std::int64_t* offsets,
               gantry_scalar* results, int count);

void combine_atomically(gantry_combine combine, gantry_type type, std::byte* element,
                        gantry_scalar value);

// The state of one REDUCE at one grid point.
class Accumulator {
public:
    // `type` is that of the values fed to it.
    Accumulator(gantry_combine combine, gantry_type type) : combine_(combine), type_(type) {}

    // Values must arrive in order; `position` is that of the first among the inner points.
    void feed(const gantry_scalar* values, int count, std::int64_t position);
    void merge(const Accumulator& later);
    [[nodiscard]] gantry_scalar result() const;

private:
    [[nodiscard]] bool is_float_sum() const;
    void take(gantry_scalar value, std::int64_t position);

    gantry_combine combine_;
    gantry_type type_;
    std::int64_t position_ = GANTRY_NONE;
    gantry_scalar value_{};
    long double sum_ = 0;  // Its spare digits keep a running sum as accurate as a pairwise one.
};

}  // namespace gantry::cpu
