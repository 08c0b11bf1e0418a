// Optional help for plugins written in C++: throw inside, and return a status at the edge.
#pragma once

#include <new>
#include <span>
#include <stdexcept>
#include <string>

#include "gantry/plugin.h"

namespace gantry::plugin {

class Failure : public std::runtime_error {
public:
    Failure(gantry_status status, const std::string& message)
        : std::runtime_error(message), status_(status) {}

    [[nodiscard]] gantry_status status() const { return status_; }

private:
    gantry_status status_;
};

// Runs the body of an ABI function, and lets no exception out.
template <typename Body>
gantry_status guarded(gantry_error* error, const Body& body) noexcept {
    try {
        body();
        return GANTRY_OK;
    } catch (const Failure& failure) {
        return gantry_fail(error, failure.status(), failure.what());
    } catch (const std::bad_alloc&) {
        return gantry_fail(error, GANTRY_OUT_OF_MEMORY, "the host is out of memory");
    } catch (const std::exception& failure) {
        return gantry_fail(error, GANTRY_FAILED, failure.what());
    }
}

inline bool is_fixed(const gantry_number& number) { return number.argument == GANTRY_NONE; }

inline gantry_scalar value_at_launch(const gantry_number& number, const gantry_scalar* scalars) {
    return is_fixed(number) ? number.value : scalars[number.argument];
}

inline std::span<const gantry_instruction> instructions(const gantry_kernel& kernel) {
    return {kernel.instructions, kernel.instruction_count};
}

}  // namespace gantry::plugin
