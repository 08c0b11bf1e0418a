#pragma once

#include "lang/values/array.hpp"

namespace gantry::lang::library {

Array matmul(const Array& a, const Array& b);

}  // namespace gantry::lang::library
