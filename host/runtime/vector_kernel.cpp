#include "runtime/vector_kernel.hpp"

#include <algorithm>

#include "runtime/kernel.hpp"

namespace gantry {
namespace {

gantry_view whole(std::uint64_t buffer) {
    gantry_view view{.buffer = buffer, .offset = fixed_number(0)};
    std::ranges::fill(view.strides, fixed_number(0));
    std::ranges::fill(view.rolls, fixed_number(0));
    view.strides[0] = fixed_number(1);
    return view;
}

}  // namespace

VectorKernel::VectorKernel(Device& device, gantry_type type, std::int64_t count,
                           std::optional<gantry_op> op)
    : device_(device) {
    const std::uint8_t huge = count > INT32_MAX ? 1 : 0;
    const bool exact = device.traits().has(GANTRY_FEATURE_EXACT_MATH);
    Kernel kernel{.flags = (exact ? 0U : unsigned{GANTRY_KERNEL_FAST_MATH}) |
                           (huge == 0 ? 0U : unsigned{GANTRY_KERNEL_HUGE}),
                  .grid_rank = 1,
                  .extents = {fixed_number(count)},
                  .buffers = {{type, 1, 0, huge}, {type, 0, 1, huge}},
                  .views = {whole(0), whole(1)}};
    const auto add = [&](gantry_op step, std::int32_t a, std::int32_t b, std::int32_t view) {
        kernel.instructions.push_back({step, type, GANTRY_COMBINE_NONE, 0, 1, a, b, GANTRY_NONE,
                                       view, fixed_number(0), fixed_number(0)});
    };
    add(GANTRY_OP_LOAD, GANTRY_NONE, GANTRY_NONE, 0);
    if (op) {
        add(*op, 0, 0, GANTRY_NONE);
    }
    add(GANTRY_OP_STORE, GANTRY_NONE, op ? 1 : 0, 1);
    program_ = make_program(device, device.plugin().compile, kernel.abi());
    workspace_ = device.allocate(static_cast<std::int64_t>(program_->info.workspace_bytes));
}

void VectorKernel::launch(const Buffer& input, const Buffer& output) const {
    gantry_buffer* const buffers[] = {input.handle, output.handle, workspace_->handle};
    call_plugin(device_.plugin().launch, device_.handle(), program_->handle, buffers, nullptr);
}

}  // namespace gantry
