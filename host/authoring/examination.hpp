// Puts one plugin file through the conformance suite.
#pragma once

#include "conformance/compare.hpp"
#include "devices/registry.hpp"

namespace gantry::authoring {

struct ExaminationOptions {
    Selector device;   // Its index, type and options count; by default, every device.
    std::string only;  // Text that a check's name must hold.
    std::optional<std::int64_t> ulps;  // By default 4, or OpenCL's 16 on its devices.
};

using Reporter = std::function<void(const std::string& check, const conformance::Outcome& outcome)>;

// The reference is the registry's CPU plugin. Each check is announced to `watch` as a suspect, and
// if one has taken an earlier process down, that alone is reported. Throws Fault::device_unfit if
// the plugin is sound but has no device to check.
void examine(const std::filesystem::path& file, const Registry& registry, const Watch& watch,
             const ExaminationOptions& options, const Reporter& report);

}  // namespace gantry::authoring
