#pragma once

#include <optional>
#include <string>

#include "base/host_array.hpp"

namespace gantry::cli {

struct Comparison {
    bool agrees = true;
    std::string detail;
};

// `tolerance` is a share of the reference's largest finite magnitude; by default it goes by the
// dtype. NaNs and infinities must be in the same places.
Comparison compare(const HostArray& found, const HostArray& reference,
                   std::optional<double> tolerance);

}  // namespace gantry::cli
