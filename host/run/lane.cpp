#include "run/lane.hpp"

#include <algorithm>

namespace gantry {
namespace {

bool is_devices_fault(const Error& error) {
    return error.fault() == Fault::device_unfit || error.fault() == Fault::device_crashed;
}

// Tells a supervisor which device to blame for a crash.
class Occupation {
public:
    Occupation(const Setup& setup, Monitor& monitor, std::int64_t item, const std::string& device)
        : setup_(setup), monitor_(monitor), item_(item), device_(device) {
        monitor_.call(setup_.callbacks.working, item_, device_, true);
    }
    Occupation(const Occupation&) = delete;
    Occupation& operator=(const Occupation&) = delete;
    ~Occupation() { monitor_.call(setup_.callbacks.working, item_, device_, false); }

private:
    const Setup& setup_;
    Monitor& monitor_;
    std::int64_t item_;
    const std::string& device_;
};

}  // namespace

Lane::Lane(const Setup& setup, Monitor& monitor)
    : setup_(setup),
      monitor_(monitor),
      matches_(*setup.registry, setup.selectors(),
               [this](const Skip& skip) { passing_.push_back(skip); }) {}

Lane::Stop& Lane::stop(std::size_t position) {
    if (position == stops_.size()) {
        const Monitor::Timer timer(monitor_, Phase::start);
        std::optional<Match> match = matches_.next();
        stops_.push_back({std::exchange(passing_, {}), std::move(match)});
    }
    return stops_[position];
}

void Lane::require_a_device() {
    if (!stop(0).match) {
        give_up(Fault::device_unfit, stop(0).passed);
    }
}

std::vector<DeviceDescription> Lane::list_devices() {
    require_a_device();
    std::vector<DeviceDescription> devices;
    while (const std::optional<Match>& match = stop(devices.size()).match) {
        devices.push_back(match->device);
    }
    return devices;
}

void Lane::prefer(const std::string& id) {
    for (std::size_t position = 0; stop(position).match; ++position) {
        if (stop(position).match->device.traits.id == id) {
            std::rotate(stops_.begin(), stops_.begin() + position, stops_.begin() + position + 1);
            return;
        }
    }
}

Results Lane::run(Task& task) {
    std::vector<Skip> passed;
    Fault last_fault = Fault::device_unfit;
    for (std::size_t position = std::exchange(first_, 0);; ++position) {
        monitor_.check();
        latest_ = nullptr;
        Stop& here = stop(position);
        passed.insert(passed.end(), here.passed.begin(), here.passed.end());
        if (!here.match) {
            task.check_inputs();
            give_up(last_fault, passed);
        }
        for (const Skip& skip : passed) {
            monitor_.note_skip(skip);
        }
        try {
            Results results = attempt(here, task);
            first_ = setup_.runs_sweep() ? 0 : position;
            return results;
        } catch (const Error& error) {
            if (!is_devices_fault(error)) {
                first_ = setup_.runs_sweep() ? 0 : position;
                throw;
            }
            last_fault = error.fault();
            const std::string cause = text(here.match->device.traits.id, ": ", error.what());
            // What did not fit one item of a sweep may well fit the next.
            if (last_fault == Fault::device_crashed || !setup_.runs_sweep()) {
                here.seat = nullptr;
            }
            if (!task.may_start_again()) {
                fail(Fault::run_failed, cause, "\nAn inout array has been written, so the job ",
                     "cannot start again on another device.");
            }
            passed.push_back({here.match->selector.label, cause});
        }
    }
}

Results Lane::attempt(Stop& stop, Task& task) {
    const std::string& id = stop.match->device.traits.id;
    const auto& crashes = setup_.settings.crashes;
    if (const auto crash = crashes.find({task.item().index, id}); crash != crashes.end()) {
        fail(Fault::device_crashed, crash->second);
    }
    const Occupation occupation(setup_, monitor_, task.item().index, id);
    if (!stop.seat && !stop.failure_to_open) {
        const Monitor::Timer timer(monitor_, Phase::start);
        try {
            stop.seat = std::make_shared<Seat>(setup_, *stop.match);
        } catch (const Error& error) {
            stop.failure_to_open = error;
        }
    }
    if (stop.failure_to_open) {
        throw Error(*stop.failure_to_open);
    }
    latest_ = stop.seat;
    return task.compute(stop.seat);
}

void Lane::give_up(Fault fault, const std::vector<Skip>& passed) {
    std::string message = "no listed device can run this job";
    for (const Skip& skip : passed) {
        monitor_.note_skip(skip, /*announce=*/false);
        message += text("\n  ", skip.selector, ": ", skip.reason);
    }
    fail(fault, message);
}

void Lane::forget_programs() {
    for (const Stop& here : stops_) {
        if (here.seat) {
            here.seat->forget_program();
        }
    }
}

}  // namespace gantry
