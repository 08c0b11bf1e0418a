// When a block streams along axis 0, each turn of its loop computes every value of every step for
// one plane, some way ahead of the plane being stored. Earlier planes wait in registers.
#pragma once

#include "generator/stencil/stencil.hpp"

namespace gantry::generator {

class Pipeline {
public:
    Pipeline(const Stencil& stencil, int64_t steps);

    // How many planes ahead a value is computed. Values of stage 0 belong to step 0.
    [[nodiscard]] int64_t lead(int64_t step, Id id) const { return demands_[step][id].lead; }
    // The turns that must come before the first plane is stored.
    [[nodiscard]] int64_t warm_up() const { return warm_up_; }
    // The registers in which values wait, for each point of a plane.
    [[nodiscard]] int64_t waiting_words() const { return waiting_words_; }

private:
    // Planes are counted from the one being stored.
    struct Demand {
        bool wanted = false;
        int64_t lead = 0;      // The furthest ahead that is used in a turn.
        int64_t trail = 0;     // The furthest behind that is.
        int64_t earliest = 0;  // The furthest behind that the stored plane depends on.
    };

    void demand(int64_t step, Id id, const Demand& more);
    void pass_on(int64_t step, Id id);

    const Stencil& stencil_;
    std::vector<std::vector<Demand>> demands_;
    int64_t warm_up_ = 0;
    int64_t waiting_words_ = 0;
};

}  // namespace gantry::generator
