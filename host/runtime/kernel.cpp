#include "runtime/kernel.hpp"

#include <algorithm>

namespace gantry {

gantry_kernel Kernel::abi() const {
    const auto count = [](const auto& items) { return static_cast<std::uint32_t>(items.size()); };
    return {.size = sizeof(gantry_kernel),
            .flags = flags,
            .rank = count(extents),
            .grid_rank = grid_rank,
            .sweeps = sweeps,
            .buffer_count = count(buffers),
            .view_count = count(views),
            .instruction_count = count(instructions),
            .scalar_count = scalar_count,
            .extents = extents.data(),
            .buffers = buffers.data(),
            .views = views.data(),
            .instructions = instructions.data(),
            .repeats = repeats};
}

bool Kernel::is_stencil() const {
    return std::ranges::count(instructions, GANTRY_OP_SHIFT, &gantry_instruction::op) != 0;
}

}  // namespace gantry
