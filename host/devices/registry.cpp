#include "devices/registry.hpp"

#include <algorithm>
#include <set>

#include "loader/os.hpp"

namespace gantry {

Registry::Registry(Config config, const Watch& watch) : config_(std::move(config)) {
    for (const std::filesystem::path& folder : config_.plugin_dirs) {
        std::vector<std::shared_ptr<Plugin>> found;
        for (const auto& file : expand(folder, std::string("gantry_*") + os::library_suffix)) {
            const auto is_it = [&](const auto& known) { return same_file(known->file(), file); };
            if (std::ranges::none_of(plugins_, is_it)) {
                found.push_back(std::make_shared<Plugin>(file, config_, watch));
            }
        }
        std::ranges::sort(found, {}, [](const auto& plugin) {
            return std::pair(-plugin->manifest().variant, plugin->file());
        });
        plugins_.insert(plugins_.end(), found.begin(), found.end());
    }
    // The files of one name stay together, at the priority of the first that is not refused.
    std::map<std::string, int> priorities;
    for (const auto& plugin : plugins_) {
        if (plugin->refusal().empty()) {
            priorities.emplace(plugin->manifest().name, plugin->manifest().priority);
        }
    }
    for (const auto& plugin : plugins_) {
        priorities.emplace(plugin->manifest().name, plugin->manifest().priority);
    }
    std::ranges::stable_sort(plugins_, {}, [&](const auto& plugin) {
        return std::pair(-priorities.at(plugin->manifest().name), plugin->manifest().name);
    });
}

std::vector<std::string> Registry::names() const {
    std::vector<std::string> names;
    for (const auto& plugin : plugins_) {
        if (names.empty() || names.back() != plugin->manifest().name) {
            names.push_back(plugin->manifest().name);
        }
    }
    return names;
}

std::shared_ptr<Plugin> Registry::first_of(const std::string& name) const {
    std::shared_ptr<Plugin> first;
    for (const auto& plugin : plugins_) {
        if (plugin->manifest().name == name &&
            (!first || (!first->refusal().empty() && plugin->refusal().empty()))) {
            first = plugin;
        }
    }
    return first;
}

std::shared_ptr<Plugin> Registry::serving(const std::string& name) const {
    std::shared_ptr<Plugin> closest;
    std::set<int> variants_loaded;
    for (const auto& plugin : plugins_) {
        const Manifest& manifest = plugin->manifest();
        if (manifest.name != name || variants_loaded.contains(manifest.variant)) {
            continue;
        }
        const Survey::Status status = plugin->survey().status;
        if (status == Survey::Status::ok) {
            return plugin;
        }
        if (status == Survey::Status::unavailable) {
            closest = closest ? closest : plugin;
            variants_loaded.insert(manifest.variant);
        }
    }
    return closest ? closest : first_of(name);
}

std::vector<DeviceDescription> Registry::devices() const {
    std::vector<DeviceDescription> devices;
    for (const std::string& name : names()) {
        if (first_of(name)->manifest().offers_devices()) {
            std::ranges::copy(serving(name)->survey().devices, std::back_inserter(devices));
        }
    }
    return devices;
}

}  // namespace gantry
