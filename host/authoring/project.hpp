// The files of a new plugin's project.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace gantry::authoring {

struct Project {
    std::string name;
    std::map<std::filesystem::path, std::string> files;
};

// A plugin that is named after `folder`. Refuses a name that cannot select it.
Project new_project(const std::filesystem::path& folder, bool offers_functions);

// From plugin-api/templates/.
extern const std::string_view cmake_template;
extern const std::string_view device_template;
extern const std::string_view functions_template;

}  // namespace gantry::authoring
