#include "loader/places.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "loader/os.hpp"

namespace gantry {
namespace fs = std::filesystem;
namespace {

fs::path without_final_slash(const fs::path& folder) {
    return folder.has_filename() ? folder : folder.parent_path();
}

void add_folders(Place& place, const fs::path& prefix, const std::vector<std::string>& layouts) {
    for (const std::string& layout : layouts) {
        for (const fs::path& folder : expand(prefix, to_path(layout))) {
            if (std::ranges::find(place.folders, folder) == place.folders.end()) {
                place.folders.push_back(folder);
            }
        }
    }
}

// What is left of `folder` without `layout` at its end; empty if it does not end so.
fs::path prefix_of(fs::path folder, fs::path layout) {
    for (; !layout.empty(); layout = layout.parent_path(), folder = folder.parent_path()) {
        if (!layout.has_filename() ||
            !name_matches(to_utf8(layout.filename()), to_utf8(folder.filename()))) {
            return {};
        }
    }
    return folder;
}

class PlaceList {
public:
    PlaceList(const SearchHints& hints, const SearchRules& rules) : hints_(hints), rules_(rules) {}

    void add(Place place) {
        if (!place.folders.empty()) {
            places_.push_back(std::move(place));
        }
    }

    void add_prefix(const fs::path& prefix, const std::string& origin,
                    const std::vector<std::string>& more_layouts = {}) {
        if (prefix.is_absolute()) {
            Place place{origin, {}};
            add_folders(place, prefix, hints_.folders);
            add_folders(place, prefix, more_layouts);
            add(std::move(place));
        }
    }

    void add_python_environment(const std::string& variable) {
        const fs::path prefix = to_path(rules_.variable(variable));
        if (prefix.is_absolute()) {
            add_prefix(prefix, variable, os::environment_library_folders());
            for (const fs::path& packages : expand(prefix, os::site_packages_pattern())) {
                add_prefix(packages, variable);
            }
        }
    }

    void add_standard_prefix(std::string_view pattern) {
        fs::path start;
        if (const std::size_t end = pattern.find("}/");
            pattern.starts_with("${") && end != std::string_view::npos) {
            start = to_path(rules_.variable(std::string(pattern.substr(2, end - 2))));
            pattern.remove_prefix(end + 2);
        }
        if ((start / to_path(pattern)).is_absolute()) {
            for (const fs::path& prefix : expand(start, to_path(pattern))) {
                add_prefix(prefix, "a standard toolkit folder");
            }
        }
    }

    void add_each(const std::vector<fs::path>& folders, const std::string& origin) {
        for (const fs::path& folder : folders) {
            add(place_around(folder, hints_, origin));
        }
    }

    std::vector<Place> take() { return std::move(places_); }

private:
    const SearchHints& hints_;
    const SearchRules& rules_;
    std::vector<Place> places_;
};

}  // namespace

std::string SearchRules::variable(const std::string& name) const {
    return use_environment ? os::environment(name) : std::string();
}

FolderList SearchRules::library_path() const {
    return split_folders(variable(os::library_path_variable));
}

Place place_around(const fs::path& folder, const SearchHints& hints, std::string origin) {
    Place place{std::move(origin), {}};
    if (std::error_code ignored; !fs::is_directory(folder, ignored)) {
        return place;
    }
    place.folders.push_back(without_final_slash(folder));
    fs::path widest;
    for (const std::string& layout : hints.folders) {
        const fs::path prefix = prefix_of(place.folders[0], to_path(layout));
        if (widest.empty() || (!prefix.empty() && prefix < widest)) {
            widest = prefix;
        }
    }
    if (!widest.empty()) {
        add_folders(place, widest, hints.folders);
    }
    return place;
}

std::vector<Place> standard_places(const fs::path& plugin, const Manifest& manifest,
                                   const SearchRules& rules) {
    const SearchHints& hints = manifest.search;
    PlaceList places(hints, rules);
    places.add({"the plugin's folder", {plugin.parent_path()}});
    for (const std::string& variable : hints.variables) {
        places.add_prefix(to_path(rules.variable(variable)), variable);
    }
    places.add_python_environment("CONDA_PREFIX");
    places.add_python_environment("VIRTUAL_ENV");
    places.add_each(rules.library_path().absolute, os::library_path_variable);
    for (const std::string& pattern : hints.prefixes) {
        places.add_standard_prefix(pattern);
    }
    places.add_each(os::library_folders(manifest.library_files()), "the system's folders");
    return places.take();
}

}  // namespace gantry
