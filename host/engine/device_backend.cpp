#include "engine/device_backend.hpp"

#include <algorithm>
#include <utility>

namespace gantry {
namespace {

// A plan's size follows its key's. A loop whose graph never repeats must not fill memory.
constexpr std::size_t most_plan_key_bytes = 4 << 20;
// Nor must one that makes a transform of another length in each step.
constexpr std::size_t most_prepared_programs = 256;

}  // namespace

DeviceBackend::DeviceBackend(Device& device, const ExecutionOptions& options)
    : device_(device),
      options_(options),
      kernels_(device, options.fast_math),
      executor_(device, options.callbacks) {}

void DeviceBackend::run_without_data() {
    has_data_ = false;
    executor_.skip_repetitions();
}

void DeviceBackend::forget_plans() {
    plans_.clear();
    plan_key_bytes_ = 0;
}

const plan::PlannedRequest& DeviceBackend::plan_for(const plan::Request& request) {
    std::string key = request.key();
    if (const auto known = plans_.find(key); known != plans_.end()) {
        return known->second;
    }
    if (plan_key_bytes_ > most_plan_key_bytes) {
        forget_plans();
    }
    plan::PlannedRequest planned = plan::make_plan(request, kernels_, options_.fuse);
    kernels_.compile_requested();
    plan_key_bytes_ += key.size();
    return plans_.emplace(std::move(key), std::move(planned)).first->second;
}

void DeviceBackend::upload(graph::Node& node) {
    if (!node.buffer) {
        // Sharing the elements keeps the device from adopting and overwriting them.
        node.buffer =
            device_.upload({node.type, node.shape, std::const_pointer_cast<std::byte>(node.data)})
                .buffer;
    }
}

void DeviceBackend::compute(const graph::Nodes& roots) {
    const plan::Request request(roots);
    const plan::PlannedRequest& planned = plan_for(request);
    Replay* const recording = std::exchange(recording_, nullptr);
    if (recording != nullptr) {
        recording->note_plan(request, planned);
    }
    Executor::Slots slots(planned.plan.slot_bytes.size());
    auto slot = slots.begin();
    for (const auto& input : planned.inputs) {
        graph::Node& node = *request.nodes[input.node];
        upload(node);
        *slot++ = {input.is_consumed ? std::move(node.buffer) : node.buffer, node.data.get()};
    }
    executor_.run(planned.plan, slots);
    if (recording != nullptr) {
        recording->note_results(slots);
    }
    for (const auto& output : planned.outputs) {
        graph::become_buffer(*request.nodes[output.node], slots[output.slot].buffer);
    }
}

ProgramPtr DeviceBackend::prepared(const std::string& key, const Prepare& prepare) {
    if (const auto known = prepared_.find(key); known != prepared_.end()) {
        return known->second;
    }
    if (prepared_.size() >= most_prepared_programs) {
        device_.wait();
        forget_plans();
        kernels_.release_adopted();
        prepared_.clear();
    }
    ProgramPtr program;
    try {
        program = prepare(device_);
    } catch (const DeviceError& error) {
        if (error.status() != GANTRY_UNSUPPORTED) {
            throw;
        }
    }
    return prepared_[key] = program;
}

void DeviceBackend::print(std::string_view text) {
    if (options_.callbacks.print) {
        options_.callbacks.print(text);
    }
}

void DeviceBackend::save(const std::string& name, const HostArray& frame) {
    if (std::ranges::count(options_.frames, name) == 0) {
        refuse("the job's \"frames\" has no entry named \"", name, "\"; add one, such as \"", name,
               "\": \"", name, "_{frame}.png\"");
    }
    if (options_.callbacks.save) {
        options_.callbacks.save(name, frame);
    }
}

void DeviceBackend::progress(std::int64_t done, std::int64_t total) {
    executor_.note_interpreted_loop(done, total);
    if (options_.callbacks.progress) {
        options_.callbacks.progress(done, total);
    }
}

}  // namespace gantry
