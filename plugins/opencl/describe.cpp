#include "describe.hpp"

#include <algorithm>
#include <array>

#include "backend/device.hpp"
#include "backend/identity.hpp"

namespace gantry::opencl {
namespace {

// Questions from extensions, which older headers lack.
constexpr cl_device_info device_uuid = 0x106A;
constexpr cl_device_info pci_bus_info = 0x410F;
constexpr cl_device_info nvidia_capability_major = 0x4000;
constexpr cl_device_info nvidia_capability_minor = 0x4001;

template <typename Value>
Value number(cl_device_id device, cl_device_info question) {
    return number_info<Value>(clGetDeviceInfo, device, question);
}

std::string text(cl_device_id device, cl_device_info question) {
    return text_info(clGetDeviceInfo, device, question);
}

bool has_extension(cl_device_id device, const std::string& name) {
    return lists(text(device, CL_DEVICE_EXTENSIONS), name);
}

bool has_float64(cl_device_id device) { return has_extension(device, "cl_khr_fp64"); }

std::uint32_t type_of(cl_device_id device) {
    const auto type = number<cl_device_type>(device, CL_DEVICE_TYPE);
    // A simulator claims every type at once.
    if ((type & CL_DEVICE_TYPE_CPU) != 0) {
        return GANTRY_DEVICE_CPU;
    }
    return (type & CL_DEVICE_TYPE_GPU) != 0 ? GANTRY_DEVICE_GPU : GANTRY_DEVICE_ACCELERATOR;
}

std::uint64_t features_of(cl_device_id device) {
    const bool discrete = type_of(device) != GANTRY_DEVICE_CPU &&
                          number<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_FALSE;
    return (has_float64(device) ? GANTRY_FEATURE_FLOAT64 : 0) |
           (rounds_exactly(device) ? GANTRY_FEATURE_EXACT_MATH : 0) |
           (discrete ? GANTRY_FEATURE_DISCRETE : 0);
}

const char* unusable_reason(cl_device_id device) {
    const std::string version = text(device, CL_DEVICE_VERSION);
    if (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1")) {
        return "its driver is older than OpenCL 1.2; update the driver";
    }
    if (number<cl_bool>(device, CL_DEVICE_AVAILABLE) == CL_FALSE) {
        return "its driver says that it is not available; check that nothing else holds it";
    }
    if (number<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) {
        return "its driver has no compiler; install the vendor's full OpenCL driver";
    }
    return nullptr;
}

std::string uuid_of(cl_device_id device) {
    using Uuid = std::array<std::byte, 16>;
    if (!has_extension(device, "cl_khr_device_uuid")) {
        return {};
    }
    const auto uuid = number<Uuid>(device, device_uuid);
    return uuid == Uuid{} ? "" : backend::uuid_text(uuid);
}

std::string pci_address_of(cl_device_id device) {
    if (!has_extension(device, "cl_khr_pci_bus_info")) {
        return {};
    }
    const auto [domain, bus, slot, function] = number<std::array<cl_uint, 4>>(device, pci_bus_info);
    return backend::pci_text(domain, bus, slot, function);
}

const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

}  // namespace

void describe(cl_device_id device, const gantry_device_visitor& visitor) {
    const std::string name = text(device, CL_DEVICE_NAME);
    const std::string vendor = text(device, CL_DEVICE_VENDOR);
    const std::string driver = text(device, CL_DRIVER_VERSION);
    const std::string uuid = uuid_of(device);
    const std::string pci_address = pci_address_of(device);
    // Every driver allows 1024 bytes, but an embedded one.
    const std::size_t argument_bytes =
        std::max<std::size_t>(number<std::size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE), 512);
    const gantry_device_info info{
        .size = sizeof info,
        .type = type_of(device),
        .features = features_of(device),
        .memory_bytes = number<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
        .max_buffer_bytes = number<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .max_arguments = (argument_bytes / 8) - backend::reserved_arguments,
        .name = name.c_str(),
        .vendor = or_null(vendor),
        .driver = or_null(driver),
        .uuid = or_null(uuid),
        .pci_address = or_null(pci_address),
        .unusable_reason = unusable_reason(device)};
    visitor.device(visitor.context, &info);
}

generator::Target target_of(cl_device_id device) {
    generator::Target target;
    target.language = generator::Language::opencl;
    target.cpu = type_of(device) == GANTRY_DEVICE_CPU;
    target.units = std::max<cl_uint>(number<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS), 1);
    target.max_threads = number<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    target.shared_bytes = number<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
    target.cache_bytes = number<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    target.float64 = has_float64(device);
    target.atomics64 = has_extension(device, "cl_khr_int64_base_atomics");
    if (has_extension(device, "cl_nv_device_attribute_query")) {
        target.compute_capability = (10 * number<cl_uint>(device, nvidia_capability_major)) +
                                    number<cl_uint>(device, nvidia_capability_minor);
    }
    return target;
}

bool rounds_exactly(cl_device_id device) {
    constexpr cl_device_fp_config needed =
        CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    return (number<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) & needed) == needed;
}

std::string compiler_identity(cl_device_id device) {
    auto* platform = static_cast<cl_platform_id>(number<void*>(device, CL_DEVICE_PLATFORM));
    return text_info(clGetPlatformInfo, platform, CL_PLATFORM_VERSION) + '\n' +
           text(device, CL_DEVICE_NAME) + '\n' + text(device, CL_DEVICE_VERSION) + '\n' +
           text(device, CL_DRIVER_VERSION) + '\n';
}

}  // namespace gantry::opencl
