// Memory for inputs. What would not fit is refused, before the system ends the process for it.
#pragma once

#include <string>

#include "base/host_array.hpp"

namespace gantry::io {

// A share of the usable memory, among all the inputs that this process holds.
class MemoryClaim {
public:
    // Throws std::bad_alloc if that much is not left.
    explicit MemoryClaim(std::int64_t bytes);
    MemoryClaim(const MemoryClaim&) = delete;
    MemoryClaim& operator=(const MemoryClaim&) = delete;
    ~MemoryClaim();

private:
    std::int64_t bytes_;
};

// Each refuses an array that is too large, with a message that starts with `name`.
std::int64_t bytes_of(const std::string& name, DType dtype, const Shape& shape);
HostArray allocate_for(const std::string& name, DType dtype, const Shape& shape);

}  // namespace gantry::io
