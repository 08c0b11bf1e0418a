// Turns a value into what a function needs, or refuses it.
#pragma once

#include "lang/values/value.hpp"

namespace gantry::lang {

// NumPy's promotion of two array types.
DType promote(DType a, DType b);

// The type that np.array gives a Python number.
DType default_dtype(const Scalar& scalar);

// As np.asarray: an array of that type is returned as it is, a NumPy scalar too. A Python number
// becomes a NumPy scalar. Tuples, lists and ranges may be nested, and may hold arrays.
Array to_array(const Value& value, std::optional<DType> dtype = std::nullopt);

// A Python number as it is, or the element of an array that has just one. The second may have to
// wait for the device, which keeps the loops around it from being folded.
Scalar to_scalar(const Value& value);

// As Python's operator.index, which refuses floats. `what` names the value in the message.
Scalar to_integer_scalar(const Value& value, std::string_view what);
std::int64_t to_integer(const Value& value, std::string_view what);
double to_real(const Value& value, std::string_view what);
// As Python's bool().
bool truth(const Value& value);

// The elements of an array, on the host. Waits for the device.
HostArray to_host(const Array& array);

// The length of anything that a `for` can run over, and its item at a position from 0 up to that.
std::int64_t length_of(const Value& sequence);
// Call before running over it: the result of zip, for one, can be run over only once.
void begin_iteration(const Value& sequence);
Value item_of(const Value& sequence, const Scalar& position);
Values unpack(const Value& sequence);

}  // namespace gantry::lang
