// One plugin file, from inspection to open devices.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>

#include "devices/config.hpp"
#include "devices/watch.hpp"
#include "loader/findings.hpp"
#include "loader/manifest.hpp"
#include "loader/places.hpp"
#include "runtime/device.hpp"

namespace gantry {

struct DeviceDescription {
    DeviceTraits traits;
    std::uint32_t index = 0;
    std::string plugin;
    std::string type;  // "cpu", "gpu" or "accelerator".
    std::string name;
    // These may be empty.
    std::string vendor;
    std::string driver;
    std::string uuid;
    std::string pci_address;
    std::string unusable_reason;
};

// Whether they are one piece of hardware, perhaps seen through two plugins.
bool same_hardware(const DeviceDescription& a, const DeviceDescription& b);

struct Fact {
    std::string subject;
    std::string name;
    std::string value;
};

struct Problem {
    std::string what;
    std::string cure;
};

// What starting a plugin showed.
struct Survey {
    enum class Status { ok, unavailable, rejected };

    Status status = Status::rejected;
    std::string reason;  // Unless it is ok.
    std::vector<DeviceDescription> devices;
    std::vector<Fact> facts;
    std::vector<Problem> problems;
    std::vector<std::string> drivers_left_out;  // Each with what it did.
};

class HostServices;
class PluginLoader;

// Lives in a shared_ptr, which its open devices hold. Safe to use from several threads.
class Plugin : public std::enable_shared_from_this<Plugin> {
public:
    // Reads the file and runs none of it. A bad file gives a plugin that is rejected.
    Plugin(const std::filesystem::path& file, const Config& config, Watch watch = {});
    ~Plugin();

    [[nodiscard]] const std::filesystem::path& file() const { return file_; }
    // If the file has none, it holds only the name that the file's own name suggests.
    [[nodiscard]] const Manifest& manifest() const { return manifest_; }
    // Why it will never be loaded, as far as is known without trying; empty if it may be.
    [[nodiscard]] const std::string& refusal() const { return refusal_; }

    // Loads and proves it, once. Throws Fault::device_unfit if it is rejected. If it offers no
    // devices, any function but get_extension may be null.
    const gantry_plugin& table();
    // The services to pass to the functions of that table.
    const gantry_host& host();
    // Loads it and starts its drivers, once.
    const Survey& survey();
    [[nodiscard]] bool is_surveyed() const;
    std::unique_ptr<Device> open(std::uint32_t index,
                                 const std::map<std::string, std::string>& options = {});

    [[nodiscard]] const Watch& watch() const { return watch_; }

    // Empty until something has tried to load it.
    [[nodiscard]] std::vector<LibraryFinding> libraries() const;
    // Adds those that wait until a job needs them, with their versions, and every candidate.
    void explore_libraries();

private:
    void load();
    Survey take_survey();

    std::filesystem::path file_;
    Manifest manifest_;
    std::string refusal_;
    SearchRules rules_;
    std::filesystem::path cache_dir_;
    Watch watch_;
    mutable std::recursive_mutex mutex_;
    std::unique_ptr<PluginLoader> loader_;
    std::unique_ptr<HostServices> services_;
    std::optional<gantry_plugin> table_;
    std::string load_failure_;
    std::optional<Survey> survey_;
};

}  // namespace gantry
