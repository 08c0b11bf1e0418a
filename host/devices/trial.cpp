#include "devices/trial.hpp"

#include <algorithm>
#include <numeric>

namespace gantry {
namespace {

constexpr std::int64_t length = 256;

constexpr gantry_number fixed(std::int64_t value) { return {{.i = value}, GANTRY_NONE}; }

gantry_view whole(std::uint64_t buffer) {
    gantry_view view{.buffer = buffer, .offset = fixed(0)};
    std::ranges::fill(view.strides, fixed(0));
    std::ranges::fill(view.rolls, fixed(0));
    view.strides[0] = fixed(1);
    return view;
}

gantry_instruction step(gantry_op op, std::int32_t a, std::int32_t b, std::int32_t view) {
    return {op,       GANTRY_FLOAT32, GANTRY_COMBINE_NONE, 0, 1, a, b, GANTRY_NONE, view,
            fixed(0), fixed(0)};
}

// output[i] = input[i] * input[i]
void launch_squares(Device& device, const Buffer& input, const Buffer& output) {
    const gantry_number extent = fixed(length);
    const gantry_buffer_use uses[] = {{GANTRY_FLOAT32, 1, 0, 0}, {GANTRY_FLOAT32, 0, 1, 0}};
    const gantry_view views[] = {whole(0), whole(1)};
    const gantry_instruction code[] = {step(GANTRY_OP_LOAD, GANTRY_NONE, GANTRY_NONE, 0),
                                       step(GANTRY_OP_MULTIPLY, 0, 0, GANTRY_NONE),
                                       step(GANTRY_OP_STORE, GANTRY_NONE, 1, 1)};
    const bool exact = device.traits().has(GANTRY_FEATURE_EXACT_MATH);
    const gantry_kernel kernel{.size = sizeof kernel,
                               .flags = exact ? 0U : unsigned{GANTRY_KERNEL_FAST_MATH},
                               .rank = 1,
                               .grid_rank = 1,
                               .buffer_count = 2,
                               .view_count = 2,
                               .instruction_count = 3,
                               .extents = &extent,
                               .buffers = uses,
                               .views = views,
                               .instructions = code,
                               .repeats = fixed(1)};
    const gantry_plugin& plugin = device.plugin();
    gantry_program* compiled = nullptr;
    gantry_program_info info{.size = sizeof info};
    call_plugin(plugin.compile, device.handle(), &kernel, &compiled, &info);
    const std::shared_ptr<gantry_program> program(
        compiled, [&](gantry_program* handle) { plugin.unload(device.handle(), handle); });

    const BufferPtr workspace = device.allocate(static_cast<std::int64_t>(info.workspace_bytes));
    gantry_buffer* const buffers[] = {input.handle, output.handle, workspace->handle};
    call_plugin(plugin.launch, device.handle(), compiled, buffers, nullptr);
    device.wait();
}

}  // namespace

void run_trial_kernel(Device& device) {
    HostArray numbers = HostArray::allocate(DType::float32, {length});
    const std::span<float> elements = numbers.elements<float>();
    std::iota(elements.begin(), elements.end(), 0.0F);
    const DeviceArray input = device.upload(numbers);
    const DeviceArray output = device.upload(numbers);
    launch_squares(device, *input.buffer, *output.buffer);

    const HostArray squares = device.download(output);
    for (std::size_t i = 0; i < elements.size(); ++i) {
        if (const float square = squares.elements<float>()[i];
            square != elements[i] * elements[i]) {
            fail(Fault::device_crashed, "it computes ", i, " * ", i, " as ", square);
        }
    }
}

}  // namespace gantry
