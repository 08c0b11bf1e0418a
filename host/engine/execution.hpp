// One program on one device: what the rest of the host sees of the language and the planner.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/callbacks.hpp"
#include "lang/interpreter/foreign.hpp"
#include "lang/param.hpp"
#include "lang/syntax/tree.hpp"
#include "runtime/device.hpp"
#include "runtime/kernel.hpp"

namespace gantry {

using DeviceArrays = std::map<std::string, DeviceArray>;

struct ExecutionOptions {
    std::map<std::string, lang::Param> params;
    std::vector<std::string> outputs;
    std::vector<std::string> frames;  // The names that save() accepts.
    lang::ForeignFunctions functions;
    bool fast_math = false;
    bool fuse = true;  // If false, each operation is a kernel and no loop is folded.
    ExecutionCallbacks callbacks;
};

class Execution {
public:
    // Both `module` and `device` must outlive it.
    Execution(const lang::Module& module, Device& device, ExecutionOptions options);
    ~Execution();

    // Returns once every output is complete on the device. An input's buffer is overwritten only
    // if nobody else holds it. Later runs reuse the compiled kernels and plans of earlier ones.
    DeviceArrays run(DeviceArrays inputs);

    // For later runs.
    void set_params(std::map<std::string, lang::Param> params);
    void set_callbacks(ExecutionCallbacks callbacks);

    [[nodiscard]] std::vector<KernelSummary> kernels() const;
    // What the device compiled that kernel to; empty if it does not say.
    [[nodiscard]] std::string listing(std::size_t kernel) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

struct ArrayType {
    DType dtype;
    Shape shape;
};

// What can be told of a program without a device or any data.
struct Forecast {
    std::map<std::string, ArrayType> outputs;  // Empty if the forecast stops early.
    std::vector<KernelSummary> kernels;
    std::int64_t peak_bytes = 0;
    int stopped_at_line = 0;         // Where the program first depends on data; 0 if it never does.
    std::vector<std::string> hints;  // Such as a loop that works one element at a time.
};

// Throws the errors that a run would, as far as it gets. Calls no callback.
Forecast forecast(const lang::Module& module, const std::map<std::string, ArrayType>& inputs,
                  ExecutionOptions options);

// Refuses, before anything runs, unknown names and functions, and outputs that are never set.
void validate(const lang::Module& module, const std::vector<std::string>& inputs,
              const ExecutionOptions& options);

}  // namespace gantry
