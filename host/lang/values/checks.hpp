// The failures that a program's kernels look for, such as a bad index. A kernel reports one by
// raising an int32 on the device to its mark, so earlier checks have greater marks.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "lang/syntax/source.hpp"
#include "runtime/device.hpp"

namespace gantry::lang {

class Checks {
public:
    explicit Checks(const Source& source) : source_(&source) {}

    std::int32_t mark_for(Place place, const std::string& problem) {
        const auto is_same = [&](const Check& check) {
            return check.place.line == place.line && check.place.column == place.column &&
                   check.problem == problem;
        };
        const auto number = std::ranges::find_if(checks_, is_same) - checks_.begin();
        if (number == std::ssize(checks_)) {
            checks_.push_back({place, problem});
        }
        return static_cast<std::int32_t>(INT32_MAX - number);
    }

    // Waits for the device, and throws if a check has left its mark in that buffer.
    void require_passed(Device& device, const Buffer& buffer) const {
        std::int32_t mark = 0;
        device.read(buffer, 0, std::as_writable_bytes(std::span(&mark, 1)));
        if (mark != 0) {
            const Check& check = checks_[INT32_MAX - mark];
            throw PlacedError(Fault::bad_input, *source_, check.place, check.problem);
        }
    }

private:
    struct Check {
        Place place;
        std::string problem;
    };

    const Source* source_;
    std::vector<Check> checks_;
};

}  // namespace gantry::lang
