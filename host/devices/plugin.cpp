#include "devices/plugin.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "devices/host_services.hpp"

namespace gantry {
namespace {

std::string or_empty(const char* words) { return words == nullptr ? "" : words; }

std::string type_name(std::uint32_t type) {
    if (type == GANTRY_DEVICE_CPU || type == GANTRY_DEVICE_GPU) {
        return type == GANTRY_DEVICE_CPU ? "cpu" : "gpu";
    }
    return "accelerator";
}

// Gathers what `enumerate` tells.
struct Visit {
    const std::string& plugin;
    const Watch& watch;
    Survey survey;

    static void GANTRY_CALL device(void* context, const gantry_device_info* theirs) noexcept {
        Visit& visit = *static_cast<Visit*>(context);
        gantry_device_info info{};
        std::memcpy(&info, theirs, std::min<std::size_t>(theirs->size, sizeof info));
        const auto index = static_cast<std::uint32_t>(visit.survey.devices.size());
        DeviceDescription& device = visit.survey.devices.emplace_back(DeviceDescription{
            .traits = {text(visit.plugin, ':', index), info.features, info.memory_bytes,
                       info.max_buffer_bytes, info.max_arguments},
            .index = index,
            .plugin = visit.plugin,
            .type = type_name(info.type),
            .name = or_empty(info.name),
            .vendor = or_empty(info.vendor),
            .driver = or_empty(info.driver),
            .uuid = or_empty(info.uuid),
            .pci_address = or_empty(info.pci_address),
            .unusable_reason = or_empty(info.unusable_reason)});
        if (const std::string* offence = visit.watch.offence_of(device.traits.id)) {
            device.unusable_reason = *offence;
        }
    }

    static void GANTRY_CALL fact(void* context, const char* subject, const char* name,
                                 const char* value) noexcept {
        static_cast<Visit*>(context)->survey.facts.push_back(
            {or_empty(subject), or_empty(name), or_empty(value)});
    }

    static void GANTRY_CALL problem(void* context, const char* what, const char* cure) noexcept {
        static_cast<Visit*>(context)->survey.problems.push_back({or_empty(what), or_empty(cure)});
    }
};

void require_device_functions(const gantry_plugin& table, const std::filesystem::path& file) {
    const std::pair<const char*, bool> functions[] = {{"enumerate", table.enumerate != nullptr},
                                                      {"open", table.open != nullptr},
                                                      {"close", table.close != nullptr},
                                                      {"allocate", table.allocate != nullptr},
                                                      {"release", table.release != nullptr},
                                                      {"write", table.write != nullptr},
                                                      {"read", table.read != nullptr},
                                                      {"compile", table.compile != nullptr},
                                                      {"unload", table.unload != nullptr},
                                                      {"launch", table.launch != nullptr},
                                                      {"wait", table.wait != nullptr}};
    for (const auto& [name, present] : functions) {
        if (!present) {
            fail(Fault::device_unfit, to_utf8(file), " returns a table that lacks ", name);
        }
    }
}

const void* GANTRY_CALL no_extension(gantry_device* /*device*/, const char* /*name*/) {
    return nullptr;
}

// gantry_cuda13.so suggests "cuda13".
std::string name_suggested_by(const std::filesystem::path& file) {
    const std::string stem = to_utf8(file.stem());
    return stem.substr(stem.starts_with("gantry_") ? stem.find('_') + 1 : 0);
}

}  // namespace

bool same_hardware(const DeviceDescription& a, const DeviceDescription& b) {
    if (a.traits.id == b.traits.id) {
        return true;
    }
    // The slices of a partitioned GPU share its address, so the UUID has the last word.
    if (!a.uuid.empty() && !b.uuid.empty()) {
        return a.uuid == b.uuid;
    }
    return !a.pci_address.empty() && a.pci_address == b.pci_address;
}

Plugin::Plugin(const std::filesystem::path& file, const Config& config, Watch watch)
    : file_(std::filesystem::absolute(file)),
      rules_{.use_environment = !config.isolated},
      cache_dir_(config.cache_dir),
      watch_(std::move(watch)) {
    try {
        manifest_ = inspect_plugin(file_);
    } catch (const Error& verdict) {
        manifest_.name = name_suggested_by(file_);
        refusal_ = text(to_utf8(file_), ' ', verdict.what());
        return;
    }
    if (const std::string* offence = watch_.offence_of(to_utf8(file_))) {
        refusal_ = text(to_utf8(file_), ' ', *offence);
    }
    if (const auto settings = config.plugins.find(manifest_.name);
        settings != config.plugins.end()) {
        rules_.library_dirs = settings->second.library_dirs;
        if (!settings->second.enabled) {
            refusal_ = text("it is disabled in ", to_utf8(config.file));
        }
    }
}

Plugin::~Plugin() = default;

void Plugin::load() {
    const Suspicion suspicion(watch_, to_utf8(file_));
    loader_ = std::make_unique<PluginLoader>(file_, manifest_, rules_);
    gantry_plugin table = loader_->load();
    if (manifest_.offers_devices()) {
        require_device_functions(table, file_);
    }
    if (table.get_extension == nullptr) {
        table.get_extension = no_extension;
    }
    services_ = std::make_unique<HostServices>(*loader_, KernelCache(cache_dir_), watch_);
    table_ = table;
}

const gantry_plugin& Plugin::table() {
    const std::scoped_lock lock(mutex_);
    if (!table_ && refusal_.empty() && load_failure_.empty()) {
        try {
            load();
        } catch (const Error& error) {
            load_failure_ = error.what();
        }
    }
    if (!table_) {
        fail(Fault::device_unfit, refusal_, load_failure_);
    }
    return *table_;
}

const gantry_host& Plugin::host() {
    table();
    return services_->table();
}

const Survey& Plugin::survey() {
    const std::scoped_lock lock(mutex_);
    if (!survey_) {
        try {
            survey_ = take_survey();
        } catch (const Error& rejection) {
            survey_ = {.status = Survey::Status::rejected, .reason = rejection.what()};
        }
    }
    return *survey_;
}

bool Plugin::is_surveyed() const {
    const std::scoped_lock lock(mutex_);
    return survey_.has_value();
}

Survey Plugin::take_survey() {
    const gantry_plugin& functions = table();
    Visit visit{manifest_.name, watch_, {.status = Survey::Status::ok}};
    Survey& survey = visit.survey;
    if (!manifest_.offers_devices()) {
        return survey;
    }
    std::vector<std::string> reasons;
    try {
        const Suspicion suspicion(watch_, to_utf8(file_));
        const gantry_device_visitor visitor{&visit, Visit::device, Visit::fact, Visit::problem};
        call_plugin(functions.enumerate, &host(), &visitor);
    } catch (const DeviceError& error) {
        reasons.emplace_back(error.what());
        for (DeviceDescription& device : survey.devices) {
            if (device.unusable_reason.empty()) {
                device.unusable_reason = error.what();
            }
        }
    }
    for (const auto& [driver, offence] : services_->drivers_left_out()) {
        survey.drivers_left_out.push_back(text(driver, ' ', offence));
    }
    for (const DeviceDescription& device : survey.devices) {
        if (device.unusable_reason.empty()) {
            return survey;
        }
        reasons.push_back(text(device.traits.id, ": ", device.unusable_reason));
    }
    reasons.insert(reasons.begin(), survey.drivers_left_out.begin(), survey.drivers_left_out.end());
    survey.status = Survey::Status::unavailable;
    survey.reason = reasons.empty() ? "it found no device" : joined(reasons, "; ");
    return survey;
}

std::unique_ptr<Device> Plugin::open(std::uint32_t index,
                                     const std::map<std::string, std::string>& options) {
    const Survey& known = survey();
    if (index >= known.devices.size()) {
        fail(Fault::device_unfit,
             known.reason.empty() ? text(manifest_.name, " has no device ", index) : known.reason);
    }
    const DeviceDescription& device = known.devices[index];
    if (!device.unusable_reason.empty()) {
        fail(Fault::device_unfit, device.unusable_reason);
    }
    std::vector<gantry_option> pairs;
    pairs.reserve(options.size());
    for (const auto& [name, value] : options) {
        pairs.push_back({name.c_str(), value.c_str()});
    }
    gantry_device* handle = nullptr;
    try {
        const Suspicion suspicion(watch_, device.traits.id);
        call_plugin(table().open, &host(), index, pairs.data(),
                    static_cast<std::uint32_t>(pairs.size()), &handle);
    } catch (const DeviceError& error) {
        if (error.status() == GANTRY_INVALID && !options.empty()) {
            refuse("the options for ", device.traits.id, ": ", error.what());
        }
        throw;
    }
    return std::make_unique<Device>(table(), handle, device.traits, shared_from_this());
}

std::vector<LibraryFinding> Plugin::libraries() const {
    const std::scoped_lock lock(mutex_);
    return loader_ ? loader_->findings() : std::vector<LibraryFinding>();
}

void Plugin::explore_libraries() {
    const std::scoped_lock lock(mutex_);
    if (loader_) {
        const Suspicion suspicion(watch_, to_utf8(file_));
        // A driver that is left out may be one of them.
        loader_->explore(table_ && services_->drivers_left_out().empty());
    }
}

}  // namespace gantry
