// Names of files and lists of folders, compared as this system compares them.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace gantry {

std::string lower_case(std::string_view words);

// In `pattern`, * stands for any text.
bool name_matches(std::string_view pattern, std::string_view name);

// What exists of `folder / pattern`, with the highest version first. The pattern may hold *.
std::vector<std::filesystem::path> expand(const std::filesystem::path& folder,
                                          const std::filesystem::path& pattern);

// Whether both exist and are one file, by whatever links.
bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

// A list such as PATH's. An entry that is empty or relative depends on the current directory.
struct FolderList {
    std::vector<std::filesystem::path> absolute;
    std::vector<std::filesystem::path> relative;
};

FolderList split_folders(std::string_view list);

}  // namespace gantry
