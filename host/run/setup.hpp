// All that is settled before a job runs.
#pragma once

#include <set>

#include "devices/registry.hpp"
#include "engine/execution.hpp"
#include "job/job.hpp"

namespace gantry {

// An array in the caller's memory.
struct Binding {
    DType dtype = DType::float64;
    Shape shape;
    void* address = nullptr;
    std::string device;  // Whose memory it is, such as "cuda:0"; empty for the host's.
    bool read = false;
    bool written = false;

    [[nodiscard]] std::int64_t bytes() const { return element_count(shape) * byte_size(dtype); }
    // Does not own the memory.
    [[nodiscard]] HostArray on_host() const {
        return {dtype, shape, {std::shared_ptr<void>(), static_cast<std::byte*>(address)}};
    }
};

struct SweepSettings {
    bool resume = false;
    bool all_devices = false;
    // This process takes the items whose index leaves `rank` when divided by `ranks`.
    std::int64_t rank = 0;
    std::int64_t ranks = 1;
    std::optional<std::int64_t> local_rank;  // Chooses among this machine's GPUs.
    std::set<std::int64_t> finished;         // By a process that has since crashed.
};

struct RunSettings {
    std::vector<Selector> devices;     // These override all others.
    std::optional<std::int64_t> item;  // The only one of a sweep to run.
    bool fuse = true;
    bool write_files = true;
    bool profile = false;   // Times each launch.
    bool listings = false;  // Puts the generated code in the report.
    // Repeats the program to time it: that many times, or for a second if it is 0.
    std::optional<std::int64_t> timed_runs;
    // For an item and a device, how an earlier process crashed there.
    std::map<std::pair<std::int64_t, std::string>, std::string> crashes;
    SweepSettings sweep;
};

// Each may be empty. None may throw.
struct RunCallbacks {
    std::function<void(std::string_view text)> print;
    std::function<void(const Skip&)> skipped;
    std::function<void(std::int64_t done, std::int64_t total)> progress;
    std::function<void(const std::string& name, const HostArray& frame)> frame;
    // An item is about to be on that device, or has left it.
    std::function<void(std::int64_t item, const std::string& device, bool working)> working;
    std::function<void(const std::string& record)> item_ended;
};

struct Setup {
    std::shared_ptr<const Registry> registry;
    Job job;
    lang::Module module;
    lang::ForeignFunctions functions;
    std::map<std::string, Binding> bindings;
    RunSettings settings;
    RunCallbacks callbacks;

    Setup(std::shared_ptr<const Registry> registry, Job job);

    // These refuse a name that neither the job nor its program knows.
    void set_param(const std::string& name, std::string_view value);
    void set_input(const std::string& name, const std::filesystem::path& path);
    void bind(const std::string& name, const Binding& binding);

    [[nodiscard]] bool runs_sweep() const {
        return job.is_sweep && !settings.item && !settings.timed_runs;
    }
    [[nodiscard]] std::vector<Selector> selectors() const;
    [[nodiscard]] std::vector<std::string> output_names() const;
    [[nodiscard]] ExecutionOptions execution_options(const Item& item) const;
    // Refuses what can be seen to be wrong in the program without its inputs.
    void validate_program(const Item& item) const;
    void check_bindings() const;

private:
    void require_known(const std::string& name) const;
};

}  // namespace gantry
