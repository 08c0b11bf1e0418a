#pragma once

#include "lang/values/session.hpp"

namespace gantry::lang::library {

// The program that a plugin's extension prepares for `description`. Null if the plugin has no such
// extension or declines, and the caller must then build the operation from plain kernels.
template <typename Table, typename Description>
ProgramPtr library_program(const char* extension, const Description& description) {
    static_assert(std::has_unique_object_representations_v<Description>);
    const std::string key =
        extension + std::string(reinterpret_cast<const char*>(&description), sizeof description);
    return session().backend().prepared(key, [&](Device& device) -> ProgramPtr {
        const auto* table = device.extension<Table>(extension);
        return table != nullptr ? make_program(device, table->prepare, description) : nullptr;
    });
}

}  // namespace gantry::lang::library
