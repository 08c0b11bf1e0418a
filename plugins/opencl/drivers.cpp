#include "drivers.hpp"

#include <algorithm>

namespace gantry::opencl {
namespace {

constexpr std::pair<const char*, cl_platform_info> platform_facts[] = {
    {"vendor", CL_PLATFORM_VENDOR},
    {"version", CL_PLATFORM_VERSION},
    {"profile", CL_PLATFORM_PROFILE},
    {"extensions", CL_PLATFORM_EXTENSIONS},
};

std::vector<cl_platform_id> platforms() {
    cl_uint count = 0;
    if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) {
        throw Failure(GANTRY_UNAVAILABLE,
                      "no OpenCL driver is installed; install your GPU's, or PoCL for the CPU");
    }
    std::vector<cl_platform_id> found(count);
    check(clGetPlatformIDs(count, found.data(), nullptr), "list platforms", GANTRY_UNAVAILABLE);
    return found;
}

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

}  // namespace

std::vector<cl_device_id> find_devices(const gantry_host& host,
                                       const gantry_device_visitor& visitor) {
    if (host.starting_driver(host.context, "the OpenCL drivers") == 0) {
        throw Failure(GANTRY_UNAVAILABLE, "an OpenCL driver crashed or hung while starting");
    }
    std::vector<cl_device_id> found;
    for (cl_platform_id platform : platforms()) {
        const std::string subject =
            "platform " + text_info(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
        for (const auto& [name, question] : platform_facts) {
            visitor.fact(visitor.context, subject.c_str(), name,
                         text_info(clGetPlatformInfo, platform, question).c_str());
        }
        for (cl_device_id device : devices_of(platform)) {
            if (std::ranges::find(found, device) == found.end()) {
                found.push_back(device);
            }
        }
    }
    if (found.empty()) {
        throw Failure(GANTRY_UNAVAILABLE, "the installed OpenCL drivers have no device");
    }
    return found;
}

}  // namespace gantry::opencl
