// Chooses the form of a routine, and emits those that have no inner axes.
#include "compiler/generate.hpp"

#include <algorithm>

#include "compiler/sweeps.hpp"
#include "vector/operations.hpp"

namespace gantry::cpu {
namespace {

// Every so many steps, a loop looks whether its carries have come back to the same values. The
// steps left are a multiple of that number too, so they would change nothing.
constexpr int steps_between_looks = 8;

class StepLoop {
public:
    StepLoop(Emitter& emitter, const Arguments& arguments, const Kernel& kernel, LoopNest& nest)
        : emitter_(emitter),
          cc_(emitter.cc),
          arguments_(arguments),
          kernel_(kernel),
          nest_(nest),
          carries_(kernel.find(GANTRY_OP_CARRY)) {}

    // Leaves each CARRY defined as its value after the last step.
    void emit() {
        nest_.evaluate_for(carries_);
        for (const int at : carries_) {
            const gantry_type type = kernel_.code[at].type;
            Vec& variable = variables_.emplace_back(emitter_.fresh(type, is_wide(type)));
            variable.uniform = emitter_.lanes == 1;
            emitter_.assign(variable,
                            mask_of_width(nest_.value(kernel_.code[at].a), variable.wide));
        }
        const x86::Mem steps = emitter_.park(emitter_.general(arguments_.number(kernel_.repeats)));
        step_ = emitter_.general(asmjit::imm(0));
        nest_.own_loop(carries_, [&] {
            if (kernel_.find(GANTRY_OP_STEP).empty() && !kernel_.find(GANTRY_OP_SELECT).empty()) {
                steps_until_settled(steps);
            } else {
                steps_until(steps);
            }
        });
        define_carries();
    }

private:
    void define_carries() {
        for (std::size_t which = 0; which < carries_.size(); ++which) {
            nest_.define(carries_[which], variables_[which]);
        }
    }

    void steps_until(const Operand& end) {
        emitter_.loop(step_, end, [&] {
            define_carries();
            for (const int at : kernel_.find(GANTRY_OP_STEP)) {
                nest_.define(at, emitter_.broadcast(GANTRY_INT32, step_));
            }
            nest_.evaluate_for(carries_);
            std::vector<Vec> next;
            for (const int at : carries_) {
                const Vec value =
                    mask_of_width(nest_.value(kernel_.code[at].b), is_wide(kernel_.code[at].type));
                const bool is_variable = std::ranges::any_of(
                    variables_, [&](const Vec& each) { return each.part(0) == value.part(0); });
                next.push_back(is_variable ? emitter_.copy(value) : value);
            }
            for (std::size_t which = 0; which < carries_.size(); ++which) {
                emitter_.assign(variables_[which], next[which]);
            }
            cc_.inc(step_);
        });
    }

    void steps_until_settled(const x86::Mem& steps) {
        const x86::Gp next_look = emitter_.general(steps);
        cc_.and_(next_look, steps_between_looks - 1);
        emitter_.loop(step_, steps, [&] {
            std::vector<Vec> before(variables_.size());
            std::ranges::transform(variables_, before.begin(),
                                   [&](const Vec& each) { return emitter_.park(each); });
            steps_until(next_look);
            cc_.add(next_look, steps_between_looks);
            const x86::Ymm changes =
                emitter_.copy(emitter_.number(GANTRY_INT32, 0)).parts[0].as<x86::Ymm>();
            for (std::size_t which = 0; which < variables_.size(); ++which) {
                const Vec changed = variables_[which] ^ before[which];
                for (int at = 0; at < changed.count; ++at) {
                    cc_.emit(Inst::kIdVpor, changes, changes, changed.parts[at]);
                }
            }
            const asmjit::Label go_on = cc_.newLabel();
            cc_.cmp(step_, steps_between_looks);
            cc_.jl(go_on);
            cc_.vptest(changes, changes);
            cc_.cmovz(step_, steps);
            cc_.bind(go_on);
        });
    }

    Emitter& emitter_;
    x86::Compiler& cc_;
    const Arguments& arguments_;
    const Kernel& kernel_;
    LoopNest& nest_;
    std::vector<int> carries_;
    std::vector<Vec> variables_;
    x86::Gp step_;
};

}  // namespace

Routine generate(Emitter& emitter, const x86::Gp& frame, const Kernel& kernel,
                 const Schedule& schedule, Phase phase) {
    const Arguments arguments(emitter, frame);
    if (kernel.sweeps > 0) {
        return generate_sweeps(emitter, arguments, kernel, schedule, phase);
    }
    std::vector<int> results = kernel.find(GANTRY_OP_CARRY);
    const bool has_steps = !results.empty();
    std::ranges::copy(kernel.find(GANTRY_OP_STORE), std::back_inserter(results));
    LoopNest nest(emitter, arguments, kernel, schedule, results);
    nest.loop_over(schedule.loop_order(0, kernel.grid_rank), results, !has_steps, [&] {
        if (has_steps) {
            StepLoop(emitter, arguments, kernel, nest).emit();
        }
        const std::vector<int> stores = kernel.find(GANTRY_OP_STORE);
        nest.evaluate_for(stores);
        nest.store(stores);
    });
    return {};
}

}  // namespace gantry::cpu
