// Starts the installed OpenCL drivers.
#pragma once

#include <string>
#include <vector>

#include "api.hpp"

namespace gantry::opencl {

struct Platform {
    cl_platform_id id;
    std::string driver;  // What to blame: its .icd file, where that is known.
};

// Tells `visitor` of each driver that cannot be used, and goes on without it. Throws if no driver
// is installed. There is one of these for each system.
std::vector<Platform> start_drivers(const gantry_host& host, const gantry_device_visitor& visitor);

// Has the loader start every driver that it knows.
std::vector<Platform> loader_platforms(const gantry_host& host);

}  // namespace gantry::opencl
