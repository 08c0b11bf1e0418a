// A function that a drop-in plugin offers for one kind of device.
#pragma once

#include "custom/call.hpp"
#include "devices/plugin.hpp"
#include "gantry/ext/functions.h"

namespace gantry::custom {

class Offer {
public:
    // The entries of its manifest's "functions", not yet checked.
    static std::vector<JsonNode> entries_of(const Plugin& plugin);

    // Refuses a bad entry. Loads nothing.
    Offer(std::shared_ptr<Plugin> plugin, const JsonNode& entry);

    [[nodiscard]] const Plugin& plugin() const { return *plugin_; }
    // The name of the plugin whose devices it runs on.
    [[nodiscard]] const std::string& device() const { return device_; }
    [[nodiscard]] const Signature& signature() const { return signature_; }

    // Loads the plugin. Throws Fault::device_unfit if it is rejected or lacks the function.
    [[nodiscard]] gantry_function find() const;
    // On the session's device, which must be of its kind.
    void launch(const Call& call) const;

private:
    ProgramPtr prepare(Device& device) const;

    std::shared_ptr<Plugin> plugin_;
    std::string name_;
    std::string device_;
    Signature signature_;
};

}  // namespace gantry::custom
