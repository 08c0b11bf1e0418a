#include <algorithm>

#include "devices/registry.hpp"

namespace gantry {
namespace {

// nvidia-smi writes "GPU-" before a UUID.
std::string bare_uuid(std::string_view uuid) {
    std::string bare = lower_case(uuid);
    bare.erase(0, bare.starts_with("gpu-") || bare.starts_with("mig-") ? 4 : 0);
    std::erase(bare, '-');
    return bare;
}

bool fits(const Selector& selector, const DeviceDescription& device) {
    return selector.index.value_or(device.index) == device.index &&
           (selector.type.empty() || selector.type == device.type) &&
           lower_case(device.name).find(lower_case(selector.name)) != std::string::npos &&
           (selector.uuid.empty() || bare_uuid(selector.uuid) == bare_uuid(device.uuid));
}

bool may_offer(const Manifest& manifest, const std::string& type) {
    const std::vector<std::string>& types = manifest.device_types;
    return manifest.offers_devices() &&
           (type.empty() || types.empty() || std::ranges::find(types, type) != types.end());
}

std::string inventory(const std::vector<DeviceDescription>& devices) {
    std::vector<std::string> items;
    items.reserve(devices.size());
    for (const DeviceDescription& device : devices) {
        items.push_back(text(device.traits.id, " (", device.type, ", ", device.name, ')'));
    }
    return joined(items);
}

auto rank(const Match& match) {
    const DeviceDescription& device = match.device;
    return std::tuple(device.traits.has(GANTRY_FEATURE_DISCRETE), device.type != "cpu",
                      device.traits.memory_bytes);
}

}  // namespace

Matches::Matches(const Registry& registry, std::vector<Selector> selectors,
                 std::function<void(const Skip&)> skipped)
    : registry_(registry),
      skipped_(std::move(skipped)),
      selectors_(std::move_iterator(selectors.begin()), std::move_iterator(selectors.end())) {}

std::optional<Match> Matches::next() {
    while (ready_.empty()) {
        if (!unreached_.empty()) {
            reach_next_plugins();
            continue;
        }
        report_skips();
        if (selectors_.empty()) {
            return std::nullopt;
        }
        start_selector();
    }
    report_skips();
    given_.push_back(std::move(ready_.front()));
    ready_.pop_front();
    return given_.back();
}

void Matches::start_selector() {
    selector_ = std::move(selectors_.front());
    selectors_.pop_front();
    const std::vector<std::string> names = registry_.names();
    for (const std::string& name : names) {
        const Plugin* plugin = registry_.first_of(name).get();
        // A damaged cuda13 file cannot say that its name is cuda, but its file's name suggests so.
        const bool is_named =
            selector_.plugin.empty() || selector_.plugin == name ||
            (plugin->manifest().abi.empty() && name.starts_with(selector_.plugin) &&
             !registry_.first_of(selector_.plugin));
        if (is_named && may_offer(plugin->manifest(), selector_.type)) {
            unreached_.push_back(plugin);
        }
    }
    if (!unreached_.empty()) {
        return;
    }
    if (selector_.plugin.empty() || registry_.first_of(selector_.plugin)) {
        reasons_.push_back(text(
            selector_.plugin.empty() ? "no plugin offers a " : selector_.plugin + " offers no ",
            selector_.type, selector_.type.empty() ? "" : " ", "device"));
    } else {
        reasons_.push_back(text("no plugin named ", selector_.plugin, " is installed (found: ",
                                names.empty() ? "none" : joined(names), ')'));
    }
}

// Plugins of one priority are reached together, since their devices compete.
void Matches::reach_next_plugins() {
    const int priority = unreached_.front()->manifest().priority;
    while (!unreached_.empty() && unreached_.front()->manifest().priority == priority) {
        gather(unreached_.front()->manifest().name);
        unreached_.pop_front();
    }
    std::ranges::stable_sort(ready_, std::greater(), rank);
}

void Matches::gather(const std::string& name) {
    const std::shared_ptr<Plugin> plugin = registry_.serving(name);
    const Survey& survey = plugin->survey();
    const std::string subject = selector_.plugin.empty() ? name + ": " : "";
    if (survey.status != Survey::Status::ok) {
        reasons_.push_back(subject + survey.reason);
        add_problems(survey);
        return;
    }
    for (const std::string& driver : survey.drivers_left_out) {
        reasons_.push_back(subject + driver);
    }
    bool any_fits = false;
    for (const DeviceDescription& device : survey.devices) {
        if (!fits(selector_, device)) {
            continue;
        }
        any_fits = true;
        const auto is_repeat = [&](const Match& earlier) {
            return earlier.device.traits.id == device.traits.id &&
                   earlier.selector.options == selector_.options;
        };
        if (!device.unusable_reason.empty()) {
            reasons_.push_back(text(device.traits.id, ": ", device.unusable_reason));
        } else if (device.traits.memory_bytes < selector_.min_memory) {
            reasons_.push_back(text(device.traits.id, " has ", device.traits.memory_bytes,
                                    " bytes of memory, and min_memory is ", selector_.min_memory));
        } else if (std::ranges::none_of(given_, is_repeat)) {
            ready_.push_back({plugin, device, selector_});
        }
    }
    if (!any_fits) {
        reasons_.push_back(text(subject, "no such device, only ", inventory(survey.devices)));
        add_problems(survey);
    }
}

// The device that was meant may be behind one of these.
void Matches::add_problems(const Survey& survey) {
    for (const Problem& problem : survey.problems) {
        reasons_.push_back(text(problem.what, " (", problem.cure, ')'));
    }
}

void Matches::report_skips() {
    if (!reasons_.empty() && skipped_) {
        std::string reason = joined(reasons_, "; ");
        std::ranges::replace(reason, '\n', ' ');
        skipped_({selector_.label, reason});
    }
    reasons_.clear();
}

}  // namespace gantry
