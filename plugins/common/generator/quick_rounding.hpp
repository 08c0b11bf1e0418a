// Correctly rounded division and square root take a few instructions for operands of
// ordinary size, and a branch to a long routine for the rest. Here several points share one branch.
#pragma once

#include "generator/function.hpp"

namespace gantry::generator {

bool has_quick_rounding(const Function& function, const gantry_instruction& instruction);

// The instruction's value for each list of operands.
std::vector<std::string> round_quickly(Function& function, const gantry_instruction& instruction,
                                       const std::vector<std::vector<std::string>>& operands);

}  // namespace gantry::generator
