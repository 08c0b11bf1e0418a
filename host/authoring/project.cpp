#include "authoring/project.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/path.hpp"
#include "loader/manifest.hpp"

namespace gantry::authoring {
namespace {

constexpr std::string_view taken_names[] = {"cpu", "cuda", "gpu", "opencl"};

std::string filled(std::string_view pattern, const std::string& name) {
    constexpr std::string_view blank = "@NAME@";
    std::string contents(pattern);
    for (std::size_t at = 0; (at = contents.find(blank, at)) != std::string::npos;) {
        contents.replace(at, blank.size(), name);
    }
    return contents;
}

}  // namespace

Project new_project(const std::filesystem::path& folder, bool offers_functions) {
    const std::string name =
        to_utf8((absolute(folder) / "").lexically_normal().parent_path().filename());
    if (!is_plugin_name(name)) {
        refuse("the plugin is named after its folder, and \"", name,
               "\" cannot be its name; use only letters, digits, _ and -");
    }
    if (std::ranges::count(taken_names, name) != 0) {
        refuse("the plugin is named after its folder, and \"", name,
               "\" already selects devices; choose another name");
    }
    return {name,
            {{folder / "CMakeLists.txt", filled(cmake_template, name)},
             {folder / "plugin.c",
              filled(offers_functions ? functions_template : device_template, name)}}};
}

}  // namespace gantry::authoring
