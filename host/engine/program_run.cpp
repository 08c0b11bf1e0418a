#include "engine/program_run.hpp"

#include <algorithm>

#include "graph/build.hpp"
#include "lang/interpreter/interpreter.hpp"
#include "lang/values/conversion.hpp"

namespace gantry {
namespace {

lang::Value value_of(const lang::Param& param) {
    if (const auto* number = std::get_if<Number>(&param.value)) {
        return lang::Scalar(*number);
    }
    lang::Values items;
    for (const lang::Param& item : std::get<std::vector<lang::Param>>(param.value)) {
        items.push_back(value_of(item));
    }
    return lang::List(std::move(items));
}

lang::Array array_of(DeviceArray input) {
    if (!is_complex(input.dtype)) {
        return lang::Array(graph::from_device(input.dtype, input.shape, std::move(input.buffer)));
    }
    input.shape.push_back(2);
    return lang::Array::from_interleaved(
        graph::from_device(real_type(input.dtype), input.shape, std::move(input.buffer)));
}

lang::Array output_array(const lang::Module& module, const std::string& name,
                         const lang::NamedValues& values) try {
    if (!values.contains(name)) {
        refuse("it is never set, since the program did not reach the line that sets it");
    }
    return lang::to_array(values.at(name));
} catch (const Error& error) {
    fail(error.fault(), module.source.name, ": the output '", name, "': ", error.what());
}

}  // namespace

lang::Liveness liveness_for(const lang::Module& module, const ExecutionOptions& options) {
    lang::NameSet outputs;
    for (lang::NameId name = 0; name < std::ssize(module.names); ++name) {
        if (std::ranges::count(options.outputs, module.names[name]) != 0) {
            outputs.insert(name);
        }
    }
    return {module, outputs};
}

DeviceArrays run_program(const lang::Module& module, const lang::Liveness& liveness,
                         const ExecutionOptions& options, DeviceArrays inputs) {
    lang::Session& session = lang::session();
    DeviceArrays outputs;
    graph::Nodes nodes;
    {
        lang::NamedValues values;
        for (const auto& [name, param] : options.params) {
            values.emplace(name, value_of(param));
        }
        for (auto& [name, input] : inputs) {
            values.insert_or_assign(name, array_of(std::move(input)));
        }
        lang::Interpreter interpreter(module, liveness, options.functions);
        values = interpreter.run(std::move(values), options.outputs);
        for (const std::string& name : options.outputs) {
            const lang::Array array = output_array(module, name, values);
            outputs[name] = {array.dtype(), array.shape()};
            nodes.push_back(array.read_interleaved());
        }
    }
    session.finish(nodes);
    for (std::size_t position = 0; position < nodes.size(); ++position) {
        outputs[options.outputs[position]].buffer = nodes[position]->buffer;
    }
    return outputs;
}

}  // namespace gantry
