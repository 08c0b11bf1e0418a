// Runs a command's device work in another process, and starts it again if a driver takes it down.
//
// Each message is a line of JSON. The supervisor sends one, the history that earlier workers left:
//   {"excluded": {suspect: offence}, "crashes": [[item, device, offence]], "ended": [item],
//    "skipped": [[selector, reason]]}
// The worker sends any number, each an array that starts with its kind:
//   ["starting", suspect]  ["working", item, device, bool]  ["skipped", selector, reason]
//   ["item", record]  ["done", code, message, result]
#pragma once

#include "cli/process.hpp"
#include "devices/registry.hpp"

namespace gantry::cli {

struct Limits {
    std::chrono::duration<double> probe_timeout;
    std::optional<double> timeout;
};

struct Outcome {
    int code = 0;
    std::string message;  // Why it failed.
    std::string result;   // What the command's worker returned, which it may do on failure too.
    // From all the workers.
    std::vector<Skip> skipped;
    std::map<std::int64_t, std::string> items;
    std::string device;  // The last that was given work.
};

Outcome supervise(const Limits& limits);

}  // namespace gantry::cli
