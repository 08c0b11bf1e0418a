// A rough model of a GPU that runs a stencil, in cycles of one unit. It serves only to compare
// tilings. Its constants were fitted on an H100.
#pragma once

#include "generator/stencil/pipeline.hpp"
#include "generator/stencil/tiling.hpp"

namespace gantry::generator {

class Estimator {
public:
    Estimator(const Stencil& stencil, const Target& target);

    [[nodiscard]] int64_t vector_width() const { return vector_width_; }
    // Whether the code for a patch would be short enough to compile quickly.
    [[nodiscard]] bool is_compact(const Tiling& tiling) const;

    // Each sets `blocks_per_unit` and `cycles`, or returns false if no block would fit in a unit.
    bool time_resident(Tiling& tiling) const;
    // Also cuts axis 0.
    bool time_streaming(Tiling& tiling, const Pipeline& pipeline) const;

    // For all of the repeats, if each were one pass over memory.
    [[nodiscard]] double untiled_cycles() const;

private:
    // The words that a thread reads from its neighbours in a step.
    struct Exchange {
        double shuffled = 0;
        double shared = 0;
    };

    void count_traffic();
    void count_work();
    void count_borders();

    [[nodiscard]] Exchange exchange(const Tiling& tiling) const;
    bool place(Tiling& tiling, double registers, double shared_words) const;
    [[nodiscard]] double compute_cycles(const Tiling& tiling, double blocks, double updates,
                                        double extra) const;
    [[nodiscard]] double memory_cycles(const Tiling& tiling, double written) const;
    [[nodiscard]] double total_cycles(const Tiling& tiling,
                                      const std::function<double(double blocks)>& wave) const;

    const Stencil& stencil_;
    const Target& target_;
    double points_ = 1;
    bool cached_ = false;
    int64_t vector_width_ = vector_bytes;

    // For each point.
    double instructions_ = 0;  // In each step.
    double bytes_read_ = 0;
    double bytes_written_ = 0;
    int64_t words_ = 0;  // Of registers, from step to step.
    Offset borders_{};   // The words that cross the two faces of a patch on each axis.
};

}  // namespace gantry::generator
