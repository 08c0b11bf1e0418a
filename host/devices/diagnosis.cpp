#include "devices/diagnosis.hpp"

#include "base/json_output.hpp"
#include "base/path.hpp"
#include "devices/trial.hpp"

namespace gantry {
namespace {

Json paths_json(const std::vector<std::filesystem::path>& paths) {
    Json list = Json::array();
    for (const auto& path : paths) {
        list.push_back(to_utf8(path));
    }
    return list;
}

Json device_json(const DeviceDescription& device) {
    const DeviceTraits& traits = device.traits;
    return {{"id", traits.id},
            {"plugin", device.plugin},
            {"name", device.name},
            {"type", device.type},
            {"usable", device.unusable_reason.empty()},
            {"reason", device.unusable_reason},
            {"memory_bytes", traits.memory_bytes},
            {"max_buffer_bytes", traits.max_buffer_bytes},
            {"float64", traits.has(GANTRY_FEATURE_FLOAT64)},
            {"exact_math", traits.has(GANTRY_FEATURE_EXACT_MATH)},
            {"discrete", traits.has(GANTRY_FEATURE_DISCRETE)},
            {"vendor", or_null(device.vendor)},
            {"driver", or_null(device.driver)},
            {"uuid", or_null(device.uuid)},
            {"pci_address", or_null(device.pci_address)}};
}

Json library_json(const LibraryFinding& library) {
    Json candidates = Json::array();
    for (const Candidate& candidate : library.candidates) {
        candidates.push_back({{"path", to_utf8(candidate.path)}, {"verdict", candidate.verdict}});
    }
    return {{"name", library.name},
            {"path", or_null(to_utf8(library.path))},
            {"version", or_null(library.version)},
            {"static", library.is_static},
            {"problem", or_null(library.problem)},
            {"candidates", candidates}};
}

const char* status_name(Survey::Status status) {
    if (status == Survey::Status::ok) {
        return "ok";
    }
    return status == Survey::Status::unavailable ? "unavailable" : "rejected";
}

class Diagnosis {
public:
    explicit Diagnosis(const Registry& registry) : registry_(registry) {}

    Json take() {
        const Config& config = registry_.config();
        for (const auto& folder : config.ignored_plugin_dirs) {
            add_problem("GANTRY_PLUGIN_PATH",
                        text(to_utf8(folder), " is relative, so it is ignored"),
                        "write it as an absolute path");
        }
        for (const auto& [name, settings] : config.plugins) {
            check_settings(name, settings);
        }
        if (registry_.plugins().empty()) {
            add_problem("plugins", "none was found",
                        "keep lib/gantry beside bin, or name their folder with --plugin-dir");
        }
        Json plugins = Json::array();
        for (const auto& plugin : registry_.plugins()) {
            plugins.push_back(examine(*plugin));
        }
        return {{"version", GANTRY_VERSION},
                {"abi", GANTRY_ABI_TEXT},
                {"toolchain", GANTRY_TOOLCHAIN},
                {"config", or_null(to_utf8(config.file))},
                {"plugin_dirs", paths_json(config.plugin_dirs)},
                {"cache_dir", or_null(to_utf8(config.cache_dir))},
                {"plugins", plugins},
                {"problems", problems_}};
    }

private:
    void add_problem(const std::string& subject, const std::string& what, const std::string& cure) {
        problems_.push_back({{"subject", subject}, {"problem", what}, {"cure", or_null(cure)}});
    }

    void check_settings(const std::string& name, const PluginSettings& settings) {
        const std::string cure = "correct it in " + to_utf8(registry_.config().file);
        if (!registry_.first_of(name)) {
            add_problem(name, "the configuration names this plugin, but it is not installed", cure);
        }
        for (const auto& folder : settings.library_dirs) {
            if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored)) {
                add_problem(name, text(to_utf8(folder), " in library_dirs is not a folder"), cure);
            }
        }
    }

    Json examine(Plugin& plugin) {
        const Manifest& manifest = plugin.manifest();
        const std::shared_ptr<Plugin> serving = registry_.serving(manifest.name);
        const bool hidden = !plugin.is_surveyed() && plugin.refusal().empty();
        const Survey survey =
            hidden ? Survey{.reason = text("not loaded, since ", to_utf8(serving->file()),
                                           " has the same name and comes first")}
                   : plugin.survey();
        const auto& settings = registry_.config().plugins;
        const bool wanted = !settings.contains(manifest.name) || settings.at(manifest.name).enabled;
        if (wanted && !hidden && survey.status != Survey::Status::ok) {
            // These reasons end with their own cures.
            add_problem(manifest.name, survey.reason, {});
        }
        for (const std::string& driver : survey.drivers_left_out) {
            add_problem(manifest.name, driver, "update or remove that driver");
        }
        for (const Problem& problem : survey.problems) {
            add_problem(manifest.name, problem.what, problem.cure);
        }
        Json entry = {{"name", manifest.name},
                      {"path", to_utf8(plugin.file())},
                      {"status", status_name(survey.status)},
                      {"reason", survey.reason},
                      {"toolchain", or_null(manifest.toolchain)},
                      {"abi", or_null(manifest.abi)},
                      {"libraries", libraries_of(plugin, survey)},
                      {"facts", Json::array()},
                      {"devices", Json::array()}};
        for (const Fact& fact : survey.facts) {
            entry["facts"].push_back(
                {{"subject", fact.subject}, {"name", fact.name}, {"value", fact.value}});
        }
        for (const DeviceDescription& device : survey.devices) {
            entry["devices"].emplace_back(device_json(device))["test"] =
                test(plugin, device, survey);
        }
        return entry;
    }

    Json libraries_of(Plugin& plugin, const Survey& survey) {
        plugin.explore_libraries();
        Json libraries = Json::array();
        for (const LibraryFinding& library : plugin.libraries()) {
            libraries.push_back(library_json(library));
            if (!library.problem.empty() && survey.status == Survey::Status::ok) {
                add_problem(plugin.manifest().name, library.problem, library.cure);
            }
        }
        return libraries;
    }

    std::string test(Plugin& plugin, const DeviceDescription& device, const Survey& survey) {
        if (!device.unusable_reason.empty()) {
            if (survey.status == Survey::Status::ok) {
                add_problem(device.traits.id, device.unusable_reason, {});
            }
            return "not run: " + device.unusable_reason;
        }
        try {
            std::unique_ptr<Device> opened = plugin.open(device.index);
            const Suspicion suspicion(plugin.watch(), device.traits.id);
            run_trial_kernel(*opened);
            opened.reset();
            return "passed";
        } catch (const Error& error) {
            add_problem(device.traits.id, text("a tiny kernel failed: ", error.what()),
                        "update its driver, or leave it out of \"devices\"");
            return text("failed: ", error.what());
        }
    }

    const Registry& registry_;
    Json problems_ = Json::array();
};

}  // namespace

std::string devices_json(const Registry& registry) {
    Json devices = Json::array();
    for (const DeviceDescription& device : registry.devices()) {
        devices.push_back(device_json(device));
    }
    Json skipped = Json::array();
    for (const std::string& name : registry.names()) {
        if (!registry.first_of(name)->manifest().offers_devices()) {
            continue;
        }
        const Survey& survey = registry.serving(name)->survey();
        const std::string reason =
            survey.reason.empty() ? joined(survey.drivers_left_out, "; ") : survey.reason;
        if (!reason.empty()) {
            skipped.push_back({{"plugin", name}, {"reason", reason}});
        }
    }
    return json_text({{"devices", devices}, {"skipped", skipped}}, 2);
}

std::string diagnosis_json(const Registry& registry) {
    return json_text(Diagnosis(registry).take(), 2);
}

}  // namespace gantry
