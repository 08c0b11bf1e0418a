// `gantry plugin new` and `gantry plugin check`.
#include "authoring/examination.hpp"
#include "authoring/project.hpp"
#include "base/path.hpp"
#include "cli/commands.hpp"
#include "loader/os.hpp"

namespace gantry::cli {

int new_plugin_command(const CommandLine& line) {
    const std::filesystem::path folder = to_path(line.path);
    const authoring::Project project = authoring::new_project(folder, line.functions);
    write_new_files(project.files);
    const std::string build = to_utf8(folder / "build");
    print_note(text("wrote the plugin \"", project.name, "\"; build and check it with\n",
                    "  cmake -S ", line.path, " -B ", build, "\n  cmake --build ", build,
                    "\n  gantry plugin check ",
                    to_utf8(folder / "build" / ("gantry_" + project.name)), os::library_suffix));
    return GANTRY_DONE;
}

int check_plugin_command(const CommandLine& line) {
    size_of_file(to_path(line.path));
    return conclude(supervise_command(line, nullptr));
}

void check_plugin_in_worker(Worker& worker) {
    using conformance::Verdict;
    const CommandLine& line = worker.line;
    authoring::ExaminationOptions options{.only = line.only, .ulps = line.ulps};
    if (!line.device.empty()) {
        options.device = parse_selectors(line.device, "--device").front();
    }
    std::map<Verdict, int> counts;
    const auto report = [&](const std::string& check, const conformance::Outcome& outcome) {
        ++counts[outcome.verdict];
        if (outcome.verdict == Verdict::failed) {
            print_result(text("FAILED       ", check, ": ", outcome.reason, '\n'));
        } else if (line.verbose) {
            print_result(outcome.verdict == Verdict::passed
                             ? text("passed       ", check, '\n')
                             : text("unsupported  ", check, ": ", outcome.reason, '\n'));
        }
    };
    const Watch watch = worker.watch();
    authoring::examine(to_path(line.path), Registry(config_of(line), watch), watch, options,
                       report);
    if (counts.empty()) {
        refuse("no check's name holds \"", line.only, "\"; --verbose lists them");
    }
    if (watch.excluded.empty()) {
        print_result(text(counts[Verdict::passed], " passed, ", counts[Verdict::unsupported],
                          " unsupported, ", counts[Verdict::failed], " failed\n"));
    }
    if (counts[Verdict::failed] > 0) {
        fail(Fault::check_failed, line.path, " does not conform");
    }
}

}  // namespace gantry::cli
