#pragma once

#include <variant>
#include <vector>

#include "base/number.hpp"

namespace gantry::lang {

// A job's parameter: a Python number, or a list of parameters.
struct Param {
    std::variant<Number, std::vector<Param>> value;
};

}  // namespace gantry::lang
