#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gantry::cli {

enum class Command {
    run,
    check,
    verify,
    bench,
    devices,
    doctor,
    init,
    schema,
    cache,
    new_plugin,
    check_plugin
};

struct Assignment {
    std::string name;
    std::string value;
};

// An empty string stands for a flag that was not given.
struct CommandLine {
    Command command = Command::run;
    std::string path;  // The command's own argument: a job, a folder or a plugin.

    std::string config;
    std::vector<std::string> plugin_dirs;

    std::string device;
    std::vector<Assignment> params;
    std::vector<Assignment> inputs;
    std::string out;
    std::optional<double> timeout;
    std::optional<std::int64_t> item;
    bool no_fusion = false;
    bool quiet = false;
    bool json = false;

    std::string report;
    std::string trace;
    std::string table;
    bool resume = false;
    bool all_devices = false;

    bool emit = false;
    std::optional<double> tolerance;
    std::optional<std::int64_t> runs;
    bool clear = false;

    bool functions = false;
    bool verbose = false;
    std::string only;
    std::optional<std::int64_t> ulps;
};

// None if all that was asked for was help or the version, which it has then printed.
std::optional<CommandLine> parse_command_line(std::vector<std::string> arguments);

}  // namespace gantry::cli
