// Builds OpenCL C into kernels.
#pragma once

#include "api.hpp"
#include "gantry/ext/source.h"

namespace gantry::opencl {

class Compiler {
public:
    Compiler(const gantry_host& host, cl_context context, cl_device_id device);

    // Through the host's disk cache.
    [[nodiscard]] Program build(const std::string& source, const std::string& options) const;
    // Refuses an entry that does not take the stated parameters.
    [[nodiscard]] Kernel build(const gantry_source& source) const;

private:
    [[nodiscard]] Program from_source(const char* source, const std::string& options) const;
    [[nodiscard]] Program from_binary(const std::string& binary, const std::string& options) const;

    const gantry_host& host_;
    cl_context context_;
    cl_device_id device_;
    std::string identity_;
};

Kernel kernel_of(const Program& program, const std::string& name);

}  // namespace gantry::opencl
