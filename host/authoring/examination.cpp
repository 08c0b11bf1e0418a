#include "authoring/examination.hpp"

#include <algorithm>

#include "conformance/checks.hpp"
#include "custom/offer.hpp"
#include "gantry/ext/source.h"
#include "loader/binary_file.hpp"

namespace gantry::authoring {
namespace {

using conformance::Outcome;
using conformance::require;
using conformance::Verdict;

void check_exports(const Plugin& plugin) {
    const BinaryFile file(plugin.file());
    for (const std::string_view symbol : file.binary().exports) {
        // Toolchains add names of their own, which start with _ but are not C++'s.
        const bool is_toolchains = symbol.starts_with('_') && !symbol.starts_with("_Z");
        require(symbol == GANTRY_PLUGIN_ENTRY_NAME || is_toolchains, "it exports ", symbol,
                ", which may clash with another library's; hide all but " GANTRY_PLUGIN_ENTRY_NAME);
    }
}

void check_description(const Plugin& plugin, const DeviceDescription& device) {
    require(!device.name.empty(), "the device has no name");
    const std::vector<std::string>& types = plugin.manifest().device_types;
    require(types.empty() || std::ranges::count(types, device.type) != 0, "its type is ",
            device.type, ", which the manifest's \"device_types\" lacks");
}

void require_refusal(Plugin& plugin, std::uint32_t index, std::span<const gantry_option> options,
                     std::string_view request) {
    gantry_device* device = nullptr;
    try {
        call_plugin(plugin.table().open, &plugin.host(), index, options.data(),
                    static_cast<std::uint32_t>(options.size()), &device);
    } catch (const DeviceError& error) {
        require(*error.what() != 0, "open refused ", request, " with no message");
        require(options.empty() || error.status() == GANTRY_INVALID, "open answered ", request,
                " with the status ", error.status(), ", not GANTRY_INVALID");
        return;
    }
    plugin.table().close(device);
    fail(Fault::check_failed, "open accepted ", request);
}

void check_opening(Plugin& plugin, std::uint32_t index) {
    const gantry_option unknown{"no such option", "1"};
    require_refusal(plugin, index, {&unknown, 1}, "an unknown option");
    require_refusal(plugin, plugin.survey().devices.size(), {}, "an index past the last device");
}

std::int64_t default_ulps(const Device& device) {
    const auto* source = device.extension<gantry_ext_source>(GANTRY_EXT_SOURCE);
    return source != nullptr && std::string_view(source->language) == "opencl" ? 16 : 4;
}

class Examination {
public:
    Examination(const Registry& registry, const Watch& watch, const ExaminationOptions& options,
                const Reporter& report)
        : registry_(registry), watch_(watch), options_(options), report_(report) {}

    void run(const std::shared_ptr<Plugin>& plugin) {
        const Survey& survey = plugin->survey();
        if (survey.status == Survey::Status::rejected) {
            report_("plugin/loading", {Verdict::failed, survey.reason});
            return;
        }
        check("plugin/one export", [&] { check_exports(*plugin); });
        for (const JsonNode& entry : custom::Offer::entries_of(*plugin)) {
            check("plugin/function " + entry.key(),
                  [&] { std::ignore = custom::Offer(plugin, entry).find(); });
        }
        bool found = false;
        for (const DeviceDescription& device : survey.devices) {
            if (is_wanted(device)) {
                found = true;
                run_device(*plugin, device);
            }
        }
        if (!found && plugin->manifest().offers_devices()) {
            fail(Fault::device_unfit, "the plugin loads, but there is no device to check: ",
                 survey.reason.empty() ? "none matches --device" : survey.reason);
        }
    }

private:
    [[nodiscard]] bool is_wanted(const DeviceDescription& device) const {
        const Selector& wanted = options_.device;
        return device.unusable_reason.empty() &&
               wanted.index.value_or(device.index) == device.index &&
               (wanted.type.empty() || wanted.type == device.type);
    }

    void judge(const std::string& name, const std::function<Outcome()>& test) const {
        if (name.find(options_.only) != std::string::npos) {
            const Suspicion suspicion(watch_, name);
            report_(name, test());
        }
    }

    void check(const std::string& name, const std::function<void()>& test) const {
        judge(name, [&] { return conformance::outcome_of(test); });
    }

    [[nodiscard]] std::unique_ptr<Device> open_reference() const {
        const std::shared_ptr<Plugin> cpu = registry_.serving("cpu");
        if (!cpu) {
            fail(Fault::device_unfit, "the CPU plugin is the reference, and it is not installed");
        }
        return cpu->open(0, {{"engine", "interpreter"}});
    }

    void run_device(Plugin& plugin, const DeviceDescription& description) const {
        const std::string prefix = description.traits.id + ' ';
        const std::unique_ptr<Device> reference = open_reference();
        std::unique_ptr<Device> device;
        try {
            device = plugin.open(description.index, options_.device.options);
        } catch (const DeviceError& error) {
            report_(prefix + "rules/open", {Verdict::failed, error.what()});
            return;
        }
        check(prefix + "rules/description", [&] { check_description(plugin, description); });
        check(prefix + "rules/refusals of open", [&] { check_opening(plugin, description.index); });
        for (const auto& checks : {conformance::rule_checks(), conformance::extension_checks()}) {
            for (const conformance::Check& each : checks) {
                check(prefix + each.name, [&] { each.run(*device); });
            }
        }
        const conformance::Tolerance tolerance{options_.ulps.value_or(default_ulps(*device))};
        for (const conformance::NamedCase& each : conformance::kernel_cases()) {
            judge(prefix + each.name,
                  [&] { return compare(*device, *reference, each, tolerance); });
        }
        check(prefix + "rules/close", [&] { device.reset(); });
    }

    const Registry& registry_;
    const Watch& watch_;
    const ExaminationOptions& options_;
    const Reporter& report_;
};

}  // namespace

void examine(const std::filesystem::path& file, const Registry& registry, const Watch& watch,
             const ExaminationOptions& options, const Reporter& report) {
    for (const auto& [suspect, offence] : watch.excluded) {
        // A supervisor knows only of starts that hang.
        report(suspect, {Verdict::failed, offence.starts_with("did not start")
                                              ? "it hung; GANTRY_PROBE_TIMEOUT allows more time"
                                              : "it " + offence});
    }
    if (watch.excluded.empty()) {
        Examination(registry, watch, options, report)
            .run(std::make_shared<Plugin>(file, registry.config(), watch));
    }
}

}  // namespace gantry::authoring
