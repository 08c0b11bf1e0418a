// How a supervisor learns whom to blame for a crash or a hang.
#pragma once

#include <functional>
#include <map>
#include <string>

namespace gantry {

// A suspect is a plugin's path, a driver's name or a device's id. When a worker dies or hangs,
// its supervisor starts another with the suspect in `excluded`.
struct Watch {
    // Foreign code is about to start. Replaces the previous suspect; an empty one says that the
    // start is over. May be empty itself.
    std::function<void(const std::string& suspect)> starting;
    // What each suspect did, such as "crashed with SIGSEGV" or "did not start within 30 s".
    std::map<std::string, std::string> excluded;
};

}  // namespace gantry
