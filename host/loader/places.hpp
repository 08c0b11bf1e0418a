// Where libraries are looked for, and in what order.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "loader/manifest.hpp"
#include "loader/names.hpp"

namespace gantry {

struct SearchRules {
    std::vector<std::filesystem::path> library_dirs;
    bool use_environment = true;

    // Empty if it is not set or must be ignored.
    [[nodiscard]] std::string variable(const std::string& name) const;
    // LD_LIBRARY_PATH, or PATH on Windows.
    [[nodiscard]] FolderList library_path() const;
};

// The folders of one installation.
struct Place {
    std::string origin;  // Why it is searched, such as "CUDA_HOME".
    std::vector<std::filesystem::path> folders;
};

// Every place but `library_dirs`. All the folders are absolute and exist.
std::vector<Place> standard_places(const std::filesystem::path& plugin, const Manifest& manifest,
                                   const SearchRules& rules);

// The installation that `folder` is part of, going by the layouts in `hints`.
Place place_around(const std::filesystem::path& folder, const SearchHints& hints,
                   std::string origin);

}  // namespace gantry
