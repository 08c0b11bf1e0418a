#include "run/bound_arrays.hpp"

#include "gantry/ext/interop.h"

namespace gantry {

BufferPtr BoundArrays::wrap(const std::string& name, const Binding& binding) {
    Device& device = seat_.device();
    if (!binding.device.empty() && binding.device != device.traits().id) {
        fail(Fault::device_unfit, name, " is bound to memory on ", binding.device);
    }
    const bool reachable =
        !binding.device.empty() || (device.traits().has(GANTRY_FEATURE_HOST_MEMORY) &&
                                    reinterpret_cast<std::uintptr_t>(binding.address) % 16 == 0 &&
                                    device.extension<gantry_ext_interop>(GANTRY_EXT_INTEROP));
    const std::int64_t bytes = binding.bytes();
    return reachable && bytes > 0 ? device.wrap(binding.address, bytes, nullptr) : nullptr;
}

void BoundArrays::add_inputs(DeviceArrays& inputs, bool may_write) {
    for (const auto& [name, binding] : bindings_) {
        BufferPtr buffer = wrap(name, binding);
        if (!binding.read) {
            continue;
        }
        if (!buffer) {
            inputs[name] = seat_.device().upload(binding.on_host());
            continue;
        }
        if (binding.written && may_write) {
            lent_[name] = buffer;
        } else {
            guarded_.push_back(buffer);
        }
        inputs[name] = {binding.dtype, binding.shape, std::move(buffer)};
    }
}

void BoundArrays::check(const DeviceArrays& outputs) const {
    for (const auto& [name, binding] : bindings_) {
        if (!binding.written) {
            continue;
        }
        const DeviceArray& output = outputs.at(name);
        if (output.dtype != binding.dtype || output.shape != binding.shape) {
            refuse(name, " ends as ", output.dtype, ' ', shape_text(output.shape),
                   ", but is bound to ", binding.dtype, ' ', shape_text(binding.shape));
        }
    }
}

void BoundArrays::store(DeviceArrays& outputs) {
    Device& device = seat_.device();
    // After `a, b = b, a`, each lies in the memory that the other is about to be stored in.
    for (auto& [name, output] : outputs) {
        for (const auto& [owner, memory] : lent_) {
            if (owner != name && output.buffer == memory.lock()) {
                BufferPtr fresh = device.allocate(output.buffer->bytes);
                seat_.copy(output, *fresh);
                output.buffer = std::move(fresh);
            }
        }
    }
    for (const auto& [name, binding] : bindings_) {
        if (!binding.written) {
            continue;
        }
        const DeviceArray& output = outputs.at(name);
        if (const auto lent = lent_.find(name);
            lent != lent_.end() && lent->second.lock() == output.buffer) {
            continue;
        }
        if (const BufferPtr destination = wrap(name, binding)) {
            seat_.copy(output, *destination);
            device.wait();
        } else {
            device.read(*output.buffer, 0, binding.on_host().elements<std::byte>());
        }
    }
}

}  // namespace gantry
