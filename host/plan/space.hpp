#pragma once

#include "plan/access.hpp"

namespace gantry::plan {

// The index space of a kernel. It takes its final form as the nodes that join the kernel ask for
// axes to reduce over or to write out in full.
struct Space {
    Shape extents;  // None is 1.
    Axes inner = 0;
    Axes unrolled = 0;
    bool rows_are_contiguous = true;  // Whether reductions run along the last axis of their source.

    static Space over(const Shape& shape);

    [[nodiscard]] Axes all() const { return (1U << extents.size()) - 1; }
    [[nodiscard]] Axes grid() const { return all() & ~inner; }
    [[nodiscard]] std::int64_t points(Axes axes) const;
    [[nodiscard]] Access uniform() const { return Access::uniform(extents); }

    // How often a value that varies along `axes` is computed.
    [[nodiscard]] std::int64_t evaluations(Axes axes) const;
    // Whether a reduction's result may be used at each inner point, which takes another sweep.
    [[nodiscard]] bool allows_sweeps() const;

    // Each returns false, and may leave the space spoilt, if it cannot be done.
    bool unroll(Axes axes);
    // Provides inner axes for a reduction whose result varies along `axes`.
    bool host(const Node& reduction, Axes axes);
};

}  // namespace gantry::plan
