#pragma once

#include <functional>
#include <memory>

#include "runtime/device.hpp"

namespace gantry {

// Something that a device can launch. Must not outlive its Device.
struct Program {
    gantry_program* handle = nullptr;
    gantry_program_info info{sizeof(gantry_program_info)};
    // If set, a launch calls this instead of the device's plugin, and there is no handle.
    std::function<void(gantry_buffer* const* buffers, const gantry_scalar* scalars)> host_call;
};

using ProgramPtr = std::shared_ptr<const Program>;

ProgramPtr adopt_program(Device& device, const Program& program);

// Calls a plugin function shaped like `compile`, and throws a DeviceError unless it succeeds.
template <typename Function, typename Description>
ProgramPtr make_program(Device& device, Function function, const Description& description) {
    Program program;
    call_plugin(function, device.handle(), &description, &program.handle, &program.info);
    return adopt_program(device, program);
}

}  // namespace gantry
