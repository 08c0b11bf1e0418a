#include <fstream>

#include "base/json_output.hpp"
#include "base/path.hpp"
#include "cli/commands.hpp"
#include "cli/ranks.hpp"
#include "cli/records.hpp"
#include "loader/names.hpp"
#include "run/report.hpp"

namespace gantry::cli {
namespace {

namespace fs = std::filesystem;

// The file of --report, --trace or --table.
class RecordFile {
public:
    // Each rank of a sweep writes one of its own: report.3.json for report.json.
    RecordFile(const std::string& given, const std::optional<Rank>& rank)
        : to_stdout_(given == "-" || given == "/dev/stdout"), path_(to_path(given)) {
        if (rank && is_ordinary()) {
            path_.replace_extension(to_path(text(rank->rank, to_utf8(path_.extension()))));
        }
    }

    explicit operator bool() const { return !path_.empty(); }

    void check(const std::vector<fs::path>& files_read) const {
        if (path_.empty() || to_stdout_) {
            return;
        }
        for (const fs::path& file : files_read) {
            if (same_file(path_, file)) {
                refuse(to_utf8(path_), " is a file that the job reads; write to another");
            }
        }
        if (is_ordinary() || is_directory(path_)) {
            io::require_writable(path_);
        }
    }

    void write(const std::string& contents) const {
        if (to_stdout_) {
            print_result(contents);
        } else if (is_ordinary()) {
            io::write_whole_file(path_, contents);
        } else if (!(std::ofstream(path_, std::ios::binary) << contents << std::flush)) {
            fail(Fault::run_failed, "cannot write ", to_utf8(path_));
        }
    }

private:
    // Renaming a draft over a link, a pipe or a device would replace it.
    [[nodiscard]] bool is_ordinary() const {
        std::error_code ignored;
        const fs::file_status status = symlink_status(path_, ignored);
        return !path_.empty() && !to_stdout_ && (!exists(status) || is_regular_file(status));
    }

    bool to_stdout_;
    fs::path path_;
};

std::vector<fs::path> files_read(const CommandLine& line, const Job* job) {
    std::vector<fs::path> files = job != nullptr ? job->files_read() : std::vector<fs::path>();
    files.push_back(to_path(line.path));
    for (const Assignment& input : line.inputs) {
        files.push_back(to_path(input.value));
    }
    return files;
}

// An earlier worker may have seen items fail that the last one knows nothing of.
void count_failed_items(const Json& items, Outcome& outcome) {
    const auto failed =
        std::ranges::count_if(items, [](auto& item) { return item.contains("error"); });
    const bool ran_to_the_end =
        outcome.code == GANTRY_DONE || outcome.message.ends_with(resume_hint);
    if (failed > 0 && ran_to_the_end) {
        outcome.code = GANTRY_RUN_FAILED;
        outcome.message = failed_items_message(failed, std::ssize(items));
    }
}

std::string summary_of(const Json& report) {
    const std::string took = time_text(report["times_ms"]["total"]);
    if (report.contains("items")) {
        const Json& items = report["items"];
        const auto resumed =
            std::ranges::count_if(items, [](auto& item) { return item.contains("resumed"); });
        return text("ran ", items.size() - resumed, " items in ", took,
                    resumed > 0 ? text("; ", resumed, " were done before") : "");
    }
    if (report["device"].is_null()) {
        return "no item fell to this rank";
    }
    std::vector<std::string> written;
    for (const Json& file : report["files"]) {
        const fs::path path = to_path(file.get<std::string>());
        const fs::path near = path.lexically_proximate(fs::current_path());
        written.push_back(to_utf8(*near.begin() == ".." ? path : near));
    }
    if (const std::int64_t frames = report["frames"]; frames > 0) {
        written.push_back(text(frames, frames == 1 ? " frame" : " frames"));
    }
    return text("ran on ", report["device"].get<std::string>(), " (",
                report["device_name"].get<std::string>(), ") in ", took,
                written.empty() ? "" : "; wrote ", joined(written));
}

}  // namespace

int run_command(const CommandLine& line) {
    Outcome outcome;
    const auto noting_failure = [&](const auto& step) {
        try {
            step();
        } catch (const Error& error) {
            outcome.code = exit_code(error.fault());
            outcome.message = error.what();
        }
    };
    std::optional<Job> job;
    noting_failure([&] { job = load_job(to_path(line.path)); });

    const std::optional<Rank> rank = job && job->is_sweep ? launched_rank() : std::nullopt;
    const RecordFile report_file(line.report, rank);
    const RecordFile trace_file(line.trace, rank);
    const RecordFile table_file(line.table, rank);
    for (const RecordFile* file : {&report_file, &trace_file, &table_file}) {
        if (*file) {
            file->check(files_read(line, job ? &*job : nullptr));
        }
    }
    if (job) {
        noting_failure([&] {
            if (!job->is_sweep && (line.resume || line.all_devices || table_file)) {
                refuse("--resume, --all-devices and --table need a job with a \"sweep\"");
            }
            outcome = supervise_command(line, &*job);
        });
    }

    Json report = full_report(outcome, job ? &*job : nullptr);
    if (report.contains("items")) {
        count_failed_items(report["items"], outcome);
        const auto rows = item_rows(report["items"]);
        print_result(aligned(rows));
        if (table_file) {
            table_file.write(csv_of(rows));
        }
    }
    if (trace_file && report.contains("timeline")) {
        trace_file.write(trace_of(report, job->program));
        report.erase("timeline");
    }
    if (outcome.code != GANTRY_DONE) {
        report["error"] = {{"code", outcome.code}, {"message", outcome.message}};
    } else if (!line.quiet) {
        print_note(summary_of(report));
    }
    const int code = conclude(outcome);
    if (report_file) {
        report_file.write(json_text(report, 2) + '\n');
    }
    return code;
}

void run_in_worker(Worker& worker) {
    api::Job& job = worker.prepare_job(/*prints=*/true);
    job.set_option("profile", json_text(!worker.line.trace.empty()));
    job.set_option("resume", json_text(worker.line.resume));
    job.set_option("all_devices", json_text(worker.line.all_devices));
    if (const std::optional<Rank> rank = launched_rank()) {
        job.set_option("share", json_text({rank->rank, rank->ranks}));
        job.set_option("local_rank", json_text(rank->local_rank));
    }
    worker.run(job);
}

}  // namespace gantry::cli
