// What a program can call besides Python's and NumPy's functions.
#pragma once

#include "base/json.hpp"
#include "devices/registry.hpp"
#include "lang/interpreter/foreign.hpp"

namespace gantry::custom {

// A job's `kernels`, whose files are relative to `folder`, and the functions that plugins offer.
// Each call is served by the first of these that the device has: the kernel's source, a plugin's
// function, or the program's `def` of that name. Refuses a bad kernel, and loads no plugin.
lang::ForeignFunctions foreign_functions(const std::optional<JsonNode>& kernels,
                                         const std::filesystem::path& folder, bool fast_math,
                                         const Registry& registry);

}  // namespace gantry::custom
