// Serves a running program from one device, keeping plans and programs from run to run.
#pragma once

#include <unordered_map>

#include "engine/replay.hpp"
#include "lang/values/session.hpp"

namespace gantry {

class DeviceBackend final : public lang::Backend {
public:
    // `options` must outlive it.
    DeviceBackend(Device& device, const ExecutionOptions& options);

    KernelLibrary& kernels() { return kernels_; }
    Executor& executor() { return executor_; }
    // The next plan that is carried out is noted there.
    void record_into(Replay* replay) { recording_ = replay; }
    // For a forecast, on a device that computes nothing.
    void run_without_data();

    Device& device() override { return device_; }
    [[nodiscard]] bool has_data() const override { return has_data_; }
    void compute(const graph::Nodes& roots) override;
    ProgramPtr prepared(const std::string& key, const Prepare& prepare) override;
    void print(std::string_view text) override;
    void save(const std::string& name, const HostArray& frame) override;
    void progress(std::int64_t done, std::int64_t total) override;

private:
    const plan::PlannedRequest& plan_for(const plan::Request& request);
    void forget_plans();
    void upload(graph::Node& node);

    Device& device_;
    const ExecutionOptions& options_;
    bool has_data_ = true;
    Replay* recording_ = nullptr;
    KernelLibrary kernels_;
    Executor executor_;
    std::unordered_map<std::string, plan::PlannedRequest> plans_;
    std::size_t plan_key_bytes_ = 0;
    std::unordered_map<std::string, ProgramPtr> prepared_;
};

}  // namespace gantry
