#include "run/report.hpp"

#include <cmath>

#include "base/json_output.hpp"
#include "base/path.hpp"

namespace gantry {
namespace {

// To the nanosecond, which keeps the digits few.
double rounded(double ms) { return std::round(ms * 1e6) / 1e6; }

Json error_json(const Error& error) {
    return {{"code", exit_code(error.fault())}, {"message", error.what()}};
}

Json libraries_json(const Plugin& plugin) {
    Json libraries = Json::array();
    for (const LibraryFinding& library : plugin.libraries()) {
        if (library.loaded || library.is_static) {
            libraries.push_back({{"name", library.name},
                                 {"path", to_utf8(library.path)},
                                 {"version", or_null(library.version)},
                                 {"static", library.is_static}});
        }
    }
    return libraries;
}

void add_kernels(Json& report, const Seat& seat, bool listings) {
    const Execution* execution = seat.last_execution();
    if (execution == nullptr) {
        return;
    }
    double compile_ms = 0;
    std::int64_t workspace_bytes = 0;
    const std::vector<KernelSummary> kernels = execution->kernels();
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        const KernelSummary& kernel = kernels[i];
        compile_ms += kernel.compile_ms;
        workspace_bytes = std::max(workspace_bytes, kernel.workspace_bytes);
        Json entry = {{"kind", kernel.kind},
                      {"shape", kernel.shape},
                      {"lines", kernel.lines},
                      {"launches", kernel.launches},
                      {"bytes", kernel.bytes},
                      {"workspace_bytes", kernel.workspace_bytes},
                      {"compile_ms", rounded(kernel.compile_ms)}};
        if (!seat.kernel_ms.empty()) {
            entry["ms"] = rounded(i < seat.kernel_ms.size() ? seat.kernel_ms[i] : 0);
        }
        if (listings) {
            entry["listing"] = execution->listing(i);
        }
        report["kernels"].push_back(std::move(entry));
    }
    report["times_ms"]["compile"] = rounded(compile_ms);
    report["workspace_bytes"] = workspace_bytes;
}

void add_times(Json& report, const RunRecord& record) {
    report["times_ms"]["total"] = rounded(record.total_ms);
    for (std::size_t phase = 0; phase < phase_names.size(); ++phase) {
        report["times_ms"][phase_names[phase]] = rounded(record.phase_ms[phase]);
    }
    for (const double ms : record.timed_runs_ms) {
        report["timed_runs_ms"].push_back(rounded(ms));
    }
    for (const Span& span : record.timeline) {
        report["timeline"].push_back({{"name", span.name},
                                      {"track", span.track},
                                      {"start_ms", rounded(span.start_ms - record.start_ms)},
                                      {"ms", rounded(span.duration_ms)},
                                      {"lines", span.lines}});
    }
}

}  // namespace

std::string report_json(const Setup& setup, const Monitor& monitor, const Seat* seat) {
    const RunRecord& record = monitor.record();
    Json report = {{"device", nullptr},          {"skipped", Json::array()},
                   {"libraries", Json::array()}, {"math", setup.job.fast_math ? "fast" : "exact"},
                   {"kernels", Json::array()},   {"files", Json::array()},
                   {"frames", record.frames}};
    for (const Skip& skip : monitor.skips()) {
        report["skipped"].push_back({{"selector", skip.selector}, {"reason", skip.reason}});
    }
    for (const std::filesystem::path& file : record.files) {
        report["files"].push_back(to_utf8(file));
    }
    add_times(report, record);
    if (seat != nullptr) {
        report["device"] = seat->match().device.traits.id;
        report["device_name"] = seat->match().device.name;
        report["libraries"] = libraries_json(*seat->match().plugin);
        report["peak_bytes"] = seat->device().peak_bytes();
        add_kernels(report, *seat, setup.settings.listings);
    }
    if (record.error) {
        report["error"] = error_json(*record.error);
    }
    return json_text(report);
}

std::string item_json(const Job& job, const Item& item, const ItemOutcome& outcome) {
    Json values = Json::object();
    for (const SweepAxis& axis : job.sweep) {
        values[axis.name] = axis.files.empty()
                                ? item.labels.at(axis.name)
                                : to_utf8(item.inputs.at(axis.name).path.lexically_normal());
    }
    Json record = {{"index", item.index},
                   {"values", values},
                   {"device", or_null(outcome.device)},
                   {"ms", rounded(outcome.ms)},
                   {"printed", outcome.printed}};
    if (outcome.error) {
        record["error"] = error_json(*outcome.error);
    }
    return json_text(record);
}

std::string resumed_item_json(const std::string& earlier, std::int64_t index) {
    Json record = Json::parse(earlier);
    record["index"] = index;
    record["resumed"] = true;
    return json_text(record);
}

std::string failed_items_message(std::int64_t failed, std::int64_t total) {
    return text(failed, " of ", total, " items failed; ", resume_hint);
}

}  // namespace gantry
