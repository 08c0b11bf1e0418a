// The machine's settings: the configuration file, merged with flags and the environment.
#pragma once

#include <chrono>
#include <filesystem>
#include <map>

#include "devices/selector.hpp"

namespace gantry {

struct ConfigSources {
    std::filesystem::path file;                      // --config
    std::vector<std::filesystem::path> plugin_dirs;  // --plugin-dir
    // Ignores the environment and the user's configuration file. There is then no disk cache.
    bool isolated = false;
};

struct PluginSettings {
    std::vector<std::filesystem::path> library_dirs;
    bool enabled = true;
};

struct Config {
    std::filesystem::path file;  // Empty if none was read.
    bool isolated = false;
    std::vector<Selector> devices;
    std::vector<Selector> forced_devices;            // GANTRY_DEVICE
    std::vector<std::filesystem::path> plugin_dirs;  // All of them, absolute, in search order.
    std::vector<std::filesystem::path> ignored_plugin_dirs;  // Relative ones of the environment.
    std::map<std::string, PluginSettings> plugins;
    std::filesystem::path cache_dir;  // Empty for no disk cache.
    std::chrono::duration<double> probe_timeout{30};

    // The list that applies, given those of --device and of the job. Either may be empty.
    [[nodiscard]] std::vector<Selector> selectors(const std::vector<Selector>& flag,
                                                  const std::vector<Selector>& job) const;
};

// Refuses a bad file or variable. Runs no plugin, so a supervisor may call it too.
Config load_config(const ConfigSources& sources);

}  // namespace gantry
