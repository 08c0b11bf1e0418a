// What the loader needs of the operating system.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace gantry::os {

using Path = std::filesystem::path;

#ifdef _WIN32
constexpr char list_separator = ';';
constexpr const char* library_suffix = ".dll";
constexpr const char* library_path_variable = "PATH";
#else
constexpr char list_separator = ':';
constexpr const char* library_suffix = ".so";
constexpr const char* library_path_variable = "LD_LIBRARY_PATH";
#endif

// In UTF-8; empty if it is not set.
std::string environment(const std::string& name);

// Where the system would look for libraries of these names, in its own order.
std::vector<Path> library_folders(const std::vector<std::string>& names);
// Where a conda or virtual environment does, relative to its prefix.
std::vector<std::string> environment_library_folders();
std::string site_packages_pattern();

// These are empty if the user has no home.
Path user_config_folder();
Path user_cache_folder();

// The names in a folder; none if it cannot be read.
std::vector<Path> names_in(const Path& folder);

// A file's bytes, read as they are touched.
struct Mapping {
    std::string_view bytes;
    std::shared_ptr<const void> owner;
};

// Throws std::system_error.
Mapping map_file(const Path& file);

// Each of these is empty if there is no such file.

// The library in this process that an import of `name` would bind.
Path held_library(const std::string& name);
// The library in this process whose `symbol` would win over that of any loaded later.
Path interposing_library(const std::string& symbol);
// The library or program in which `address` lies.
Path file_at(const void* address);

// The flags that keep the current directory out of the loader's search. `bind_now` makes a missing
// function an error of the load rather than of its first call.
int load_flags(bool bind_now);
// Why the load just now failed, in words.
std::string load_failure(const std::error_code& code);

}  // namespace gantry::os
