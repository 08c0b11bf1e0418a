#include "cli/commands.hpp"

#include "base/path.hpp"

namespace gantry::cli {

Config config_of(const CommandLine& line) {
    ConfigSources sources{.file = to_path(line.config)};
    for (const std::string& folder : line.plugin_dirs) {
        sources.plugin_dirs.push_back(to_path(folder));
    }
    return load_config(sources);
}

Outcome supervise_command(const CommandLine& line, const Job* job) {
    if (!line.device.empty()) {
        parse_selectors(line.device, "--device");
    }
    const std::optional<double> timeout =
        line.timeout || job == nullptr ? line.timeout : job->timeout;
    return supervise({config_of(line).probe_timeout, timeout});
}

int conclude(const Outcome& outcome) {
    if (outcome.code != GANTRY_DONE) {
        print_error(outcome.message);
    }
    return outcome.code;
}

void write_new_files(const std::map<std::filesystem::path, std::string>& files) {
    for (const auto& file : files) {
        if (exists(symlink_status(file.first))) {
            refuse(to_utf8(file.first), " exists already; name another folder");
        }
    }
    for (const auto& [path, contents] : files) {
        io::write_whole_file(path, contents);
    }
}

std::string lines_text(const std::vector<int>& lines) {
    const std::set<int> sorted(lines.begin(), lines.end());
    std::string ranges;
    for (const int line : sorted) {
        if (!sorted.contains(line - 1)) {
            ranges += text(ranges.empty() ? "" : ", ", line);
        } else if (!sorted.contains(line + 1)) {
            ranges += text('-', line);
        }
    }
    return ranges;
}

KernelSummary kernel_of(const JsonNode& entry) {
    KernelSummary kernel{.kind = entry.require("kind").as_string(),
                         .bytes = entry.require("bytes").as_integer(),
                         .launches = entry.require("launches").as_integer()};
    for (const JsonNode& extent : entry.require("shape").items()) {
        kernel.shape.push_back(extent.as_integer());
    }
    for (const JsonNode& line : entry.require("lines").items()) {
        kernel.lines.push_back(static_cast<int>(line.as_integer()));
    }
    return kernel;
}

std::vector<std::string> kernel_columns() { return {"kernel", "shape", "lines", "launches"}; }

std::vector<std::string> kernel_cells(const KernelSummary& kernel) {
    return {kernel.kind, shape_text(kernel.shape), lines_text(kernel.lines), text(kernel.launches)};
}

}  // namespace gantry::cli
