// The OpenCL plugin's manifest and its one export.
#include <mutex>

#include "backend/bound.hpp"
#include "backend/table.hpp"
#include "device.hpp"
#include "drivers.hpp"

#ifdef _WIN32
#define LOADER_FILE "OpenCL.dll"
#else
#define LOADER_FILE "libOpenCL.so.1"
#endif

GANTRY_MANIFEST(R"json("name": "opencl", "priority": 50,
    "device_types": ["gpu", "accelerator", "cpu"],
    "libraries": [{"name": "opencl", "exports": ["clGetPlatformIDs"],
        "cure": "install an OpenCL driver, which brings the OpenCL loader with it",
        "file": ")json" LOADER_FILE "\"}]");

GANTRY_DECLARE_BOUND(clGetPlatformIDs);

namespace gantry::opencl {
namespace {

std::mutex listed_mutex;
std::vector<cl_device_id> listed;  // By the latest `enumerate`.

const void* GANTRY_CALL bound_address(const char* /*library*/, const char* symbol) {
    return std::string_view(symbol) == "clGetPlatformIDs" ? GANTRY_BOUND(clGetPlatformIDs)
                                                          : nullptr;
}

gantry_status GANTRY_CALL enumerate(const gantry_host* host, const gantry_device_visitor* visitor,
                                    gantry_error* error) {
    return plugin::guarded(error, [&] {
        const std::scoped_lock lock(listed_mutex);
        listed = find_devices(*host, *visitor);
    });
}

gantry_status GANTRY_CALL open(const gantry_host* host, uint32_t index,
                               const gantry_option* options, uint32_t option_count,
                               gantry_device** device, gantry_error* error) {
    return plugin::guarded(error, [&] {
        const std::scoped_lock lock(listed_mutex);
        if (index >= listed.size()) {
            throw Failure(GANTRY_INVALID, "there is no OpenCL device " + std::to_string(index));
        }
        *device = open_device(*host, listed[index], {options, option_count}).release();
    });
}

}  // namespace
}  // namespace gantry::opencl

const gantry_plugin* GANTRY_CALL gantry_plugin_entry(uint32_t host_abi_version) {
    GANTRY_KEEP_MANIFEST();
    using namespace gantry::opencl;
    static const gantry_plugin table =
        gantry::backend::plugin_table(bound_address, enumerate, gantry::opencl::open);
    return host_abi_version >> 16 == GANTRY_ABI_MAJOR ? &table : nullptr;
}
