// The code of one REDUCE.
#pragma once

#include "vector/emitter.hpp"

namespace gantry::cpu {

// What has been combined so far. `extra` is absent, or the position of the extreme, or, in a
// record, the rounding error of a float sum.
struct Partial {
    Vec value;
    Vec extra;
};

class Reduction {
public:
    // If `across_lanes`, the lanes hold points of one reduction, and not one reduction each.
    Reduction(Emitter& emitter, gantry_combine combine, gantry_type type, bool across_lanes);

    // Variables for feed() to update.
    [[nodiscard]] Partial start() const;
    // `fed` counts the points that came before.
    void feed(const Partial& running, const Vec& values, const x86::Gp& fed) const;
    // "Any" and "all" are settled by one point, after which no other matters.
    [[nodiscard]] bool can_settle() const;
    void jump_unless_settled(const Partial& running, const asmjit::Label& target) const;
    // Joins the lanes if need be, and makes positions int64, counted on from `first_position`.
    [[nodiscard]] Partial finish(const Partial& running, const Operand& first_position) const;

    // A record is a finished Partial in memory, to which those of later points can be added.
    [[nodiscard]] int record_bytes(bool uniform, int most_lanes) const;
    [[nodiscard]] Partial record_at(const x86::Mem& start, bool uniform, int most_lanes) const;
    void begin_record(const Partial& record, const Partial& first) const;
    void add_to_record(const Partial& record, const Partial& later) const;

    [[nodiscard]] Vec result(const Partial& finished) const;
    // The value at the position that an ARGMIN or ARGMAX found.
    [[nodiscard]] Vec extreme(const Partial& finished) const;

private:
    [[nodiscard]] bool is_float_sum() const;
    [[nodiscard]] Vec identity() const;
    [[nodiscard]] Partial merge(const Partial& earlier, const Partial& later) const;

    Emitter& emitter_;
    gantry_type fed_type_;
    gantry_type type_;  // Bools are combined as integers.
    gantry_op op_;
    bool finds_position_;
    bool across_lanes_;
};

}  // namespace gantry::cpu
