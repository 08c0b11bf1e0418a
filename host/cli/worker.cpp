#include "cli/worker.hpp"

#include <cstdio>
#include <thread>

#include "base/json_output.hpp"
#include "io/draft.hpp"
#include "run/failure.hpp"

namespace gantry::cli {
namespace {

template <typename... Fields>
std::string message(const Fields&... fields) {
    return json_text(Json::array({fields...}));
}

JsonNode receive_history(const SupervisorChannel& channel) {
    std::string line;
    while (!line.ends_with('\n')) {
        const std::string more = channel.receive();
        if (more.empty()) {
            end_at_once(GANTRY_RUN_FAILED);
        }
        line += more;
    }
    return JsonNode::parse(std::move(line), "the supervisor's message");
}

// However the supervisor ends, and whatever a driver is doing, no process or draft is left.
void end_with_supervisor(SupervisorChannel channel) {
    std::thread([channel] {
        std::ignore = channel.receive();
        io::Draft::abandon_all();
        end_at_once(GANTRY_RUN_FAILED);
    }).detach();
}

void apply_flags(api::Job& job, const CommandLine& line) {
    for (const auto& [name, value] : line.params) {
        job.set_param(name, value);
    }
    for (const auto& [name, path] : line.inputs) {
        job.set_input(name, path);
    }
    if (!line.device.empty()) {
        job.set_option("device", line.device);
    }
    if (!line.out.empty()) {
        job.set_option("out", line.out);
    }
    if (line.timeout) {
        job.set_option("timeout", json_text(*line.timeout));
    }
    if (line.item || line.command != Command::run) {
        job.set_option("item", std::to_string(line.item.value_or(0)));
    }
    job.set_option("files", json_text(line.command == Command::run));
    job.set_option("fusion", json_text(!line.no_fusion));
}

}  // namespace

Worker::Worker(const CommandLine& line, SupervisorChannel channel)
    : line(line), channel_(channel), history_(receive_history(channel)) {
    for (const JsonNode& skip : history_.require("skipped").items()) {
        skips_shown_.emplace(skip.items()[0].as_string(), skip.items()[1].as_string());
    }
}

void Worker::serve(const CommandLine& line, SupervisorChannel channel, Work work) {
    // A device uses one stream, and each further queue that CUDA prepares slows its start.
    set_default_variable("CUDA_DEVICE_MAX_CONNECTIONS", "1");
    Worker worker(line, channel);
    int code = GANTRY_DONE;
    std::string problem;
    try {
        end_with_supervisor(channel);
        work(worker);
    } catch (const api::Failure& failure) {
        code = failure.code();
        problem = failure.what();
    } catch (...) {
        const Error error = current_error();
        code = exit_code(error.fault());
        problem = error.what();
    }
    erase_progress();
    // A user's kernel may have printed.
    std::fflush(nullptr);
    worker.send(message("done", code, problem, worker.result));
    end_at_once(code);
}

api::Host& Worker::host() {
    if (host_) {
        return *host_;
    }
    std::vector<const char*> folders;
    folders.reserve(line.plugin_dirs.size());
    for (const std::string& folder : line.plugin_dirs) {
        folders.push_back(folder.c_str());
    }
    std::vector<gantry_exclusion> exclusions;
    for (const JsonNode& entry : history_.require("excluded").members()) {
        exclusions.push_back({entry.key().c_str(), entry.as_string().c_str()});
    }
    const gantry_settings settings{
        .size = sizeof settings,
        .config_file = line.config.c_str(),
        .plugin_dirs = folders.data(),
        .plugin_dir_count = folders.size(),
        .exclusions = exclusions.data(),
        .exclusion_count = exclusions.size(),
        .context = this,
        .starting = [](void* self, const char* suspect) {
            static_cast<Worker*>(self)->send(message("starting", suspect));
        }};
    return host_.emplace(&settings);
}

Watch Worker::watch() {
    Watch watch{[this](const std::string& suspect) { send(message("starting", suspect)); }};
    for (const JsonNode& entry : history_.require("excluded").members()) {
        watch.excluded[entry.key()] = entry.as_string();
    }
    return watch;
}

api::Job& Worker::prepare_job(bool prints) {
    api::Job& job = *jobs_.emplace_back(std::make_unique<api::Job>(host().prepare_file(line.path)));
    apply_flags(job, line);
    for (const JsonNode& crash : history_.require("crashes").items()) {
        const auto& fields = crash.items();
        job.note_crash(fields[0].as_integer(), fields[1].as_string(), fields[2].as_string());
    }
    for (const JsonNode& item : history_.require("ended").items()) {
        job.note_ended(item.as_integer());
    }
    job.set_callbacks(callbacks(prints));
    return job;
}

void Worker::run(api::Job& job) {
    try {
        job.run();
    } catch (...) {
        result = job.report();
        throw;
    }
    result = job.report();
}

api::Callbacks Worker::callbacks(bool prints) {
    api::Callbacks callbacks;
    if (prints) {
        callbacks.print = print_result;
    }
    if (!line.quiet && terminal_width() > 0) {
        callbacks.progress = [this](std::int64_t done, std::int64_t total) {
            progress_.show(done, total);
        };
    }
    callbacks.log = [this](const char* selector, std::string_view reason) {
        if (skips_shown_.emplace(selector, reason).second) {
            send(message("skipped", selector, reason));
            if (!line.quiet) {
                print_note(text("skipping ", selector, ": ", reason.substr(0, reason.find('\n'))));
            }
        }
    };
    callbacks.item = [this](const char* record) { send(text(R"(["item",)", record, ']')); };
    callbacks.working = [this](std::int64_t item, const char* device, bool working) {
        send(message("working", item, device, working));
    };
    return callbacks;
}

void Worker::send(const std::string& message) {
    const std::scoped_lock lock(mutex_);
    channel_.send(message + '\n');
}

}  // namespace gantry::cli
