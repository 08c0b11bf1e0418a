#include <algorithm>
#include <iomanip>

#include "base/json_output.hpp"
#include "base/path.hpp"
#include "cli/commands.hpp"

namespace gantry::cli {
namespace {

Json figures_of(const Json& report) {
    auto times = report["timed_runs_ms"].get<std::vector<double>>();
    std::ranges::sort(times);
    Json figures = {{"device", report["device"]},
                    {"median_ms", (times[times.size() / 2] + times[(times.size() - 1) / 2]) / 2},
                    {"min_ms", times.front()},
                    {"max_ms", times.back()},
                    {"runs", times.size()},
                    {"compile_ms", report["times_ms"]["compile"]}};
    for (const char* key : {"device_name", "math", "peak_bytes", "skipped", "kernels"}) {
        figures[key] = report[key];
    }
    for (Json& kernel : figures["kernels"]) {
        const double bytes = kernel["bytes"].get<double>() * kernel["launches"].get<double>();
        const double ms = kernel["ms"] = kernel.value("ms", 0.0);
        kernel["gb_per_s"] = ms > 0 ? bytes / ms / 1e6 : 0;
    }
    return figures;
}

std::string page_of(const JsonNode& figures) {
    const auto time_of = [](const JsonNode& node, const char* key) {
        return time_text(node.require(key).as_double());
    };
    std::string page = text(
        figures.require("device").as_string(), " (", figures.require("device_name").as_string(),
        ")\nmedian ", time_of(figures, "median_ms"), " over ", figures.require("runs").as_integer(),
        " runs (", time_of(figures, "min_ms"), " to ", time_of(figures, "max_ms"), "), after ",
        time_of(figures, "compile_ms"), " of compiling\n");
    Rows rows{kernel_columns()};
    rows[0].insert(rows[0].end(), {"time", "GB/s"});
    for (const JsonNode& entry : figures.require("kernels").items()) {
        if (const KernelSummary kernel = kernel_of(entry); kernel.launches > 0) {
            auto& row = rows.emplace_back(kernel_cells(kernel));
            row.push_back(time_of(entry, "ms"));
            row.push_back(
                text(std::fixed, std::setprecision(1), entry.require("gb_per_s").as_double()));
        }
    }
    return rows.size() == 1 ? page : text(page, '\n', aligned(rows));
}

}  // namespace

int bench_command(const CommandLine& line) {
    const Job job = load_job(to_path(line.path));
    const Outcome outcome = supervise_command(line, &job);
    if (outcome.code == GANTRY_DONE) {
        const std::string figures = json_text(figures_of(Json::parse(outcome.result)), 2) + '\n';
        print_result(line.json ? figures : page_of(JsonNode::parse(figures, "the figures")));
    }
    return conclude(outcome);
}

void bench_in_worker(Worker& worker) {
    api::Job& job = worker.prepare_job(/*prints=*/false);
    job.set_option("timed_runs", std::to_string(worker.line.runs.value_or(0)));
    worker.run(job);
}

}  // namespace gantry::cli
