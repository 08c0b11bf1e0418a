#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gantry {

using Shape = std::vector<std::int64_t>;
using Strides = std::vector<std::int64_t>;  // In elements.

constexpr int max_dimensions = 8;

// Refuses a negative extent, and a count so large that its bytes would not fit in 63 bits.
std::int64_t element_count(const Shape& shape);

Strides c_order_strides(const Shape& shape);

// As Python prints it: "()", "(3,)" or "(3, 4)".
std::string shape_text(const Shape& shape);

}  // namespace gantry
