#pragma once

#include <functional>
#include <string>

#include "base/host_array.hpp"

namespace gantry {

// Each may be empty, and each may throw to end the run.
struct ExecutionCallbacks {
    std::function<void(std::string_view text)> print;
    std::function<void(const std::string& name, const HostArray& frame)> save;
    // Called often: the place to cancel or to notice a timeout. `done` of `total` steps of the
    // outermost loop under way are issued; `total` is 0 outside loops and where it is not known.
    std::function<void(std::int64_t done, std::int64_t total)> progress;
    // If set, the device is waited for around each launch to time it, which slows the run.
    // `kernel` is a position in Execution::kernels(); times are on the steady clock.
    std::function<void(std::size_t kernel, double start_ms, double duration_ms)> timed_launch;
};

}  // namespace gantry
