// How a failure is told to the caller.
#pragma once

#include "base/error.hpp"

namespace gantry {

std::string timeout_message(double seconds);

// The exception that is being handled, whatever its type.
Error current_error();

// As the `gantry` command exits.
int exit_code(Fault fault);

}  // namespace gantry
