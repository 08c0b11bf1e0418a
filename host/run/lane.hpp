#pragma once

#include <deque>

#include "run/task.hpp"

namespace gantry {

// Runs tasks one at a time, each on the first of the job's devices that can do it.
class Lane {
public:
    Lane(const Setup& setup, Monitor& monitor);

    // Loads every plugin that the selectors reach. Throws if there is no device.
    std::vector<DeviceDescription> list_devices();
    // Throws if there is none.
    void require_a_device();
    // Moves one of list_devices() to the front.
    void prefer(const std::string& id);

    Results run(Task& task);

    // Where the latest task ran, or failed by a fault of its own. Null if it found no device.
    [[nodiscard]] const std::shared_ptr<Seat>& latest() const { return latest_; }
    void forget_programs();

private:
    struct Stop {
        std::vector<Skip> passed;    // On the way here.
        std::optional<Match> match;  // None at the end of the list.
        std::shared_ptr<Seat> seat;
        std::optional<Error> failure_to_open;
    };

    Stop& stop(std::size_t position);
    Results attempt(Stop& stop, Task& task);
    [[noreturn]] void give_up(Fault fault, const std::vector<Skip>& passed);

    const Setup& setup_;
    Monitor& monitor_;
    std::vector<Skip> passing_;
    Matches matches_;
    std::deque<Stop> stops_;  // As far as they have been needed.
    std::size_t first_ = 0;   // A job that is run again starts on the device that served it.
    std::shared_ptr<Seat> latest_;
};

}  // namespace gantry
