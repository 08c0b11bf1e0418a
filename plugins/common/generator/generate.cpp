#include "generator/generate.hpp"

#include "generator/form.hpp"
#include "generator/schedules.hpp"

namespace gantry::generator {
namespace {

void check_supported(const gantry_kernel& kernel, const Target& target) {
    for (const gantry_instruction& instruction : instructions(kernel)) {
        if (instruction.op >= GANTRY_OP_COUNT || instruction.type >= GANTRY_TYPE_COUNT) {
            throw plugin::Failure(GANTRY_UNSUPPORTED, "the kernel is newer than this plugin");
        }
        require_type(target, instruction.type);
        if (instruction.op == GANTRY_OP_STORE && instruction.combine != GANTRY_COMBINE_NONE &&
            gantry_type_bytes(instruction.type) == 8 && !target.atomics64) {
            throw plugin::Failure(GANTRY_UNSUPPORTED, "the device has no 64-bit atomics");
        }
    }
}

}  // namespace

void require_type(const Target& target, gantry_type type) {
    if (type == GANTRY_FLOAT64 && !target.float64) {
        throw plugin::Failure(GANTRY_UNSUPPORTED, "the device has no float64");
    }
}

Program generate(const gantry_kernel& kernel, const Target& target) {
    check_supported(kernel, target);
    if (kernel.rank > kernel.grid_rank) {
        return reduction(kernel, target);
    }
    if (!find_all(kernel, GANTRY_OP_SHIFT).empty()) {
        return stencil_passes(kernel, target);
    }
    if (!is_repeated(kernel)) {
        for (const auto schedule : {tallying, transposing}) {
            if (std::optional<Program> program = schedule(kernel, target)) {
                return *std::move(program);
            }
        }
    }
    return elementwise(kernel, target);
}

}  // namespace gantry::generator
