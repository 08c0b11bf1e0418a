// The reference engine: it runs any kernel on any processor, just as gantry/kernel.h reads.
#pragma once

#include "core/kernel.hpp"
#include "core/program.hpp"

namespace gantry::cpu {

ProgramPtr interpret(Kernel kernel);

}  // namespace gantry::cpu
