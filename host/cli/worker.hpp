// The process that does a command's device work, through libgantry's C API. See supervisor.hpp.
#pragma once

#include <mutex>
#include <set>

#include "base/json.hpp"
#include "cli/command_line.hpp"
#include "cli/terminal.hpp"
#include "devices/watch.hpp"
#include "gantry/gantry.hpp"

namespace gantry::cli {

class Worker {
public:
    using Work = void (*)(Worker& worker);

    // Does the work, tells the supervisor how it went, and ends the process.
    [[noreturn]] static void serve(const CommandLine& line, SupervisorChannel channel, Work work);

    const CommandLine& line;
    std::string result;  // For the supervisor, even if the work throws.

    // Leaves out whatever took an earlier worker down.
    api::Host& host();
    // The same, for work that does not go through the C API.
    Watch watch();
    // With the flags applied. It is never released, since ending the process is quicker.
    api::Job& prepare_job(bool prints);
    // Puts the report in `result`.
    void run(api::Job& job);

private:
    Worker(const CommandLine& line, SupervisorChannel channel);

    api::Callbacks callbacks(bool prints);
    void send(const std::string& message);

    SupervisorChannel channel_;
    std::mutex mutex_;
    JsonNode history_;
    std::set<std::pair<std::string, std::string>> skips_shown_;
    ProgressBar progress_;
    std::optional<api::Host> host_;
    std::vector<std::unique_ptr<api::Job>> jobs_;
};

}  // namespace gantry::cli
