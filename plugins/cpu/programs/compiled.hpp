// Programs that share out a kernel's points among threads and call compiled routines on them.
#pragma once

#include "compiler/compiler.hpp"
#include "core/program.hpp"

namespace gantry::cpu {

struct Compilation {
    Compiler& compiler;
    int threads = 1;
    std::string* listing = nullptr;
};

// Throws GANTRY_UNSUPPORTED for a stencil that plain kernels would serve as well.
ProgramPtr compile_program(const Compilation& compilation, const Kernel& kernel);

}  // namespace gantry::cpu
