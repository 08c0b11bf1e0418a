#pragma once

#include <string>

#include "base/host_array.hpp"

namespace gantry::lang {

// As NumPy's str() and repr() with its default print options.
std::string array_text(const HostArray& array);
std::string array_repr(const HostArray& array);

}  // namespace gantry::lang
