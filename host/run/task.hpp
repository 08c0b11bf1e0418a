#pragma once

#include "run/bound_arrays.hpp"

namespace gantry {

// One run of one item, from its input files to its output files.
class Task {
public:
    // Starts reading the inputs. Each argument must outlive it.
    Task(const Setup& setup, const Item& item, OutputPaths& paths, Monitor& monitor);

    [[nodiscard]] const Item& item() const { return item_; }

    // May be called again, with another device, if it fails and may_start_again().
    Results compute(const std::shared_ptr<Seat>& seat);
    [[nodiscard]] bool may_start_again() const { return !changed_callers_memory_; }
    // Throws if an input is bad.
    void check_inputs() { inputs_.take(); }

    // Writes and prints the outputs. Makes no call on the device, so any thread may do it.
    std::vector<std::filesystem::path> deliver(const Results& results);

    // In a sweep, where items do not print as they go.
    [[nodiscard]] const std::string& printed() const { return printed_; }

private:
    DeviceArrays run_once(Seat& seat);
    DeviceArrays run_timed(Seat& seat);
    DeviceArrays run_profiled(Seat& seat, DeviceArrays inputs, ExecutionCallbacks callbacks);
    DeviceArrays upload(Seat& seat, HostArrays arrays);
    ExecutionCallbacks quiet_callbacks();
    void print(std::string_view text);

    const Setup& setup_;
    const Item& item_;
    OutputPaths& paths_;
    Monitor& monitor_;
    InputReader inputs_;
    std::string printed_;
    bool changed_callers_memory_ = false;
};

}  // namespace gantry
