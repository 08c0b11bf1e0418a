#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/nearest.hpp"
#include "gantry/gantry.h"

namespace gantry::cli {
namespace {

constexpr const char* overview = R"(Examples:
  gantry init heat && gantry run heat/job.json
  gantry run job.json --device cuda,cpu --set steps=100 --out results
  gantry doctor

Exit codes: 0 done; 1 a comparison or an assert failed; 2 bad usage, job, program or input;
3 no listed device can run it; 4 the run failed.)";

class Parser {
public:
    Parser() {
        app_.footer(overview);
        app_.set_version_flag("--version", text("gantry ", gantry_version()));
        app_.require_subcommand(0, 1);
        add_machine_flags(app_);
        add_run();
        add_job_tools();
        add_machine_tools();
        add_plugin_tools();
    }

    std::optional<CommandLine> parse(std::vector<std::string> arguments) {
        if (arguments.empty()) {
            refuse("name a command\n", app_.help());
        }
        if (arguments.front() == "help" || arguments.front() == "version") {
            arguments.push_back("--" + arguments.front());
            arguments.erase(arguments.begin());
        }
        const std::string first = arguments.front();
        std::ranges::reverse(arguments);
        try {
            app_.parse(arguments);
        } catch (const CLI::Success& request) {
            app_.exit(request);
            return std::nullopt;
        } catch (const CLI::ParseError& error) {
            explain(error, first);
        }
        if (app_.get_subcommands().empty()) {
            refuse("name a command; see `gantry --help`");
        }
        return line_;
    }

private:
    [[noreturn]] void explain(const CLI::ParseError& error, const std::string& first) const {
        const CLI::App* chosen = &app_;
        std::string command = "gantry";
        while (!chosen->get_subcommands().empty()) {
            chosen = chosen->get_subcommands().front();
            command += ' ' + chosen->get_name();
        }
        if (!first.starts_with('-') && std::ranges::count(names_, first) == 0) {
            refuse("unknown command \"", first, "\"; ",
                   first.ends_with(".json") ? "try `gantry run " + first + '`'
                                            : suggestion(first, names_));
        }
        for (const std::string& extra : chosen->remaining()) {
            if (extra.starts_with('-') && extra != "--") {
                refuse('`', command, "` has no flag ", extra, "; ", nearest_flag(*chosen, extra));
            }
        }
        refuse(error.what(), "; see `", command, " --help`");
    }

    static std::string nearest_flag(const CLI::App& command, const std::string& given) {
        std::vector<std::string> flags;
        for (const CLI::Option* option : command.get_options()) {
            if (option->nonpositional()) {
                flags.push_back(option->get_name());
            }
        }
        return suggestion(given.substr(0, given.find('=')), {flags.begin(), flags.end()});
    }

    CLI::App& add(Command command, const char* name, const char* summary, const char* examples) {
        names_.emplace_back(name);
        return add_to(app_, command, name, summary, examples);
    }

    CLI::App& add_to(CLI::App& parent, Command command, const char* name, const char* summary,
                     const char* examples) {
        CLI::App& sub = *parent.add_subcommand(name, summary);
        sub.footer(std::string("Examples:\n") + examples);
        sub.callback([this, command] { line_.command = command; });
        return sub;
    }

    // A flag that may be repeated, with one value each time.
    static void add_list(CLI::App& sub, const char* flag, const char* form, const char* help,
                         const std::function<void(const std::string&)>& take) {
        sub.add_option(flag)
            ->description(help)
            ->type_name(form)
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
            ->each(take);
    }

    static void add_assignments(CLI::App& sub, const char* flag, const char* form, const char* help,
                                std::vector<Assignment>& list) {
        add_list(sub, flag, form, help, [&list, form](const std::string& given) {
            const std::size_t equals = given.find('=');
            if (equals == 0 || equals == std::string::npos) {
                throw CLI::ValidationError(text("expected ", form, ", but found ", given));
            }
            list.push_back({given.substr(0, equals), given.substr(equals + 1)});
        });
    }

    template <typename Number>
    static void add_number(CLI::App& sub, const char* flag, const char* form, const char* help,
                           std::optional<Number>& number, Number least) {
        const auto take = [&number, flag, least](const Number& given) {
            constexpr Number most = 1'000'000'000;
            if (!(given >= least && given <= most)) {
                throw CLI::ValidationError(flag, text("expected ", least, " to ", most));
            }
            number = given;
        };
        sub.add_option_function<Number>(flag, take, help)->type_name(form);
    }

    static void add_text(CLI::App& sub, const char* flag, const char* form, const char* help,
                         std::string& value) {
        sub.add_option(flag, value, help)->type_name(form)->check([](const std::string& given) {
            return given.empty() ? "its value is empty" : "";
        });
    }

    void add_machine_flags(CLI::App& sub) {
        add_text(sub, "--config", "FILE", "The machine's configuration", line_.config);
        add_list(sub, "--plugin-dir", "DIR", "Look here first for plugins; may be repeated",
                 [this](const std::string& folder) { line_.plugin_dirs.push_back(folder); });
    }

    CLI::App& add_job_command(Command command, const char* name, const char* summary,
                              const char* examples) {
        CLI::App& sub = add(command, name, summary, examples);
        sub.add_option("job", line_.path, "The job's JSON file")->required()->type_name("FILE");
        add_text(sub, "--device", "A,B", "Devices to try in order, such as cuda,opencl:gpu,cpu",
                 line_.device);
        add_assignments(sub, "--set", "NAME=VALUE", "Set a param; may be repeated", line_.params);
        add_assignments(sub, "--input", "NAME=PATH", "Read an input from this file", line_.inputs);
        add_text(sub, "--out", "DIR", "The folder for outputs (default: the job's)", line_.out);
        add_number(sub, "--timeout", "SECONDS", "Give up after this long", line_.timeout, 1e-3);
        add_number<std::int64_t>(sub, "--item", "N", "Take only this item of a sweep", line_.item,
                                 0);
        sub.add_flag("--no-fusion", line_.no_fusion, "Make a kernel of each operation");
        sub.add_flag("-q,--quiet", line_.quiet, "Print only results and errors");
        add_machine_flags(sub);
        return sub;
    }

    void add_run() {
        CLI::App& run =
            add_job_command(Command::run, "run", "Run a job",
                            "  gantry run job.json --set steps=100 --input u=plate.png\n"
                            "  gantry run sweep.json --all-devices --resume\n"
                            "  mpirun -n 4 gantry run sweep.json");
        add_text(run, "--report", "FILE", "Write what happened as JSON, on failure too",
                 line_.report);
        add_text(run, "--trace", "FILE", "Time each launch, and write a trace for Perfetto",
                 line_.trace);
        add_text(run, "--table", "FILE", "Write a sweep's table of items as CSV", line_.table);
        run.add_flag("--resume", line_.resume, "Skip the items of a sweep that are done");
        run.add_flag("--all-devices", line_.all_devices, "Share a sweep among all listed devices");
    }

    void add_job_tools() {
        add_job_command(Command::check, "check", "Validate a job and show its plan, with no device",
                        "  gantry check job.json\n  gantry check job.json --emit --device cuda")
            .add_flag("--emit", line_.emit,
                      "Run it once, writing no files, and show the generated code");

        CLI::App& verify = add_job_command(
            Command::verify, "verify", "Compare each device's outputs with the CPU's",
            "  gantry verify job.json\n"
            "  gantry verify job.json --device cuda --tolerance 1e-4");
        add_number(verify, "--tolerance", "X",
                   "The difference allowed, as a share of an output's largest magnitude "
                   "(default: 1e-5 for float32, 1e-12 for float64, 0 for integers)",
                   line_.tolerance, 0.0);

        CLI::App& bench = add_job_command(Command::bench, "bench", "Time a job and its kernels",
                                          "  gantry bench job.json --device cuda --json");
        bench.add_flag("--json", line_.json, "Print JSON");
        add_number<std::int64_t>(bench, "--runs", "N", "Runs to time (default: a second's worth)",
                                 line_.runs, 1);

        add(Command::init, "init", "Write a job to start from", "  gantry init heat")
            .add_option("folder", line_.path, "Where to put it (default: here)")
            ->type_name("DIR");
        add(Command::schema, "schema", "Print the JSON Schema of a job, for editors",
            "  gantry schema > job.schema.json");
    }

    void add_machine_tools() {
        for (CLI::App* sub :
             {&add(Command::devices, "devices", "List the devices", "  gantry devices --json"),
              &add(Command::doctor, "doctor",
                   "Say what was found, chosen and refused, and how to fix it",
                   "  gantry doctor")}) {
            sub->add_flag("--json", line_.json, "Print JSON");
            add_machine_flags(*sub);
        }
        CLI::App& cache =
            add(Command::cache, "cache", "Show or clear the cache of compiled kernels",
                "  gantry cache\n  gantry cache clear");
        cache.add_option("action")
            ->description("Remove every entry")
            ->type_name("")
            ->check(CLI::IsMember({"clear"}))
            ->each([this](const std::string& /*action*/) { line_.clear = true; });
    }

    void add_plugin_tools() {
        CLI::App& plugin = *app_.add_subcommand(std::string(names_.emplace_back("plugin")),
                                                "Start or check a plugin");
        plugin.require_subcommand(1);

        CLI::App& start = add_to(plugin, Command::new_plugin, "new", "Start a plugin's project",
                                 "  gantry plugin new mine\n  gantry plugin new mine --functions");
        start.add_option("folder", line_.path, "Where to put it; the plugin is named after it")
            ->required()
            ->type_name("DIR");
        start.add_flag("--functions", line_.functions, "Offer functions instead of a device");

        CLI::App& check =
            add_to(plugin, Command::check_plugin, "check", "Run the conformance suite on a plugin",
                   "  gantry plugin check mine/build/gantry_mine.so --only reductions/");
        check.add_option("file", line_.path, "The plugin")->required()->type_name("FILE");
        add_text(check, "--device", "SELECTOR", "Check only this device (default: all)",
                 line_.device);
        add_text(check, "--only", "TEXT", "Run the checks whose names hold this", line_.only);
        add_number<std::int64_t>(
            check, "--ulps", "N",
            "The error allowed in exp, sin and the like (default: 4; OpenCL: 16)", line_.ulps, 0);
        check.add_flag("-v,--verbose", line_.verbose, "List every check, not only failures");
        add_machine_flags(check);
    }

    CLI::App app_{"Runs NumPy programs on CUDA, OpenCL or the CPU.", "gantry"};
    std::vector<std::string_view> names_;
    CommandLine line_;
};

}  // namespace

std::optional<CommandLine> parse_command_line(std::vector<std::string> arguments) {
    return Parser().parse(std::move(arguments));
}

}  // namespace gantry::cli
