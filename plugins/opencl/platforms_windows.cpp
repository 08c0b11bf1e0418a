#include "platforms.hpp"

namespace gantry::opencl {

// Windows' loader takes its drivers from the registry, and cannot be told to leave one out.
std::vector<Platform> start_drivers(const gantry_host& host,
                                    const gantry_device_visitor& /*visitor*/) {
    std::vector<Platform> platforms = loader_platforms(host);
    if (platforms.empty()) {
        throw Failure(GANTRY_UNAVAILABLE,
                      "no OpenCL driver is installed; install your GPU's driver");
    }
    return platforms;
}

}  // namespace gantry::opencl
