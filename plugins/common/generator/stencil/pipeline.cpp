#include "generator/stencil/pipeline.hpp"

#include <algorithm>

namespace gantry::generator {

Pipeline::Pipeline(const Stencil& stencil, int64_t steps)
    : stencil_(stencil), demands_(steps, std::vector<Demand>(stencil.kernel.instruction_count)) {
    for (const Id store : stencil.stores) {
        demand(steps - 1, stencil.at(stencil.at(store).b).b, {.wanted = true});
    }
    for (int64_t step = steps; step-- > 0;) {
        for (Id id = static_cast<Id>(stencil.kernel.instruction_count); id-- > 0;) {
            if (demands_[step][id].wanted && !stencil.positional[id]) {
                pass_on(step, id);
            }
        }
    }
}

void Pipeline::demand(int64_t step, Id id, const Demand& more) {
    Demand& known = demands_[stencil_.at(id).stage == 0 ? 0 : step][id];
    known = !known.wanted
                ? more
                : Demand{true, std::max(known.lead, more.lead), std::min(known.trail, more.trail),
                         std::min(known.earliest, more.earliest)};
}

void Pipeline::pass_on(int64_t step, Id id) {
    const gantry_instruction& instruction = stencil_.at(id);
    Demand& own = demands_[step][id];
    if (instruction.op == GANTRY_OP_CARRY) {
        demand(step - 1, step == 0 ? instruction.a : instruction.b, own);
        return;
    }
    if (instruction.op == GANTRY_OP_SHIFT) {
        const int64_t by = instruction.target == 0 ? stencil_.distance(instruction) : 0;
        demand(step, instruction.a, {true, own.lead + by, own.trail + by, own.earliest + by});
        return;
    }
    // Loading a turn early hides the wait for memory.
    if (instruction.op == GANTRY_OP_LOAD) {
        ++own.lead;
    }
    if (varies_along(instruction, 0)) {
        warm_up_ = std::max(warm_up_, own.lead - own.earliest);
        waiting_words_ += (own.lead - own.trail) * register_words(instruction.type);
    }
    for (const Id operand : operands(instruction)) {
        demand(step, operand, {true, own.lead, own.lead, own.earliest});
    }
}

}  // namespace gantry::generator
