#pragma once

#include "lang/values/array.hpp"

namespace gantry::lang::library {

// Whether its elements lie one after another in C order.
bool is_contiguous(const Array& array);
// A view where that is possible, and else a copy.
Array reshaped(const Array& array, const Shape& shape);
inline Array flattened(const Array& array) { return reshaped(array, {array.size()}); }
// With axes of extent 1 put in front as needed.
Array with_rank(const Array& array, std::int64_t least_rank);
Array transposed(const Array& array);
// Of the first two axes, as a read-only view.
Array diagonal(const Array& array, std::int64_t offset);

}  // namespace gantry::lang::library
