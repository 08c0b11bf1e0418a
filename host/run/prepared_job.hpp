// A job that can be changed and run many times, keeping its devices open and its kernels compiled.
#pragma once

#include "run/sweep.hpp"

namespace gantry {

class PreparedJob {
public:
    // How much of what earlier runs have prepared a change undoes.
    enum class Change { nothing, arguments, program, devices };

    PreparedJob(std::shared_ptr<const Registry> registry, Job job)
        : setup_(std::move(registry), std::move(job)) {}

    [[nodiscard]] const Setup& setup() const { return setup_; }
    Setup& change(Change change);
    void set_param(const std::string& name, std::string_view value);
    void set_input(const std::string& name, const std::filesystem::path& path);
    void bind(const std::string& name, const Binding& binding);

    void run();
    // From any thread.
    void cancel() { monitor_.cancel(); }
    [[nodiscard]] std::string report() const;

    // Where an output of the latest run lies, until the next run or change. That is on the host
    // unless `in_place` is set and the device's memory can be shared.
    const Binding& output(const std::string& name, bool in_place);

private:
    void prepare();

    Setup setup_;
    Monitor monitor_{setup_};
    bool program_is_valid_ = false;
    std::optional<Item> item_;
    std::optional<OutputPaths> paths_;
    Lanes lanes_;
    std::optional<Results> results_;
    std::map<std::pair<std::string, bool>, Binding> views_;
};

}  // namespace gantry
