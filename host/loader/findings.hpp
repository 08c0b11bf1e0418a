// What the search for a library turned up.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gantry {

struct Candidate {
    std::filesystem::path path;
    std::string verdict;
};

struct LibraryFinding {
    std::string name;            // As in the manifest, such as "cudart".
    std::filesystem::path path;  // Empty if none will do; the plugin's own if it is static.
    std::string version;         // Empty until it is loaded, and if it does not say.
    bool loaded = false;
    bool is_static = false;
    std::string problem;  // Why it cannot be used.
    std::string cure;
    std::vector<Candidate> candidates;
};

}  // namespace gantry
