// How a supervisor learns whom to blame for a crash or a hang.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace gantry {

// A suspect is a plugin's path, a driver's name or a device's id. When a worker dies or hangs,
// its supervisor starts another with the suspect in `excluded`.
struct Watch {
    // Starts a suspect that the job brought with it. It may take any time, and is not excluded.
    static constexpr std::string_view own_code = "the job's ";

    // Foreign code is about to start. Replaces the previous suspect; an empty one says that the
    // start is over. May be empty itself, and must not throw.
    std::function<void(const std::string& suspect)> starting;
    // What each suspect did, such as "crashed with SIGSEGV" or "did not start within 30 s".
    std::map<std::string, std::string> excluded;

    void announce(const std::string& suspect) const {
        if (starting) {
            starting(suspect);
        }
    }

    // Null if it is not excluded.
    [[nodiscard]] const std::string* offence_of(const std::string& suspect) const {
        const auto found = excluded.find(suspect);
        return found == excluded.end() ? nullptr : &found->second;
    }
};

// Lays whatever happens during its life at the door of one suspect.
class Suspicion {
public:
    Suspicion(const Watch& watch, const std::string& suspect) : watch_(watch) {
        watch.announce(suspect);
    }
    Suspicion(const Suspicion&) = delete;
    Suspicion& operator=(const Suspicion&) = delete;
    ~Suspicion() { watch_.announce({}); }

private:
    const Watch& watch_;
};

}  // namespace gantry
