#include "custom/offer.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "gantry/ext/interop.h"
#include "lang/values/session.hpp"

namespace gantry::custom {
namespace {

// The launch's scalars are the numbers, and then the arrays' element counts.
std::vector<gantry_argument> arguments_of(const Signature& signature, Device& device,
                                          const gantry_ext_interop& interop,
                                          gantry_buffer* const* buffers,
                                          const gantry_scalar* scalars) {
    const gantry_scalar* counts =
        scalars + std::ranges::count(signature, false, &Parameter::is_array);
    std::vector<gantry_argument> arguments;
    for (const Parameter& parameter : signature) {
        if (parameter.is_array) {
            arguments.push_back({{}, interop.address(device.handle(), *buffers++), (counts++)->i});
        } else {
            arguments.push_back({*scalars++});
        }
    }
    return arguments;
}

}  // namespace

std::vector<JsonNode> Offer::entries_of(const Plugin& plugin) {
    const std::string& functions = plugin.manifest().functions;
    if (functions.empty()) {
        return {};
    }
    return JsonNode::parse(functions, text("the functions of ", to_utf8(plugin.file()))).members();
}

Offer::Offer(std::shared_ptr<Plugin> plugin, const JsonNode& entry)
    : plugin_(std::move(plugin)),
      name_(entry.key()),
      device_(entry.require("device").as_string()),
      signature_(parse_signature(entry.require("args"))) {}

gantry_function Offer::find() const {
    const auto* functions = static_cast<const gantry_ext_functions*>(
        plugin_->table().get_extension(nullptr, GANTRY_EXT_FUNCTIONS));
    const gantry_function function =
        functions != nullptr ? functions->find(name_.c_str()) : nullptr;
    if (function == nullptr) {
        fail(Fault::device_unfit, to_utf8(plugin_->file()), " lists the function ", name_,
             " in its manifest, but does not give it through " GANTRY_EXT_FUNCTIONS);
    }
    return function;
}

ProgramPtr Offer::prepare(Device& device) const {
    const auto* interop = device.extension<gantry_ext_interop>(GANTRY_EXT_INTEROP);
    if (interop == nullptr) {
        fail(Fault::device_unfit, device.traits().id, " does not share its memory with ", name_);
    }
    return watched(
        device, plugin_->watch(), text("call of ", name_, " in ", to_utf8(plugin_->file())),
        [&device, interop, function = find(), signature = signature_](
            gantry_buffer* const* buffers, const gantry_scalar* scalars) {
            const std::vector<gantry_argument> arguments =
                arguments_of(signature, device, *interop, buffers, scalars);
            const gantry_call call{sizeof call, static_cast<std::uint32_t>(arguments.size()),
                                   arguments.data(), interop->stream(device.handle())};
            call_plugin(function, &call);
        });
}

void Offer::launch(const Call& call) const {
    const auto make = [&](Device& device) { return is_dry(device) ? stand_in() : prepare(device); };
    call.launch(lang::session().backend().prepared("function " + name_, make), call.counts());
}

}  // namespace gantry::custom
