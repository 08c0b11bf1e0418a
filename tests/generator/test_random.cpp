// Runs the schedules for GPUs on each GPU plugin's first device, against the reference interpreter.
// GANTRY_TEST_SEEDS sets how many kernels of each kind.
#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>

#include "conformance/open_plugin.hpp"
#include "devices/plugin.hpp"
#include "random_kernels.hpp"

namespace gantry::testing {
namespace {

std::unique_ptr<Device> open_first(const std::string& plugin,
                                   const std::map<std::string, std::string>& options) {
    for (const auto& file : std::filesystem::directory_iterator(GANTRY_PLUGIN_DIR)) {
        try {
            if (file.path().filename().string().starts_with("gantry_" + plugin)) {
                return std::make_shared<Plugin>(file.path(), Config{})->open(0, options);
            }
        } catch (const Error&) {
            continue;
        }
    }
    return nullptr;
}

std::unique_ptr<Device> open_opencl() { return open_first("opencl", {{"schedules", "gpu"}}); }
std::unique_ptr<Device> open_cuda() { return open_first("cuda", {}); }

void check_random_kernels(Device& device) {
    const char* const wanted = std::getenv("GANTRY_TEST_SEEDS");
    const int seeds = wanted == nullptr ? 12 : std::stoi(wanted);
    std::vector<conformance::NamedCase> cases;
    for (int seed = 0; seed < seeds; ++seed) {
        cases.push_back(random_stencil(seed));
        cases.push_back(random_plain_kernel(seed));
    }
    const std::vector<std::string> unsupported = check_cases(device, cases);
    CHECK(std::ssize(unsupported) <= seeds / 2);
    for (const std::string& name : unsupported) {
        CHECK(name.starts_with("random stencil"));
    }
}

}  // namespace

TEST_CASE("random kernels agree with the reference on OpenCL, if it has a device" *
          doctest::skip(!open_opencl())) {
    check_random_kernels(*open_opencl());
}

TEST_CASE("random kernels agree with the reference on CUDA, if there is a GPU" *
          doctest::skip(!open_cuda())) {
    check_random_kernels(*open_cuda());
}

}  // namespace gantry::testing
