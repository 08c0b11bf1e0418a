// What a run did, as JSON.
#pragma once

#include "run/seat.hpp"

namespace gantry {

// `seat` is null if no device took the job.
std::string report_json(const Setup& setup, const Monitor& monitor, const Seat* seat);

struct ItemOutcome {
    std::string device;
    double ms = 0;
    std::string printed;
    std::optional<Error> error;
};

// Each is one line.
std::string item_json(const Job& job, const Item& item, const ItemOutcome& outcome);
std::string resumed_item_json(const std::string& earlier, std::int64_t index);

constexpr std::string_view resume_hint = "--resume runs only those again";
std::string failed_items_message(std::int64_t failed, std::int64_t total);

}  // namespace gantry
