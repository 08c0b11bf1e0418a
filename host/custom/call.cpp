#include "custom/call.hpp"

#include <algorithm>

#include "graph/build.hpp"
#include "lang/syntax/source.hpp"
#include "lang/values/conversion.hpp"
#include "lang/values/session.hpp"

namespace gantry::custom {
namespace {

std::size_t position_of(const Signature& signature, std::string_view name) {
    return std::ranges::find(signature, name, &Parameter::name) - signature.begin();
}

gantry_scalar number_for(const Parameter& parameter, const lang::Value& value) {
    const lang::Scalar scalar = lang::to_scalar(value);
    const lang::NumberKind widest = is_float(parameter.dtype)     ? lang::NumberKind::real
                                    : is_integer(parameter.dtype) ? lang::NumberKind::integer
                                                                  : lang::NumberKind::boolean;
    if (scalar.kind() > widest) {
        refuse("it is ", value.description(), "; convert it first");
    }
    return lang::session().element(lang::Scalar(scalar.read()).node(parameter.dtype));
}

}  // namespace

Call::Call(std::string name, const Signature& signature, const lang::Arguments& arguments)
    : name_(std::move(name)), signature_(signature), values_(arguments.positional) {
    const std::size_t given = values_.size() + arguments.keywords.size();
    if (given != signature.size()) {
        std::vector<std::string> names(signature.size());
        std::ranges::transform(signature, names.begin(), &Parameter::name);
        refuse(name_, "(", joined(names), ") takes ", names.size(), " arguments, not ", given);
    }
    values_.resize(given);
    for (const auto& [keyword, value] : arguments.keywords) {
        const std::size_t at = position_of(signature, keyword);
        if (at == given || at < arguments.positional.size()) {
            refuse(name_, at == given ? " has no argument named " : " is given two values for ",
                   keyword);
        }
        values_[at] = value;
    }
    for (std::size_t at = 0; at < given; ++at) {
        check(signature[at], values_[at]);
    }
}

void Call::check(const Parameter& parameter, const lang::Value& value) try {
    const auto* array = value.as<lang::Array>();
    if (!parameter.is_array) {
        if (!value.is<lang::Scalar>() && (array == nullptr || array->rank() > 0)) {
            refuse("it is ", value.description());
        }
        numbers_.push_back(number_for(parameter, value));
    } else if (array == nullptr || array->dtype() != parameter.dtype) {
        refuse("it is ", value.description(), "; convert it with np.asarray(..., dtype=np.",
               parameter.dtype, ")");
    } else if (parameter.is_written) {
        array->require_writable();
    }
} catch (const Error& error) {
    if (error.fault() != Fault::bad_input ||
        dynamic_cast<const lang::PlacedError*>(&error) != nullptr) {
        throw;
    }
    refuse("the argument ", parameter.name, " of ", name_, " must be ",
           parameter.is_array ? "an array of " : "a number of type ", parameter.dtype, ": ",
           error.what());
}

const lang::Value* Call::argument(std::string_view name) const {
    const std::size_t at = position_of(signature_, name);
    return at < values_.size() ? &values_[at] : nullptr;
}

std::vector<gantry_scalar> Call::counts() const {
    std::vector<gantry_scalar> counts;
    for (std::size_t at = 0; at < values_.size(); ++at) {
        if (signature_[at].is_array) {
            counts.push_back({.i = values_[at].as<lang::Array>()->size()});
        }
    }
    return counts;
}

void Call::launch(ProgramPtr program, const std::vector<gantry_scalar>& more) const {
    std::vector<graph::Port> ports;
    std::vector<const lang::Array*> written;
    for (std::size_t at = 0; at < values_.size(); ++at) {
        if (!signature_[at].is_array) {
            continue;
        }
        const auto* array = values_[at].as<lang::Array>();
        if (array->size() == 0) {  // No buffer is empty, so a stand-in takes its place.
            ports.push_back(graph::Port::read(graph::constant(DType::float32, 0, {1})));
        } else if (signature_[at].is_written) {
            // An "out" array is passed with its values too: what the code skips must not change.
            ports.push_back(graph::Port::modify(array->read_interleaved()));
            written.push_back(array);
        } else {
            ports.push_back(graph::Port::read(array->read_interleaved()));
        }
    }
    std::vector<gantry_scalar> scalars = numbers_;
    scalars.insert(scalars.end(), more.begin(), more.end());
    const graph::Nodes results = graph::external(name_, std::move(program), ports, scalars);
    for (std::size_t at = 0; at < written.size(); ++at) {
        written[at]->assign(is_complex(written[at]->dtype())
                                ? lang::Array::from_interleaved(results[at])
                                : lang::Array(results[at]));
    }
}

ProgramPtr watched(Device& device, const Watch& watch, const std::string& culprit, Launch launch) {
    Program program;
    // Code on a discrete GPU cannot crash the process, so no supervisor need hear of each launch.
    program.host_call = [&device, launch = std::move(launch),
                         watch = device.traits().has(GANTRY_FEATURE_DISCRETE) ? Watch{} : watch,
                         suspect = text(Watch::own_code, culprit, " on ", device.traits().id)](
                            gantry_buffer* const* buffers, const gantry_scalar* scalars) {
        device.wait();
        try {
            const Suspicion suspicion(watch, suspect);
            launch(buffers, scalars);
            device.wait();
        } catch (const DeviceError& error) {
            if (error.status() == GANTRY_OUT_OF_MEMORY) {
                throw;
            }
            fail(Fault::run_failed, suspect, " failed: ", error.what());
        }
    };
    return std::make_shared<Program>(std::move(program));
}

}  // namespace gantry::custom
