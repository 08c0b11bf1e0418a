// Rounding for counts and sizes.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace gantry::generator {

using std::int64_t;

inline int64_t divide_up(int64_t count, int64_t size) { return (count + size - 1) / size; }
inline int64_t round_up(int64_t count, int64_t size) { return divide_up(count, size) * size; }
// The remainder that is never negative.
inline int64_t modulo(int64_t value, int64_t size) { return ((value % size) + size) % size; }

// Both give at least 1.
inline int64_t power_of_two_up(int64_t count) {
    return static_cast<int64_t>(std::bit_ceil<std::uint64_t>(std::max<int64_t>(count, 1)));
}

inline int64_t power_of_two_down(int64_t count) {
    return static_cast<int64_t>(std::bit_floor<std::uint64_t>(std::max<int64_t>(count, 1)));
}

}  // namespace gantry::generator
