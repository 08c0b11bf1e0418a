#include "conformance/open_plugin.hpp"

#include <doctest/doctest.h>

#include <cstdlib>

#include "devices/plugin.hpp"

namespace gantry::testing {

std::unique_ptr<Device> open_cpu(const std::map<std::string, std::string>& options) {
#ifdef _WIN32
    constexpr const char* file = GANTRY_PLUGIN_DIR "/gantry_cpu.dll";
#else
    constexpr const char* file = GANTRY_PLUGIN_DIR "/gantry_cpu.so";
#endif
    return std::make_shared<Plugin>(file, Config{})->open(0, options);
}

std::unique_ptr<Device> open_reference() { return open_cpu({{"engine", "interpreter"}}); }

std::vector<std::string> check_cases(Device& subject,
                                     const std::vector<conformance::NamedCase>& cases,
                                     const conformance::Tolerance& tolerance) {
    const std::unique_ptr<Device> reference = open_reference();
    const char* const filter = std::getenv("GANTRY_TEST_CASES");
    std::vector<std::string> unsupported;
    for (const conformance::NamedCase& named : cases) {
        if (filter != nullptr && named.name.find(filter) == std::string::npos) {
            continue;
        }
        INFO(named.name);
        const conformance::Outcome outcome = compare(subject, *reference, named, tolerance);
        if (outcome.verdict == conformance::Verdict::unsupported) {
            MESSAGE("unsupported: ", outcome.reason);
            unsupported.push_back(named.name);
        } else {
            CHECK_MESSAGE(outcome.verdict == conformance::Verdict::passed, outcome.reason);
        }
    }
    return unsupported;
}

}  // namespace gantry::testing
