// The kernels compiled for one device. A kernel is first compiled with all its numbers fixed,
// which gives the fastest code. When it keeps coming back with other numbers, those that differ
// become arguments, so that a loop whose sizes change does not compile in every step.
#pragma once

#include <deque>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "runtime/kernel.hpp"
#include "runtime/program.hpp"

namespace gantry {

struct CompiledKernel {
    std::size_t number = 0;  // Its position in the library.
    KernelSummary summary;
    std::optional<Kernel> kernel;  // Nothing for a program that came from an extension.
    ProgramPtr program;            // Null until it is compiled.
};

class KernelLibrary {
public:
    struct Binding {
        CompiledKernel* compiled;            // Lives as long as the library.
        std::vector<gantry_scalar> scalars;  // To follow the kernel's own at each launch.
    };

    KernelLibrary(Device& device, bool fast_math) : device_(device), fast_math_(fast_math) {}

    [[nodiscard]] const DeviceTraits& traits() const { return device_.traits(); }

    // The kernel is ready after the next `compile_requested`.
    Binding request(Kernel kernel, KernelSummary summary);
    // Compiles at once, and gives nothing if the device declines the kernel.
    std::optional<Binding> offer(Kernel kernel, KernelSummary summary);
    void compile_requested();

    CompiledKernel& adopt(const ProgramPtr& program, KernelSummary summary);
    // Keeps only their summaries, so no plan that uses one may run again.
    void release_adopted();

    std::deque<CompiledKernel>& all() { return all_; }
    [[nodiscard]] std::vector<KernelSummary> summaries() const;

private:
    using Family = std::vector<CompiledKernel*>;

    CompiledKernel& add(KernelSummary summary);
    void generalise(Kernel& kernel, const Family& family) const;
    void compile(CompiledKernel& compiled);

    Device& device_;
    bool fast_math_;
    std::deque<CompiledKernel> all_;
    std::unordered_map<std::string, Family> families_;  // By all but their numbers.
    std::unordered_map<const Program*, CompiledKernel*> adopted_;
    std::vector<CompiledKernel*> requested_;
    std::unordered_set<std::string> declined_;  // Families.
};

}  // namespace gantry
