// What `gantry devices` and `gantry doctor` know, as the JSON that docs/devices.md describes.
#pragma once

#include <string>

#include "devices/registry.hpp"

namespace gantry {

// Both load every plugin that serves a name.
std::string devices_json(const Registry& registry);
// Also loads the libraries that wait for a job, and runs a tiny kernel on each device.
std::string diagnosis_json(const Registry& registry);

}  // namespace gantry
