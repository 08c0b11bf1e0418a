#include "run/sweep.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "run/journal.hpp"
#include "run/report.hpp"

namespace gantry {
namespace {

// An item on its way through reading, computing and writing.
struct Flight {
    Flight(const Setup& setup, Item wanted, OutputPaths& paths, Monitor& monitor)
        : item(std::move(wanted)), task(setup, item, paths, monitor) {}

    [[nodiscard]] std::int64_t output_bytes() const {
        std::int64_t bytes = 0;
        if (results) {
            for (const auto& output : results->on_host) {
                bytes += output.second.bytes();
            }
        }
        return bytes;
    }

    Item item;
    Task task;
    std::string origin;  // For the journal.
    ItemOutcome outcome;
    std::optional<Results> results;
    std::future<void> landing;
};

class Sweep {
public:
    Sweep(const Setup& setup, OutputPaths& paths, Monitor& monitor)
        : setup_(setup),
          share_(setup.settings.sweep),
          paths_(paths),
          monitor_(monitor),
          total_((setup.job.item_count() - share_.rank + share_.ranks - 1) / share_.ranks) {
        if (setup.settings.write_files) {
            journal_.emplace(setup, paths);
        }
    }

    // While the device computes one item, the next is read and the one before is written.
    void feed(Lane& lane) {
        std::unique_ptr<Flight> landing;
        std::unique_ptr<Flight> next = take();
        while (std::unique_ptr<Flight> flight = std::move(next)) {
            next = take();
            compute(lane, *flight);
            if (landing) {
                landing->landing.get();
            }
            landing = std::move(flight);
            if (landing->output_bytes() < worth_a_thread) {
                land(landing.get());
                landing = nullptr;
            } else {
                landing->landing =
                    std::async(std::launch::async, &Sweep::land, this, landing.get());
            }
        }
        if (landing) {
            landing->landing.get();
        }
    }

    void finish() const {
        if (ended_ < total_) {
            monitor_.check();
        }
        if (failed_ > 0) {
            fail(Fault::run_failed, failed_items_message(failed_, total_));
        }
    }

private:
    std::unique_ptr<Flight> take() {
        for (std::int64_t turn = taken_++; turn < total_ && !monitor_.must_stop();
             turn = taken_++) {
            Item item = setup_.job.item(share_.rank + turn * share_.ranks);
            if (share_.finished.contains(item.index)) {
                ++ended_;
                continue;
            }
            std::string origin = journal_ ? journal_->origin(item) : "";
            if (const std::string* record = journal_ ? journal_->find(item, origin) : nullptr) {
                announce(resumed_item_json(*record, item.index));
                continue;
            }
            auto flight = std::make_unique<Flight>(setup_, std::move(item), paths_, monitor_);
            flight->origin = std::move(origin);
            return flight;
        }
        return nullptr;
    }

    static void compute(Lane& lane, Flight& flight) {
        const double start_ms = now_ms();
        try {
            flight.results.emplace(lane.run(flight.task));
        } catch (...) {
            flight.outcome.error = current_error();
        }
        flight.outcome.ms = now_ms() - start_ms;
        flight.outcome.device = lane.latest() ? lane.latest()->device().traits().id : "";
    }

    void land(Flight* flight) {
        ItemOutcome& outcome = flight->outcome;
        try {
            if (flight->results) {
                flight->task.deliver(*flight->results);
            }
        } catch (...) {
            outcome.error = current_error();
        }
        if (outcome.error && monitor_.must_stop()) {
            return;
        }
        outcome.printed = flight->task.printed();
        const std::string record = item_json(setup_.job, flight->item, outcome);
        if (outcome.error) {
            ++failed_;
        } else if (journal_) {
            journal_->add(flight->item, flight->origin, record);
        }
        announce(record);
    }

    void announce(const std::string& record) {
        monitor_.call(setup_.callbacks.item_ended, record);
        monitor_.note_progress(++ended_, total_);
    }

    const Setup& setup_;
    const SweepSettings& share_;
    OutputPaths& paths_;
    Monitor& monitor_;
    std::optional<Journal> journal_;
    std::int64_t total_;
    std::atomic<std::int64_t> taken_ = 0;
    std::atomic<std::int64_t> ended_ = 0;
    std::atomic<std::int64_t> failed_ = 0;
};

std::vector<DeviceDescription> distinct_hardware(const std::vector<DeviceDescription>& devices) {
    std::vector<DeviceDescription> distinct;
    for (const DeviceDescription& device : devices) {
        if (std::ranges::none_of(distinct,
                                 [&](const auto& seen) { return same_hardware(seen, device); })) {
            distinct.push_back(device);
        }
    }
    return distinct;
}

}  // namespace

void add_sweep_lanes(Lanes& lanes, const Setup& setup, Monitor& monitor) {
    const SweepSettings& settings = setup.settings.sweep;
    Lane& first = lanes.emplace_back(setup, monitor);
    if (settings.all_devices) {
        const std::vector<DeviceDescription> devices = distinct_hardware(first.list_devices());
        for (std::size_t i = 1; i < devices.size(); ++i) {
            lanes.emplace_back(setup, monitor).prefer(devices[i].traits.id);
        }
    } else if (settings.local_rank.value_or(0) > 0) {
        // The ranks on one machine share out the devices that are like the best one.
        std::vector<DeviceDescription> devices = distinct_hardware(first.list_devices());
        const std::string best_type = devices.front().type;
        std::erase_if(devices, [&](const auto& device) { return device.type != best_type; });
        first.prefer(devices[*settings.local_rank % devices.size()].traits.id);
    }
}

void run_sweep(const Setup& setup, Lanes& lanes, OutputPaths& paths, Monitor& monitor) {
    lanes.front().require_a_device();
    Sweep sweep(setup, paths, monitor);
    in_parallel(lanes.size(), lanes.size(), [&](std::size_t i) { sweep.feed(lanes[i]); });
    sweep.finish();
}

}  // namespace gantry
