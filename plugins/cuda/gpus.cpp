#include "gpus.hpp"

#include "backend/device.hpp"
#include "backend/identity.hpp"

namespace gantry::cuda {
namespace {

constexpr int oldest_capability = GANTRY_CUDA_MAJOR >= 13 ? 75 : 50;
constexpr int oldest_driver = GANTRY_CUDA_MAJOR >= 13 ? 580 : 525;
constexpr std::uint64_t argument_bytes = 4096;

const std::string toolkit = "CUDA " GANTRY_QUOTE(GANTRY_CUDA_MAJOR);

std::string dotted(int major, int minor) {
    return std::to_string(major) + '.' + std::to_string(minor);
}

std::string version_text(int version) {
    return "CUDA " + dotted(version / 1000, version % 1000 / 10);
}

[[noreturn]] void unavailable(const std::string& reason) {
    throw Failure(GANTRY_UNAVAILABLE, reason);
}

// The driver is asked directly. cudart gives one code for a missing and an old driver, and would
// look for a missing one in places that the host has ruled out.
struct Probe {
    Library library;
    GANTRY_IMPORT(cuInit);
    GANTRY_IMPORT(cuDeviceGetCount);
    GANTRY_IMPORT(cuDeviceGet);
    GANTRY_IMPORT(cuDeviceGetName);
    GANTRY_IMPORT(cuDeviceGetAttribute);
    GANTRY_IMPORT(cuDeviceTotalMem);
    GANTRY_IMPORT(cuDeviceGetUuid);
};

void check_start(CUresult code) {
    switch (code) {
        case CUDA_SUCCESS: return;
        case CUDA_ERROR_STUB_LIBRARY:
            unavailable(
                "the NVIDIA driver's library is the toolkit's link stub, not a real driver; take "
                "the stubs folder off the library path, and install the driver if it is missing");
        case CUDA_ERROR_NO_DEVICE:
            unavailable(
                "the NVIDIA driver finds no device; check nvidia-smi, CUDA_VISIBLE_DEVICES, and "
                "that a container was given the GPU");
        case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
        case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
            unavailable(
                "the NVIDIA driver's library does not match its kernel module; restart the machine "
                "after a driver update, or take the compat folder off the library path");
        default:
            unavailable("the NVIDIA driver failed to start (CUDA error " + std::to_string(code) +
                        "); check that nvidia-smi works");
    }
}

// Runs before the other functions are looked up, since an old driver may lack them.
int driver_version(const gantry_host& host) {
    decltype(&cuDriverGetVersion) get_version = nullptr;
    try {
        get_version = reinterpret_cast<decltype(get_version)>(
            Library{host, "driver"}.symbol("cuDriverGetVersion"));
    } catch (const Failure&) {
        unavailable("no NVIDIA driver is installed; " + toolkit + " needs driver " +
                    std::to_string(oldest_driver) + " or later");
    }
    int version = 0;
    check_start(get_version(&version));
    // Any driver of a major version runs cubins from all its minor versions.
    if (version / 1000 < GANTRY_CUDA_MAJOR) {
        unavailable("the NVIDIA driver is too old: it serves " + version_text(version) + ", and " +
                    toolkit + " needs driver " + std::to_string(oldest_driver) +
                    " or later; update the driver");
    }
    return version;
}

int device_count(const Probe& probe) {
    int count = 0;
    check_start(probe.cuInit(0));
    check_start(probe.cuDeviceGetCount(&count));
    check_start(count > 0 ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE);
    return count;
}

class Attributes {
public:
    Attributes(const Probe& probe, int index) : probe_(probe) {
        check(probe.cuDeviceGet(&device_, index), "find a GPU");
    }

    [[nodiscard]] CUdevice device() const { return device_; }

    int operator[](CUdevice_attribute attribute) const {
        int value = 0;
        check(probe_.cuDeviceGetAttribute(&value, attribute, device_), "describe a GPU");
        return value;
    }

    [[nodiscard]] int capability() const {
        return (10 * (*this)[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR]) +
               (*this)[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR];
    }

private:
    const Probe& probe_;
    CUdevice device_ = 0;
};

std::string unusable_reason(const Attributes& gpu) {
    if (const int capability = gpu.capability(); capability < oldest_capability) {
        return "the GPU is too old for " + toolkit + ": its compute capability is " +
               dotted(capability / 10, capability % 10) + ", and " +
               dotted(oldest_capability / 10, oldest_capability % 10) + " is the least; use " +
               (capability >= 50 ? "the plugin's CUDA 12 build, or OpenCL" : "OpenCL");
    }
    if (gpu[CU_DEVICE_ATTRIBUTE_COMPUTE_MODE] == CU_COMPUTEMODE_PROHIBITED) {
        return "its compute mode is \"prohibited\"; an administrator can change that with "
               "nvidia-smi -c DEFAULT";
    }
    return {};
}

void describe(const Probe& probe, int index, const std::string& driver,
              const gantry_device_visitor& visitor) {
    const Attributes gpu(probe, index);
    char name[256] = "";
    std::size_t memory_bytes = 0;
    CUuuid id{};
    check(probe.cuDeviceGetName(name, sizeof name, gpu.device()), "describe a GPU");
    check(probe.cuDeviceTotalMem(&memory_bytes, gpu.device()), "describe a GPU");
    check(probe.cuDeviceGetUuid(&id, gpu.device()), "describe a GPU");
    const std::string uuid = backend::uuid_text(std::as_bytes(std::span(id.bytes)));
    const std::string pci_address = backend::pci_text(gpu[CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID],
                                                      gpu[CU_DEVICE_ATTRIBUTE_PCI_BUS_ID],
                                                      gpu[CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID], 0);
    const std::string reason = unusable_reason(gpu);
    const std::uint64_t discrete =
        gpu[CU_DEVICE_ATTRIBUTE_INTEGRATED] == 0 ? GANTRY_FEATURE_DISCRETE : 0;
    const gantry_device_info info{
        .size = sizeof info,
        .type = GANTRY_DEVICE_GPU,
        .features = GANTRY_FEATURE_FLOAT64 | GANTRY_FEATURE_EXACT_MATH | discrete,
        .memory_bytes = memory_bytes,
        .max_buffer_bytes = memory_bytes,
        .max_arguments = (argument_bytes / 8) - backend::reserved_arguments,
        .name = name,
        .vendor = "NVIDIA",
        .driver = driver.c_str(),
        .uuid = uuid.c_str(),
        .pci_address = pci_address.c_str(),
        .unusable_reason = reason.empty() ? nullptr : reason.c_str()};
    visitor.device(visitor.context, &info);
}

}  // namespace

void list_gpus(const gantry_host& host, const gantry_device_visitor& visitor) {
    if (host.starting_driver(host.context, "the NVIDIA driver") == 0) {
        unavailable(
            "the NVIDIA driver crashed or hung while starting; check that nvidia-smi works");
    }
    const std::string driver = version_text(driver_version(host));
    visitor.fact(visitor.context, "NVIDIA driver", "serves", driver.c_str());
    const Probe probe{{host, "driver"}};
    for (int index = 0, count = device_count(probe); index < count; ++index) {
        describe(probe, index, driver, visitor);
    }
}

Gpu usable_gpu(const gantry_host& host, std::uint32_t index) {
    const int version = driver_version(host);
    const Probe probe{{host, "driver"}};
    if (index >= static_cast<std::uint32_t>(device_count(probe))) {
        throw Failure(GANTRY_INVALID, "there is no CUDA device " + std::to_string(index));
    }
    const Attributes gpu(probe, static_cast<int>(index));
    if (const std::string reason = unusable_reason(gpu); !reason.empty()) {
        unavailable(reason);
    }
    return {.index = static_cast<int>(index),
            .driver_version = version,
            .target = {.language = generator::Language::cuda,
                       .units = gpu[CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT],
                       .max_threads = gpu[CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK],
                       .shared_bytes = gpu[CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN],
                       .cache_bytes = gpu[CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE],
                       .compute_capability = gpu.capability(),
                       // Graphs can hold such launches from CUDA 12.3 on.
                       .overlaps_launches = gpu.capability() >= 90 && version >= 12030}};
}

}  // namespace gantry::cuda
