// For suites that test a plugin below the host's planner.
#pragma once

#include <map>

#include "conformance/compare.hpp"

namespace gantry::testing {

std::unique_ptr<Device> open_cpu(const std::map<std::string, std::string>& options = {});
std::unique_ptr<Device> open_reference();

// Checks each case whose name holds GANTRY_TEST_CASES, if that is set, against the reference.
// Returns the names of those that are unsupported.
std::vector<std::string> check_cases(Device& subject,
                                     const std::vector<conformance::NamedCase>& cases,
                                     const conformance::Tolerance& tolerance = {});

}  // namespace gantry::testing
