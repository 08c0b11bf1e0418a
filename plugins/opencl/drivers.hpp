// Finds the installed OpenCL drivers and their devices.
#pragma once

#include <vector>

#include "api.hpp"

namespace gantry::opencl {

// Tells `visitor` of facts and problems, but not of the devices. Throws if there is no device.
std::vector<cl_device_id> find_devices(const gantry_host& host,
                                       const gantry_device_visitor& visitor);

}  // namespace gantry::opencl
