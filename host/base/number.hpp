#pragma once

#include <complex>
#include <cstdint>
#include <variant>

namespace gantry {

// A Python number. An int is held as uint64 only when it is too large for int64.
using Number = std::variant<bool, std::int64_t, std::uint64_t, double, std::complex<double>>;

}  // namespace gantry
