// Short cuts for single elements that the host knows, which build no graph. Each gives nothing
// where it does not apply, and the general way then gives the same result.
#pragma once

#include "lang/syntax/tree.hpp"
#include "lang/values/value.hpp"

namespace gantry::lang::library {

std::optional<Array> element_on_host(const Array& array, const Value& index);
bool set_element_on_host(const Array& array, const Value& index, const Value& value);
std::optional<Array> binary_on_host(BinaryOperator op, const Value& left, const Value& right);

}  // namespace gantry::lang::library
