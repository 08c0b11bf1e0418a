// What `gantry run` leaves behind besides the job's own outputs.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/supervisor.hpp"
#include "cli/terminal.hpp"
#include "job/job.hpp"

namespace gantry::cli {

// The last worker's report, completed with what only the supervisor knows. `job` may be null.
nlohmann::ordered_json full_report(const Outcome& outcome, const Job* job);

// In the Trace Event format, which Perfetto opens.
std::string trace_of(const nlohmann::ordered_json& report, const lang::Source& program);

// The header, and a row for each item of a sweep.
Rows item_rows(const nlohmann::ordered_json& items);
std::string csv_of(const Rows& rows);

}  // namespace gantry::cli
