#pragma once

#include <set>

#include "lang/syntax/tree.hpp"

namespace gantry::lang {

// Refuses what can be seen to be wrong without running: a name that nothing defines, a function
// that a module lacks, an output that is never set. `given` are the names that the job defines.
void validate(const Module& module, const std::set<std::string>& given,
              const std::vector<std::string>& outputs);

}  // namespace gantry::lang
