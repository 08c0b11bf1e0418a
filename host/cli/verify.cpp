#include "api/tensors.hpp"
#include "base/path.hpp"
#include "cli/commands.hpp"
#include "cli/comparison.hpp"

namespace gantry::cli {
namespace {

constexpr const char* reference_device = "cpu:0";

std::vector<std::string> devices_to_verify(Worker& worker) {
    std::vector<std::string> selectors;
    if (!worker.line.device.empty()) {
        for (const Selector& selector : parse_selectors(worker.line.device, "--device")) {
            selectors.push_back(selector.label);
        }
        return selectors;
    }
    const JsonNode list = JsonNode::parse(worker.host().devices(), "the list of devices");
    for (const JsonNode& device : list.require("devices").items()) {
        const std::string& id = device.require("id").as_string();
        if (device.require("usable").as_bool() && id != reference_device) {
            selectors.push_back(id);
        }
    }
    return selectors;
}

class Verification {
public:
    explicit Verification(Worker& worker)
        : line_(worker.line),
          reference_(worker.prepare_job(/*prints=*/false)),
          job_(worker.prepare_job(/*prints=*/false)) {
        if (reference_.output_names().empty()) {
            refuse(line_.path, ": has no \"outputs\" to compare");
        }
        reference_.set_option("device", reference_device);
        reference_.run();
        for (const std::string& name : reference_.output_names()) {
            rows_.push_back({reference_device, name, "reference"});
        }
    }

    void verify(const std::string& selector) {
        try {
            job_.set_option("device", selector);
            job_.run();
        } catch (const api::Failure& failure) {
            // A device that nobody asked for by name may lack what the job needs.
            const bool excused = failure.code() == GANTRY_NO_DEVICE && line_.device.empty();
            rows_.push_back({selector, "", excused ? "skipped" : "FAILED", failure.what()});
            if (!excused) {
                // The CPU took the job, so even an error in the job is a disagreement.
                note_failure(selector, failure.code() == GANTRY_BAD_INPUT ? GANTRY_CHECK_FAILED
                                                                          : failure.code());
            }
            return;
        }
        const std::string id =
            JsonNode::parse(job_.report(), "the report").require("device").as_string();
        for (const std::string& name : job_.output_names()) {
            const auto [agrees, detail] =
                compare(host_array_of(job_.output(name)), host_array_of(reference_.output(name)),
                        line_.tolerance);
            rows_.push_back({id, name, agrees ? "ok" : "DIFFERS", detail});
            if (!agrees) {
                note_failure(id, GANTRY_CHECK_FAILED);
            }
        }
    }

    void conclude(std::string& page) const {
        page = aligned(rows_);
        if (!failed_.empty()) {
            throw api::Failure(code_, text("not verified on ", joined(failed_)).c_str());
        }
    }

private:
    void note_failure(const std::string& device, gantry_result code) {
        code_ = failed_.empty() ? code : std::min(code_, code);
        failed_.insert(device);
    }

    const CommandLine& line_;
    api::Job& reference_;
    api::Job& job_;
    Rows rows_{{"device", "output", "verdict"}};
    std::set<std::string> failed_;
    gantry_result code_ = GANTRY_DONE;
};

}  // namespace

int verify_command(const CommandLine& line) {
    const Job job = load_job(to_path(line.path));
    const Outcome outcome = supervise_command(line, &job);
    print_result(outcome.result);
    return conclude(outcome);
}

void verify_in_worker(Worker& worker) {
    const std::vector<std::string> selectors = devices_to_verify(worker);
    Verification verification(worker);
    for (const std::string& selector : selectors) {
        verification.verify(selector);
    }
    if (selectors.empty() && !worker.line.quiet) {
        print_note("only the CPU is usable, so there is nothing to compare it with");
    }
    verification.conclude(worker.result);
}

}  // namespace gantry::cli
