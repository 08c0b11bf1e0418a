#include "runtime/vector_kernel.hpp"

#include <algorithm>

namespace gantry {
namespace {

constexpr gantry_number fixed(std::int64_t value) { return {{.i = value}, GANTRY_NONE}; }

gantry_view whole(std::uint64_t buffer) {
    gantry_view view{.buffer = buffer, .offset = fixed(0)};
    std::ranges::fill(view.strides, fixed(0));
    std::ranges::fill(view.rolls, fixed(0));
    view.strides[0] = fixed(1);
    return view;
}

}  // namespace

VectorKernel::VectorKernel(Device& device, gantry_type type, std::int64_t count,
                           std::optional<gantry_op> op)
    : device_(device) {
    std::vector<gantry_instruction> code;
    const auto add = [&](gantry_op step, std::int32_t a, std::int32_t b, std::int32_t view) {
        code.push_back(
            {step, type, GANTRY_COMBINE_NONE, 0, 1, a, b, GANTRY_NONE, view, fixed(0), fixed(0)});
    };
    add(GANTRY_OP_LOAD, GANTRY_NONE, GANTRY_NONE, 0);
    if (op) {
        add(*op, 0, 0, GANTRY_NONE);
    }
    add(GANTRY_OP_STORE, GANTRY_NONE, op ? 1 : 0, 1);

    const std::uint8_t huge = count > INT32_MAX ? 1 : 0;
    const gantry_number extent = fixed(count);
    const gantry_buffer_use uses[] = {{type, 1, 0, huge}, {type, 0, 1, huge}};
    const gantry_view views[] = {whole(0), whole(1)};
    const bool exact = device.traits().has(GANTRY_FEATURE_EXACT_MATH);
    const gantry_kernel kernel{.size = sizeof kernel,
                               .flags = (exact ? 0U : unsigned{GANTRY_KERNEL_FAST_MATH}) |
                                        (huge == 0 ? 0U : unsigned{GANTRY_KERNEL_HUGE}),
                               .rank = 1,
                               .grid_rank = 1,
                               .buffer_count = 2,
                               .view_count = 2,
                               .instruction_count = static_cast<std::uint32_t>(code.size()),
                               .extents = &extent,
                               .buffers = uses,
                               .views = views,
                               .instructions = code.data(),
                               .repeats = fixed(1)};
    program_ = make_program(device, device.plugin().compile, kernel);
    workspace_ = device.allocate(static_cast<std::int64_t>(program_->info.workspace_bytes));
}

void VectorKernel::launch(const Buffer& input, const Buffer& output) const {
    gantry_buffer* const buffers[] = {input.handle, output.handle, workspace_->handle};
    call_plugin(device_.plugin().launch, device_.handle(), program_->handle, buffers, nullptr);
}

}  // namespace gantry
