#include "run/setup.hpp"

#include <algorithm>

#include "base/nearest.hpp"
#include "custom/functions.hpp"
#include "lang/syntax/parser.hpp"

namespace gantry {
namespace {

bool overlap(const Binding& a, const Binding& b) {
    const auto start = [](const Binding& of) {
        return reinterpret_cast<std::intptr_t>(of.address);
    };
    return a.device == b.device &&
           std::max(start(a), start(b)) < std::min(start(a) + a.bytes(), start(b) + b.bytes());
}

}  // namespace

Setup::Setup(std::shared_ptr<const Registry> registry, Job job)
    : registry(std::move(registry)),
      job(std::move(job)),
      module(lang::parse(this->job.program)),
      functions(custom::foreign_functions(this->job.kernels, this->job.folder, this->job.fast_math,
                                          *this->registry)) {}

void Setup::require_known(const std::string& name) const {
    if (!job.has_argument(name) && std::ranges::count(module.names, name) == 0) {
        refuse("neither the job nor its program has the name \"", name, "\"; ",
               suggestion(name, {module.names.begin(), module.names.end()}));
    }
}

void Setup::set_param(const std::string& name, std::string_view value) {
    require_known(name);
    job.override_param(name, value);
    bindings.erase(name);
}

void Setup::set_input(const std::string& name, const std::filesystem::path& path) {
    require_known(name);
    job.override_input(name, path);
    bindings.erase(name);
}

void Setup::bind(const std::string& name, const Binding& binding) {
    if (std::ranges::count(job.outputs, name, &Output::name) == 0) {
        require_known(name);
    }
    bindings[name] = binding;
    if (binding.read) {
        job.remove_argument(name);
    }
}

std::vector<Selector> Setup::selectors() const {
    return registry->config().selectors(settings.devices, job.devices);
}

std::vector<std::string> Setup::output_names() const {
    std::vector<std::string> names(job.outputs.size());
    std::ranges::transform(job.outputs, names.begin(), &Output::name);
    for (const auto& [name, binding] : bindings) {
        if (binding.written && std::ranges::count(names, name) == 0) {
            names.push_back(name);
        }
    }
    return names;
}

ExecutionOptions Setup::execution_options(const Item& item) const {
    ExecutionOptions options{.params = item.params,
                             .outputs = output_names(),
                             .fast_math = job.fast_math,
                             .fuse = settings.fuse};
    options.functions = functions;
    for (const Output& frame : job.frames) {
        options.frames.push_back(frame.name);
    }
    return options;
}

void Setup::validate_program(const Item& item) const {
    std::vector<std::string> inputs;
    inputs.reserve(item.inputs.size());
    for (const auto& input : item.inputs) {
        inputs.push_back(input.first);
    }
    for (const auto& [name, binding] : bindings) {
        if (binding.read) {
            inputs.push_back(name);
        }
    }
    validate(module, inputs, execution_options(item));
}

void Setup::check_bindings() const {
    for (const auto& [name, binding] : bindings) {
        if (binding.written && runs_sweep()) {
            refuse("every item of the sweep would overwrite the memory bound to ", name);
        }
        for (const auto& [other_name, other] : bindings) {
            if (binding.written && name != other_name && overlap(binding, other)) {
                refuse(name, " is written, so its memory may not overlap that of ", other_name);
            }
        }
    }
}

}  // namespace gantry
