// The machine's plugins, and the choice among their devices.
#pragma once

#include <deque>

#include "devices/plugin.hpp"

namespace gantry {

class Registry {
public:
    // Finds and inspects the plugin files, and runs none of them.
    explicit Registry(Config config, const Watch& watch = {});

    [[nodiscard]] const Config& config() const { return config_; }
    // Every file, rejected ones too: by priority, then in the order in which they would serve.
    [[nodiscard]] const std::vector<std::shared_ptr<Plugin>>& plugins() const { return plugins_; }
    // The names of the plugins that offer devices, by priority.
    [[nodiscard]] std::vector<std::string> names() const;
    // The file that serves `name`, which is loaded to find out; or if none has a usable device,
    // the one that came closest. Null if there is no such plugin.
    [[nodiscard]] std::shared_ptr<Plugin> serving(const std::string& name) const;
    // Loads every plugin. Unusable devices are listed too.
    [[nodiscard]] std::vector<DeviceDescription> devices() const;

private:
    Config config_;
    std::vector<std::shared_ptr<Plugin>> plugins_;
};

struct Match {
    std::shared_ptr<Plugin> plugin;  // plugin->libraries() tells what it has bound.
    DeviceDescription device;
    Selector selector;

    // Throws Fault::bad_input for a wrong option, and else as any call of a device does.
    [[nodiscard]] std::unique_ptr<Device> open() const {
        return plugin->open(device.index, selector.options);
    }
};

struct Skip {
    std::string selector;
    std::string reason;  // One line.
};

// The devices that selectors match, best first and each once. Loads a plugin only on reaching it.
class Matches {
public:
    // `registry` must outlive it. `skipped` hears of each selector that matches nothing, and of
    // each plugin or device that is passed over on the way to a match.
    Matches(const Registry& registry, std::vector<Selector> selectors,
            std::function<void(const Skip&)> skipped);

    std::optional<Match> next();

private:
    void start_selector(const Selector& selector);
    void gather(const Selector& selector, const std::string& name);
    void report_skips(const Selector& selector);

    const Registry& registry_;
    std::function<void(const Skip&)> skipped_;
    std::deque<Selector> selectors_;
    std::optional<Selector> selector_;  // The one under way.
    std::deque<std::string> names_;     // The plugins that it has yet to reach.
    std::deque<Match> ready_;
    std::vector<std::string> reasons_;  // Not yet reported.
    std::vector<Match> given_;
};

}  // namespace gantry
