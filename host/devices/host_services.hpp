// The gantry_host that one plugin sees.
#pragma once

#include <mutex>

#include "devices/kernel_cache.hpp"
#include "devices/watch.hpp"
#include "loader/plugin_loader.hpp"

namespace gantry {

class HostServices {
public:
    // `loader` and `watch` must outlive it.
    HostServices(PluginLoader& loader, KernelCache cache, const Watch& watch);
    HostServices(const HostServices&) = delete;
    HostServices& operator=(const HostServices&) = delete;

    [[nodiscard]] const gantry_host& table() const { return table_; }
    // The excluded drivers that the plugin has asked to start, with what each did.
    [[nodiscard]] std::map<std::string, std::string> drivers_left_out() const;

private:
    struct Callbacks;

    std::string full_key(const void* key, std::uint64_t size);

    PluginLoader& loader_;
    KernelCache cache_;
    const Watch& watch_;
    gantry_host table_;
    mutable std::mutex mutex_;
    std::optional<std::string> toolkit_identity_;
    std::map<std::string, std::string> drivers_left_out_;
};

}  // namespace gantry
