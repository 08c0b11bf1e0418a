// What an OpenCL device says about itself.
#pragma once

#include "api.hpp"
#include "generator/generate.hpp"

namespace gantry::opencl {

void describe(cl_device_id device, const gantry_device_visitor& visitor);

generator::Target target_of(cl_device_id device);
bool rounds_exactly(cl_device_id device);
// Changes whenever compiled code may have to: with the device, the driver and its compiler.
std::string compiler_identity(cl_device_id device);

}  // namespace gantry::opencl
