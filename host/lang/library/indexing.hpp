#pragma once

#include "lang/values/value.hpp"

namespace gantry::lang::library {

// `object[index]` and `object[index] = value`, for arrays, tuples, lists, ranges and objects.
Value subscript(const Value& object, const Value& index);
void assign_subscript(const Value& object, const Value& index, const Value& value);

// `array[...] = np.where(mask, values, array)`, with `values` of the array's type.
void assign_where(const Array& array, const graph::NodePtr& mask, const Array& values);

// np.add.at: adds once for each time that an element is named. `values` has the array's type.
void add_at(const Array& array, const Value& index, const Array& values);

// Integer positions along an axis of that extent, as int64 from 0: negative ones count from the
// end, and one out of range fails the run.
graph::NodePtr checked_positions(const graph::NodePtr& positions, std::int64_t extent, int axis);

}  // namespace gantry::lang::library
