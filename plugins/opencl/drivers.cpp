#include "drivers.hpp"

#include <algorithm>

#include "describe.hpp"
#include "platforms.hpp"

namespace gantry::opencl {
namespace {

constexpr std::pair<const char*, cl_platform_info> platform_facts[] = {
    {"vendor", CL_PLATFORM_VENDOR},
    {"version", CL_PLATFORM_VERSION},
    {"profile", CL_PLATFORM_PROFILE},
    {"extensions", CL_PLATFORM_EXTENSIONS},
};

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) {
        return {};
    }
    std::vector<cl_device_id> found(count);
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, found.data(), nullptr) != CL_SUCCESS) {
        return {};
    }
    return found;
}

// Passes on each piece of hardware once, however many drivers list it. Equal names prove nothing.
class DistinctDevices {
public:
    explicit DistinctDevices(const gantry_device_visitor& visitor) : visitor_(visitor) {}

    void offer(cl_device_id device) {
        if (std::ranges::find(listed_, device) == listed_.end()) {
            offered_ = device;
            describe(device, {.context = this, .device = pass_on});
        }
    }

    [[nodiscard]] const std::vector<cl_device_id>& listed() const { return listed_; }

private:
    struct Identity {
        std::string uuid;
        std::string pci_address;
    };

    static void GANTRY_CALL pass_on(void* context, const gantry_device_info* info) {
        auto& self = *static_cast<DistinctDevices*>(context);
        const Identity identity{info->uuid == nullptr ? "" : info->uuid,
                                info->pci_address == nullptr ? "" : info->pci_address};
        const auto is_it = [&](const Identity& known) {
            // The slices of a partitioned GPU share its address, so the UUID has the last word.
            return !known.uuid.empty() && !identity.uuid.empty()
                       ? known.uuid == identity.uuid
                       : !known.pci_address.empty() && known.pci_address == identity.pci_address;
        };
        if (std::ranges::any_of(self.usable_, is_it)) {
            return;
        }
        if (info->unusable_reason == nullptr) {
            self.usable_.push_back(identity);
        }
        self.listed_.push_back(self.offered_);
        self.visitor_.device(self.visitor_.context, info);
    }

    const gantry_device_visitor& visitor_;
    cl_device_id offered_ = nullptr;
    std::vector<cl_device_id> listed_;
    std::vector<Identity> usable_;
};

void describe_platform(const Platform& platform, std::size_t device_count,
                       const gantry_device_visitor& visitor) {
    const std::string subject =
        "platform " + text_info(clGetPlatformInfo, platform.id, CL_PLATFORM_NAME);
    const auto tell = [&](const char* name, const std::string& value) {
        visitor.fact(visitor.context, subject.c_str(), name, value.c_str());
    };
    for (const auto& [name, question] : platform_facts) {
        tell(name, text_info(clGetPlatformInfo, platform.id, question));
    }
    const std::string extensions =
        text_info(clGetPlatformInfo, platform.id, CL_PLATFORM_EXTENSIONS);
    tell("ICD support", lists(extensions, "cl_khr_icd") ? "yes" : "no");
    tell("driver", platform.driver);
    tell("devices", std::to_string(device_count));
}

}  // namespace

std::vector<Platform> loader_platforms(const gantry_host& host) {
    constexpr const char* all_drivers = "the OpenCL loader";
    if (host.starting_driver(host.context, all_drivers) == 0) {
        throw Failure(GANTRY_UNAVAILABLE, "update or remove OpenCL drivers until it starts");
    }
    cl_uint count = 0;
    if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) {
        return {};
    }
    std::vector<cl_platform_id> ids(count);
    check(clGetPlatformIDs(count, ids.data(), nullptr), "list platforms", GANTRY_UNAVAILABLE);
    std::vector<Platform> platforms;
    for (cl_platform_id id : ids) {
        if (std::ranges::find(platforms, id, &Platform::id) == platforms.end()) {
            platforms.push_back({id, all_drivers});
        }
    }
    return platforms;
}

std::vector<cl_device_id> find_devices(const gantry_host& host,
                                       const gantry_device_visitor& visitor) {
    const std::vector<Platform> platforms = start_drivers(host, visitor);
    DistinctDevices distinct(visitor);
    for (const Platform& platform : platforms) {
        if (host.starting_driver(host.context, platform.driver.c_str()) == 0) {
            continue;
        }
        const std::vector<cl_device_id> devices = devices_of(platform.id);
        describe_platform(platform, devices.size(), visitor);
        for (cl_device_id device : devices) {
            distinct.offer(device);
        }
    }
    if (distinct.listed().empty()) {
        throw Failure(GANTRY_UNAVAILABLE,
                      platforms.empty() ? "no registered OpenCL driver works"
                                        : "the installed OpenCL drivers have no device; install "
                                          "your GPU's driver, or PoCL for the CPU");
    }
    return distinct.listed();
}

}  // namespace gantry::opencl
