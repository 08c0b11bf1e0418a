#pragma once

#include <charconv>
#include <string>

#include "base/host_array.hpp"
#include "base/number.hpp"

namespace gantry::lang {

// With the fewest digits that tell the value from its neighbours in `type`.
std::string shortest_digits(double value, DType type, std::chars_format format);
// As printf's %.*f, %.*e or %.*g.
std::string rounded_digits(double value, std::chars_format format, int precision);

// As Python's str(), or as NumPy's for a scalar whose floats are of that type.
std::string number_text(const Number& number, DType float_type = DType::float64);

Number element_at(const HostArray& array, std::int64_t position);

}  // namespace gantry::lang
