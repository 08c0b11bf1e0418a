// Checks the driver, and finds what each GPU can do.
#pragma once

#include "api.hpp"
#include "generator/generate.hpp"

namespace gantry::cuda {

// Throws, with the cause and its cure, unless the driver works and has a GPU.
void list_gpus(const gantry_host& host, const gantry_device_visitor& visitor);

struct Gpu {
    int index = 0;
    int driver_version = 0;
    generator::Target target;
};

// Throws if there is no such GPU or it cannot be used.
Gpu usable_gpu(const gantry_host& host, std::uint32_t index);

}  // namespace gantry::cuda
