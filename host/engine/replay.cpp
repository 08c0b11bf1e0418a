#include "engine/replay.hpp"

#include <algorithm>

#include "lang/values/entropy.hpp"

namespace gantry {

Replay::Replay(const DeviceArrays& inputs) {
    for (const auto& [name, array] : inputs) {
        has_aliases_ = has_aliases_ || input_in(array.buffer) != nullptr;
        inputs_.push_back(
            {name, {array.dtype, array.shape}, array.buffer, array.buffer.use_count() > 1});
    }
}

Replay::Input* Replay::input_in(const BufferPtr& buffer) {
    const auto found = std::ranges::find(inputs_, buffer,
                                         [](const Input& input) { return input.recorded.lock(); });
    return found == inputs_.end() ? nullptr : &*found;
}

void Replay::note_plan(const plan::Request& request, const plan::PlannedRequest& planned) {
    plan_ = planned.plan;
    for (int slot = 0; slot < std::ssize(planned.inputs); ++slot) {
        const graph::Node& node = *request.nodes[planned.inputs[slot].node];
        if (node.data) {
            constants_.push_back(
                {slot, {node.type, node.shape, std::const_pointer_cast<std::byte>(node.data)}});
        } else if (Input* input = input_in(node.buffer)) {
            input->slot = slot;
        } else {
            entropy_slots_.push_back(slot);
        }
    }
}

void Replay::note_results(const Executor::Slots& slots) {
    for (const Executor::Slot& slot : slots) {
        results_.push_back(slot.buffer.get());
    }
}

int Replay::slot_of(const BufferPtr& result) const {
    return static_cast<int>(std::ranges::find(results_, result.get()) - results_.begin());
}

void Replay::note_checks(const lang::Checks& checks, const BufferPtr& mark) {
    if (mark) {
        checks_ = checks;
        mark_slot_ = slot_of(mark);
    }
}

void Replay::note_outputs(const DeviceArrays& outputs) {
    for (const auto& [name, array] : outputs) {
        outputs_.push_back({name, {array.dtype, array.shape}, slot_of(array.buffer)});
    }
}

bool Replay::fits(const DeviceArrays& inputs) const {
    return !has_aliases_ &&
           std::ranges::equal(inputs, inputs_, [](const auto& given, const Input& input) {
               const DeviceArray& array = given.second;
               return given.first == input.name && array.dtype == input.type.dtype &&
                      array.shape == input.type.shape &&
                      (array.buffer.use_count() > 1) == input.is_shared;
           });
}

DeviceArrays Replay::run(Device& device, Executor& executor, DeviceArrays inputs) const {
    Executor::Slots slots(plan_.slot_bytes.size());
    auto input = inputs_.begin();
    for (auto& given : inputs) {
        if (const int slot = input++->slot; slot != GANTRY_NONE) {
            slots[slot].buffer = std::move(given.second.buffer);
        }
    }
    inputs.clear();
    for (const Constant& constant : constants_) {
        slots[constant.slot] = {device.upload(constant.elements).buffer,
                                constant.elements.data.get()};
    }
    for (const int slot : entropy_slots_) {
        slots[slot].buffer = lang::entropy_on(device);
    }
    executor.run(plan_, slots);
    if (checks_) {
        checks_->require_passed(device, *slots[mark_slot_].buffer);
    }
    DeviceArrays outputs;
    for (const Output& output : outputs_) {
        outputs[output.name] = {output.type.dtype, output.type.shape, slots[output.slot].buffer};
    }
    return outputs;
}

}  // namespace gantry
