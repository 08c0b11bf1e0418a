// The simplest kernel, for the host's own small tasks on a device.
#pragma once

#include <optional>

#include "runtime/program.hpp"

namespace gantry {

// output[i] = op(input[i], input[i]) for each i below `count`, or a plain copy if there is no op.
class VectorKernel {
public:
    VectorKernel(Device& device, gantry_type type, std::int64_t count,
                 std::optional<gantry_op> op = std::nullopt);

    // Does not wait.
    void launch(const Buffer& input, const Buffer& output) const;

private:
    Device& device_;
    ProgramPtr program_;
    BufferPtr workspace_;
};

}  // namespace gantry
