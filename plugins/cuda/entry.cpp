// The CUDA plugin's one export.
#include "backend/bound.hpp"
#include "backend/table.hpp"
#include "device.hpp"
#include "manifest.hpp"

#if GANTRY_CUDA_STATIC_RUNTIME
#define RUNTIME_VERSION_ADDRESS reinterpret_cast<const void*>(&cudaRuntimeGetVersion)
#else
GANTRY_DECLARE_BOUND(cudaRuntimeGetVersion);
#define RUNTIME_VERSION_ADDRESS GANTRY_BOUND(cudaRuntimeGetVersion)
#endif

namespace gantry::cuda {
namespace {

const void* GANTRY_CALL bound_address(const char* /*library*/, const char* symbol) {
    return std::string_view(symbol) == "cudaRuntimeGetVersion" ? RUNTIME_VERSION_ADDRESS : nullptr;
}

gantry_status GANTRY_CALL enumerate(const gantry_host* host, const gantry_device_visitor* visitor,
                                    gantry_error* error) {
    return plugin::guarded(error, [&] { list_gpus(*host, *visitor); });
}

gantry_status GANTRY_CALL open(const gantry_host* host, uint32_t index,
                               const gantry_option* options, uint32_t option_count,
                               gantry_device** device, gantry_error* error) {
    return plugin::guarded(error, [&] {
        if (option_count > 0) {
            throw Failure(GANTRY_INVALID,
                          std::string("cuda has no option \"") + options->name + "\"; it has none");
        }
        *device = new Device(*host, usable_gpu(*host, index));
    });
}

}  // namespace
}  // namespace gantry::cuda

const gantry_plugin* GANTRY_CALL gantry_plugin_entry(uint32_t host_abi_version) {
    GANTRY_KEEP_MANIFEST();
    namespace cuda = gantry::cuda;
    static const gantry_plugin table =
        gantry::backend::plugin_table(cuda::bound_address, cuda::enumerate, cuda::open);
    return host_abi_version >> 16 == GANTRY_ABI_MAJOR ? &table : nullptr;
}
