#include "conformance/checks.hpp"

#include <algorithm>

#include "gantry/evaluate.h"

namespace gantry::conformance {
namespace {

Bytes stale(std::int64_t bytes) { return Bytes(bytes + guard_bytes, guard_pattern); }

bool guard_holds(const Bytes& bytes) {
    return std::count(bytes.end() - guard_bytes, bytes.end(), guard_pattern) == guard_bytes;
}

}  // namespace

Bytes guarded(const Elements& elements, std::int64_t front_bytes) {
    const std::int64_t count = std::ssize(elements.values);
    Bytes bytes = stale(front_bytes + (count * gantry_type_bytes(elements.type)));
    for (std::int64_t at = 0; at < count; ++at) {
        gantry_store(elements.type, bytes.data() + front_bytes, at, elements.values[at]);
    }
    return bytes;
}

Outcome outcome_of(const std::function<void()>& check) {
    try {
        check();
        return {};
    } catch (const DeviceError& error) {
        const bool is_unsupported = error.status() == GANTRY_UNSUPPORTED;
        return {is_unsupported ? Verdict::unsupported : Verdict::failed, error.what()};
    } catch (const Error& error) {
        return {Verdict::failed, error.what()};
    }
}

BufferPtr upload(Device& device, std::span<const std::byte> bytes) {
    BufferPtr buffer = device.allocate(std::ssize(bytes));
    call_plugin(device.plugin().write, device.handle(), buffer->handle, 0, bytes.data(),
                bytes.size());
    return buffer;
}

Bytes download(Device& device, const Buffer& buffer) {
    Bytes bytes(buffer.bytes);
    device.read(buffer, 0, bytes);
    return bytes;
}

std::vector<gantry_buffer*> handles_of(const std::vector<BufferPtr>& buffers) {
    std::vector<gantry_buffer*> handles(buffers.size());
    std::ranges::transform(buffers, handles.begin(), &Buffer::handle);
    return handles;
}

void launch(Device& device, const Program& program, std::vector<gantry_buffer*> buffers,
            const gantry_scalar* scalars) {
    BufferPtr workspace;
    if (program.info.workspace_bytes > 0) {
        workspace = upload(device, stale(program.info.workspace_bytes));
        buffers.push_back(workspace->handle);
    }
    call_plugin(device.plugin().launch, device.handle(), program.handle, buffers.data(), scalars);
    require(!workspace || guard_holds(download(device, *workspace)),
            "it wrote past the end of its workspace");
}

Elements run_twice(Device& device, const Program& program, const std::vector<Elements>& inputs,
                   gantry_type type, std::int64_t count, bool keeps_inputs) {
    const auto run = [&] {
        std::vector<BufferPtr> buffers;
        buffers.reserve(inputs.size() + 1);
        for (const Elements& input : inputs) {
            buffers.push_back(upload(device, guarded(input)));
        }
        buffers.push_back(upload(device, stale(count * gantry_type_bytes(type))));
        launch(device, program, handles_of(buffers));
        for (std::size_t at = 0; at < inputs.size(); ++at) {
            const Bytes after = download(device, *buffers[at]);
            require(keeps_inputs ? after == guarded(inputs[at]) : guard_holds(after),
                    "it wrote to an input");
        }
        return download(device, *buffers.back());
    };
    const Bytes bytes = run();
    require(guard_holds(bytes), "it wrote past the end of its result");
    require(run() == bytes, "a second run gave other bits");
    Elements result{type, std::vector<gantry_scalar>(count)};
    for (std::int64_t at = 0; at < count; ++at) {
        result.values[at] = gantry_load(type, bytes.data(), at);
    }
    return result;
}

}  // namespace gantry::conformance
