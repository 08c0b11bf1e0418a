#include "cli/commands.hpp"
#include "run/failure.hpp"

namespace gantry::cli {
namespace {

struct Halves {
    int (*command)(const CommandLine& line);
    Worker::Work work = nullptr;
};

int schema_command(const CommandLine& /*line*/) {
    print_result(job_schema());
    return GANTRY_DONE;
}

Halves halves_of(Command command) {
    switch (command) {
        case Command::run: return {run_command, run_in_worker};
        case Command::check: return {check_command, emit_in_worker};
        case Command::verify: return {verify_command, verify_in_worker};
        case Command::bench: return {bench_command, bench_in_worker};
        case Command::devices:
        case Command::doctor: return {machine_command, machine_in_worker};
        case Command::init: return {init_command};
        case Command::schema: return {schema_command};
        case Command::new_plugin: return {new_plugin_command};
        case Command::check_plugin: return {check_plugin_command, check_plugin_in_worker};
        default: return {cache_command};
    }
}

int execute(int count, char** arguments) try {
    const std::optional<CommandLine> line = parse_command_line(start_process(count, arguments));
    if (!line) {
        return GANTRY_DONE;
    }
    const auto [command, work] = halves_of(line->command);
    if (const auto channel = SupervisorChannel::find(); channel && work != nullptr) {
        Worker::serve(*line, *channel, work);
    }
    return command(*line);
} catch (...) {
    const Error error = current_error();
    print_error(error.what());
    return exit_code(error.fault());
}

}  // namespace
}  // namespace gantry::cli

int main(int count, char** arguments) {
    const int code = gantry::cli::execute(count, arguments);
    if (gantry::cli::interrupted()) {
        gantry::cli::end_as_interrupted();
    }
    return code;
}
