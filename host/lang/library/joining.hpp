#pragma once

#include "lang/library/term.hpp"

namespace gantry::lang::library {

// np.concatenate, which promotes and checks the shapes.
Array concatenated(const std::vector<Array>& arrays, std::int64_t axis,
                   std::optional<DType> dtype = {});

}  // namespace gantry::lang::library
