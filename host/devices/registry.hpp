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
    // By priority, each once.
    [[nodiscard]] std::vector<std::string> names() const;
    // The first file of that name that is not refused, if any is. Loads nothing.
    [[nodiscard]] std::shared_ptr<Plugin> first_of(const std::string& name) const;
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
    void start_selector();
    void reach_next_plugins();
    void gather(const std::string& name);
    void add_problems(const Survey& survey);
    void report_skips();

    const Registry& registry_;
    std::function<void(const Skip&)> skipped_;
    std::deque<Selector> selectors_;
    Selector selector_;                    // The one under way.
    std::deque<const Plugin*> unreached_;  // One file for each name that it has yet to try.
    std::deque<Match> ready_;
    std::vector<std::string> reasons_;  // Not yet reported.
    std::vector<Match> given_;
};

}  // namespace gantry
