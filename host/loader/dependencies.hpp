// The libraries that a file imports and no manifest lists. Left to itself, the system's loader
// would take them from the current directory too, and run a damaged one.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "loader/binary_file.hpp"
#include "loader/places.hpp"
#include "loader/shared_library.hpp"

namespace gantry {

// The files that `file` needs and the process does not hold yet, dependencies first. Names that
// match one of `provided` are left out. Throws a verdict that names what is missing or unfit.
std::vector<std::filesystem::path> find_dependencies(const BinaryFile& file,
                                                     const SearchRules& rules,
                                                     const std::vector<std::string>& provided = {});

// The fit file that a bare name or an absolute path stands for. Throws what is wrong if none is.
std::filesystem::path find_by_name(const std::string& name, const SearchRules& rules);

// Loads the dependencies of `file` by absolute path, and then `file`.
SharedLibrary load_with_dependencies(const BinaryFile& file, const SearchRules& rules);

}  // namespace gantry
