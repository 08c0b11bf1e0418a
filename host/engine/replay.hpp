// A run that never looked at its data, printed or saved would build the very same plan again from
// inputs of the same form. Later runs then skip the interpreter and the planner.
#pragma once

#include "engine/execution.hpp"
#include "engine/executor.hpp"
#include "lang/values/checks.hpp"
#include "plan/planner.hpp"

namespace gantry {

class Replay {
public:
    // Recording, in this order.
    explicit Replay(const DeviceArrays& inputs);
    void note_plan(const plan::Request& request, const plan::PlannedRequest& planned);
    void note_results(const Executor::Slots& slots);
    // `mark` is null if the plan checks nothing.
    void note_checks(const lang::Checks& checks, const BufferPtr& mark);
    void note_outputs(const DeviceArrays& outputs);

    [[nodiscard]] bool fits(const DeviceArrays& inputs) const;
    DeviceArrays run(Device& device, Executor& executor, DeviceArrays inputs) const;

private:
    struct Input {
        std::string name;
        ArrayType type;
        std::weak_ptr<Buffer> recorded;
        bool is_shared;  // So it must not be overwritten.
        int slot = GANTRY_NONE;
    };
    struct Constant {
        int slot;
        HostArray elements;
    };
    struct Output {
        std::string name;
        ArrayType type;
        int slot;
    };

    Input* input_in(const BufferPtr& buffer);
    [[nodiscard]] int slot_of(const BufferPtr& result) const;

    plan::Plan plan_;
    std::vector<Input> inputs_;
    // One buffer under two names would leave it unclear which slot is whose.
    bool has_aliases_ = false;
    std::vector<Constant> constants_;
    std::vector<int> entropy_slots_;      // The only other buffers that come from outside the plan.
    std::vector<const Buffer*> results_;  // By slot, while recording.
    std::vector<Output> outputs_;
    std::optional<lang::Checks> checks_;
    int mark_slot_ = GANTRY_NONE;
};

}  // namespace gantry
