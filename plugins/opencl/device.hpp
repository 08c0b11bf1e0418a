// One OpenCL device, opened.
#pragma once

#include <span>

#include "api.hpp"
#include "backend/device.hpp"

namespace gantry::opencl {

// The one option is "schedules": "cpu" or "gpu", which overrides what the device's type suggests.
std::unique_ptr<gantry_device> open_device(const gantry_host& host, cl_device_id id,
                                           std::span<const gantry_option> options);

}  // namespace gantry::opencl
