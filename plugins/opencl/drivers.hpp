// Finds the installed OpenCL drivers and their devices.
#pragma once

#include <vector>

#include "api.hpp"

namespace gantry::opencl {

// Tells `visitor` of facts, problems and each device, once. Throws if there is no device.
std::vector<cl_device_id> find_devices(const gantry_host& host,
                                       const gantry_device_visitor& visitor);

}  // namespace gantry::opencl
