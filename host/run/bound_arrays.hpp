#pragma once

#include "run/seat.hpp"

namespace gantry {

// The caller's arrays during one run on one device. They are used where they lie if the device
// can reach them, and copied if not.
class BoundArrays {
public:
    BoundArrays(const std::map<std::string, Binding>& bindings, Seat& seat)
        : bindings_(bindings), seat_(seat) {}

    // With `may_write`, the program is free to update an inout array in place.
    void add_inputs(DeviceArrays& inputs, bool may_write);
    // Whether the program was handed memory of the caller's to write in.
    [[nodiscard]] bool lent_memory() const { return !lent_.empty(); }

    // Refuses outputs that do not fit the memory bound to them.
    void check(const DeviceArrays& outputs) const;
    void store(DeviceArrays& outputs);

private:
    // Null if the device cannot reach the memory.
    BufferPtr wrap(const std::string& name, const Binding& binding);

    const std::map<std::string, Binding>& bindings_;
    Seat& seat_;
    std::vector<BufferPtr> guarded_;  // Held, so that the program does not write in them.
    std::map<std::string, std::weak_ptr<Buffer>> lent_;
};

}  // namespace gantry
