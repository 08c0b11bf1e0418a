// Holds a plugin against the reference interpreter. These variables point it elsewhere:
//   GANTRY_TEST_PLUGIN  a plugin file, in place of the CPU plugin
//   GANTRY_TEST_DEVICE  the index of its device
//   GANTRY_TEST_ULPS    the error allowed in exp, sin and the like
//   GANTRY_TEST_CASES   text that a case's name must hold
#include <doctest/doctest.h>

#include <cstdlib>

#include "conformance/open_plugin.hpp"
#include "devices/plugin.hpp"

namespace gantry::testing {
namespace {

int number_from(const char* variable, int fallback) {
    const char* const value = std::getenv(variable);
    return value == nullptr ? fallback : std::stoi(value);
}

}  // namespace

TEST_CASE("a plugin's kernels agree with the reference") {
    const char* const file = std::getenv("GANTRY_TEST_PLUGIN");
    if (file == nullptr) {
        CHECK(check_cases(*open_cpu(), conformance::kernel_cases()).empty());
        return;
    }
    const auto plugin = std::make_shared<Plugin>(std::filesystem::absolute(file), Config{});
    check_cases(*plugin->open(number_from("GANTRY_TEST_DEVICE", 0)), conformance::kernel_cases(),
                {number_from("GANTRY_TEST_ULPS", 4)});
}

}  // namespace gantry::testing
