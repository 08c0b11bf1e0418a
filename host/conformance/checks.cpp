#include "conformance/checks.hpp"

#include <algorithm>

#include "gantry/evaluate.h"

namespace gantry::conformance {
namespace {

const Bytes guard(256, std::byte{0xff});

Bytes guarded(std::int64_t bytes) { return Bytes(bytes + guard.size(), guard[0]); }

bool guard_holds(const Bytes& bytes) {
    return std::equal(guard.rbegin(), guard.rend(), bytes.rbegin());
}

Bytes guarded(const Elements& elements) {
    Bytes bytes = guarded(std::ssize(elements.values) * gantry_type_bytes(elements.type));
    for (std::int64_t at = 0; at < std::ssize(elements.values); ++at) {
        gantry_store(elements.type, bytes.data(), at, elements.values[at]);
    }
    return bytes;
}

}  // namespace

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

void launch(Device& device, const Program& program, std::vector<gantry_buffer*> buffers) {
    BufferPtr workspace;
    if (program.info.workspace_bytes > 0) {
        workspace = upload(device, guarded(program.info.workspace_bytes));
        buffers.push_back(workspace->handle);
    }
    call_plugin(device.plugin().launch, device.handle(), program.handle, buffers.data(), nullptr);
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
        buffers.push_back(upload(device, guarded(count * gantry_type_bytes(type))));
        std::vector<gantry_buffer*> handles(buffers.size());
        std::ranges::transform(buffers, handles.begin(), &Buffer::handle);
        launch(device, program, handles);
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
