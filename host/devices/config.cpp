#include "devices/config.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/path.hpp"
#include "loader/names.hpp"
#include "loader/os.hpp"

namespace gantry {
namespace fs = std::filesystem;
namespace {

// Relative paths start from the configuration file's folder.
std::vector<fs::path> read_folders(const JsonNode& node, const fs::path& file) {
    std::vector<fs::path> folders;
    for (const JsonNode& item : node.one_or_more()) {
        if (item.as_string().empty()) {
            item.refuse("a folder's name cannot be empty");
        }
        folders.push_back((file.parent_path() / to_path(item.as_string())).lexically_normal());
    }
    return folders;
}

PluginSettings read_plugin_settings(const JsonNode& node, const fs::path& file) {
    node.allow_keys({"library_dirs", "enabled"});
    PluginSettings settings;
    if (const JsonNode* folders = node.find("library_dirs")) {
        settings.library_dirs = read_folders(*folders, file);
    }
    if (const JsonNode* enabled = node.find("enabled")) {
        settings.enabled = enabled->as_bool();
    }
    return settings;
}

void read_file(const fs::path& file, Config& config) {
    const JsonNode root =
        JsonNode::parse(read_text_file(file, JsonNode::max_file_bytes), to_utf8(file));
    root.allow_keys({"$schema", "devices", "plugin_dirs", "plugins"});
    config.file = fs::absolute(file);
    if (const JsonNode* devices = root.find("devices")) {
        for (const JsonNode& selector : devices->one_or_more()) {
            config.devices.push_back(selector_from_json(selector));
        }
    }
    if (const JsonNode* folders = root.find("plugin_dirs")) {
        std::ranges::copy(read_folders(*folders, config.file),
                          std::back_inserter(config.plugin_dirs));
    }
    if (const JsonNode* plugins = root.find("plugins")) {
        for (const JsonNode& plugin : plugins->members()) {
            config.plugins[plugin.key()] = read_plugin_settings(plugin, config.file);
        }
    }
}

// Empty if there is none.
fs::path users_file() {
    if (const std::string named = os::environment("GANTRY_CONFIG"); !named.empty()) {
        return to_path(named);
    }
    const fs::path file = os::user_config_folder() / "gantry" / "config.json";
    std::error_code ignored;
    return file.is_absolute() && fs::exists(file, ignored) ? file : fs::path();
}

void read_environment(Config& config) {
    const FolderList folders = split_folders(os::environment("GANTRY_PLUGIN_PATH"));
    std::ranges::copy(folders.absolute, std::back_inserter(config.plugin_dirs));
    config.ignored_plugin_dirs = folders.relative;
    std::erase(config.ignored_plugin_dirs, fs::path());

    if (const std::string list = os::environment("GANTRY_DEVICE"); !list.empty()) {
        config.forced_devices = parse_selectors(list, "GANTRY_DEVICE");
    }
    if (const std::string folder = os::environment("GANTRY_CACHE_DIR"); !folder.empty()) {
        config.cache_dir = fs::absolute(to_path(folder));
    } else if (const fs::path home = os::user_cache_folder(); !home.empty()) {
        config.cache_dir = home / "gantry";
    }
    if (const std::string written = os::environment("GANTRY_PROBE_TIMEOUT"); !written.empty()) {
        std::istringstream words(written);
        double seconds = 0;
        if (!(words >> seconds) || !words.eof() || seconds <= 0 || seconds > 1e6) {
            refuse("GANTRY_PROBE_TIMEOUT: \"", written,
                   "\" is not a number of seconds between 0 and 1000000");
        }
        config.probe_timeout = std::chrono::duration<double>(seconds);
    }
}

// This code lies in bin/ or lib/ of the installation, wherever that has been moved.
fs::path installed_plugin_folder() {
    static const char anchor = 0;
    std::error_code ignored;
    const fs::path own_folder = fs::canonical(os::file_at(&anchor), ignored).parent_path();
    return own_folder.empty() ? own_folder : own_folder.parent_path() / "lib" / "gantry";
}

}  // namespace

std::vector<Selector> Config::selectors(const std::vector<Selector>& flag,
                                        const std::vector<Selector>& job) const {
    for (const std::vector<Selector>* list : {&flag, &forced_devices, &job, &devices}) {
        if (!list->empty()) {
            return *list;
        }
    }
    return parse_selectors("gpu,cpu", "the default devices");
}

Config load_config(const ConfigSources& sources) {
    Config config{.isolated = sources.isolated};
    for (const fs::path& folder : sources.plugin_dirs) {
        if (std::error_code ignored; !fs::is_directory(folder, ignored)) {
            refuse("the plugin folder \"", to_utf8(folder), "\" does not exist");
        }
        config.plugin_dirs.push_back(fs::absolute(folder).lexically_normal());
    }
    fs::path file = sources.file;
    if (!sources.isolated) {
        read_environment(config);
        file = file.empty() ? users_file() : file;
    }
    if (!file.empty()) {
        read_file(file, config);
    }
    if (const fs::path installed = installed_plugin_folder(); !installed.empty()) {
        config.plugin_dirs.push_back(installed);
    }
    return config;
}

}  // namespace gantry
