#include "engine/execution.hpp"

#include "engine/program_run.hpp"
#include "gantry/ext/listing.h"
#include "lang/interpreter/validate.hpp"

namespace gantry {

struct Execution::State {
    State(const lang::Module& program, Device& device, ExecutionOptions given)
        : module(program),
          options(std::move(given)),
          liveness(liveness_for(module, options)),
          backend(device, options) {}

    const lang::Module& module;
    ExecutionOptions options;
    lang::Liveness liveness;
    DeviceBackend backend;
    std::optional<Replay> recording, replay;

    DeviceArrays interpret(DeviceArrays inputs) {
        replay.reset();
        backend.record_into(&recording.emplace(inputs));
        const lang::Session session(backend, module.source, options.fuse);
        DeviceArrays outputs = run_program(module, liveness, options, std::move(inputs));
        if (session.is_repeatable()) {
            recording->note_outputs(outputs);
            recording->note_checks(session.checks(), session.final_mark());
            replay = std::move(recording);
        }
        return outputs;
    }
};

Execution::Execution(const lang::Module& module, Device& device, ExecutionOptions options)
    : state_(std::make_unique<State>(module, device, std::move(options))) {
    if (!state_->options.fast_math && !device.traits().has(GANTRY_FEATURE_EXACT_MATH)) {
        fail(Fault::device_unfit, device.traits().id,
             " cannot round exactly; set \"math\": \"fast\" in the job to use it");
    }
}

Execution::~Execution() = default;

DeviceArrays Execution::run(DeviceArrays inputs) {
    for (CompiledKernel& compiled : state_->backend.kernels().all()) {
        compiled.summary.launches = 0;
    }
    DeviceBackend& backend = state_->backend;
    DeviceArrays outputs =
        state_->replay && state_->replay->fits(inputs)
            ? state_->replay->run(backend.device(), backend.executor(), std::move(inputs))
            : state_->interpret(std::move(inputs));
    backend.device().wait();
    return outputs;
}

void Execution::set_params(std::map<std::string, lang::Param> params) {
    state_->options.params = std::move(params);
    state_->replay.reset();
}

void Execution::set_callbacks(ExecutionCallbacks callbacks) {
    state_->options.callbacks = std::move(callbacks);
}

std::vector<KernelSummary> Execution::kernels() const {
    return state_->backend.kernels().summaries();
}

std::string Execution::listing(std::size_t kernel) const {
    Device& device = state_->backend.device();
    const auto& form = state_->backend.kernels().all().at(kernel).kernel;
    const auto* lister = device.extension<gantry_ext_listing>(GANTRY_EXT_LISTING);
    std::string text;
    if (form && lister != nullptr) {
        const gantry_kernel abi = form->abi();
        const gantry_sink sink{&text, [](void* context, const void* bytes, std::uint64_t size) {
                                   static_cast<std::string*>(context)->append(
                                       static_cast<const char*>(bytes), size);
                               }};
        call_plugin(lister->list, device.handle(), &abi, &sink);
    }
    return text;
}

void validate(const lang::Module& module, const std::vector<std::string>& inputs,
              const ExecutionOptions& options) {
    std::set<std::string> given(inputs.begin(), inputs.end());
    for (const auto& param : options.params) {
        given.insert(param.first);
    }
    for (const auto& function : options.functions) {
        given.insert(function.first);
    }
    lang::validate(module, given, options.outputs);
}

}  // namespace gantry
