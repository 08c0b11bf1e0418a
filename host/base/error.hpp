#pragma once

#include <stdexcept>
#include <string>

#include "base/text.hpp"

namespace gantry {

// Whose fault it is, which decides the exit code and whether another device is tried.
enum class Fault {
    check_failed,    // An assert or a comparison: exit 1.
    bad_input,       // Usage, job, program or file: exit 2.
    device_unfit,    // The job moves to the next device; exit 3 if there is none.
    device_crashed,  // The job moves to the next device; exit 4 if there is none.
    run_failed,      // Timeout, disk, cancellation or the job's own kernel: exit 4.
};

class Error : public std::runtime_error {
public:
    Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}

    [[nodiscard]] Fault fault() const { return fault_; }

private:
    Fault fault_;
};

template <typename... Pieces>
[[noreturn]] void fail(Fault fault, const Pieces&... pieces) {
    throw Error(fault, text(pieces...));
}

// Rejects what the user gave. Say what is wrong and what to do instead.
template <typename... Pieces>
[[noreturn]] void refuse(const Pieces&... pieces) {
    fail(Fault::bad_input, pieces...);
}

}  // namespace gantry
