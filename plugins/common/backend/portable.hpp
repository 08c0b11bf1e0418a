// Kernels written once for CUDA and OpenCL. They may use the spellings of generator/dialect.cpp,
// and KERNEL, THREADS, THREAD_ID, BLOCK_ID and the element type T.
#pragma once

#include <initializer_list>

#include "backend/device.hpp"

namespace gantry::backend {

class PortableKernels {
public:
    using Define = std::pair<std::string_view, std::string>;

    PortableKernels(gantry_device& device, gantry_type type, std::initializer_list<Define> defines,
                    std::string_view source, std::initializer_list<const char*> entries,
                    std::int64_t threads);

    // `entry` is a position in `entries`.
    void launch(std::size_t entry, std::int64_t blocks,
                std::initializer_list<Argument> arguments) const;
    [[nodiscard]] std::int64_t threads() const { return threads_; }

private:
    std::vector<FunctionPtr> functions_;
    std::int64_t threads_;
};

// The largest block that is a power of two, fits the device, and is no more than `wanted`.
std::int64_t block_size(const gantry_device& device, std::int64_t wanted);

}  // namespace gantry::backend
