// The two ways to run a kernel.
#pragma once

#include <string>

#include "core/kernel.hpp"
#include "core/program.hpp"

namespace gantry::cpu {

class Engine {
public:
    virtual ~Engine() = default;
    // Any thread. Appends the code to `listing`, if there is one.
    virtual ProgramPtr prepare(const Kernel& kernel, std::string* listing) = 0;
};

std::unique_ptr<Engine> make_interpreting_engine();

// Whether this build has the compiler, and this processor can run its code.
bool can_compile();
std::unique_ptr<Engine> make_compiling_engine(const gantry_host& host, int threads);

}  // namespace gantry::cpu
