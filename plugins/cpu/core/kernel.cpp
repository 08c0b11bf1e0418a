#include "core/kernel.hpp"

#include <functional>
#include <numeric>

namespace gantry::cpu {

Kernel::Kernel(const gantry_kernel& kernel)
    : flags(kernel.flags),
      grid_rank(static_cast<int>(kernel.grid_rank)),
      sweeps(static_cast<int>(kernel.sweeps)),
      scalar_count(static_cast<std::int64_t>(kernel.scalar_count)),
      extents(kernel.extents, kernel.extents + kernel.rank),
      buffers(kernel.buffers, kernel.buffers + kernel.buffer_count),
      views(kernel.views, kernel.views + kernel.view_count),
      code(kernel.instructions, kernel.instructions + kernel.instruction_count),
      repeats(kernel.repeats) {
    for (const Instruction& instruction : code) {
        const bool is_known =
            instruction.op <= GANTRY_OP_SHIFT ||
            (instruction.op >= GANTRY_OP_CAST && instruction.op < GANTRY_OP_COUNT);
        if (!is_known || instruction.type >= GANTRY_TYPE_COUNT) {
            throw plugin::Failure(GANTRY_UNSUPPORTED,
                                  "the kernel has an op or a type that is newer than this plugin");
        }
    }
}

Extents Kernel::extents_at(const gantry_scalar* scalars) const {
    Extents result{};
    for (int axis = 0; axis < rank(); ++axis) {
        result[axis] = scalars == nullptr ? extents[axis].value.i
                                          : plugin::value_at_launch(extents[axis], scalars).i;
    }
    return result;
}

std::vector<int> Kernel::find(gantry_op op) const {
    std::vector<int> found;
    for (int at = 0; at < size(); ++at) {
        if (code[at].op == op) {
            found.push_back(at);
        }
    }
    return found;
}

std::vector<int> Kernel::results_of(int sweep) const {
    std::vector<int> found;
    for (int at = 0; at < size(); ++at) {
        const Instruction& instruction = code[at];
        if ((instruction.op == GANTRY_OP_REDUCE && instruction.stage == sweep + 1) ||
            (instruction.op == GANTRY_OP_STORE && (instruction.stage == sweep || sweeps == 0))) {
            found.push_back(at);
        }
    }
    return found;
}

std::vector<int> Kernel::all_results() const {
    std::vector<int> found = find(GANTRY_OP_REDUCE);
    const std::vector<int> stores = find(GANTRY_OP_STORE);
    found.insert(found.end(), stores.begin(), stores.end());
    return found;
}

Marks Kernel::needed_by(const std::vector<int>& users, const Marks& known) const {
    Marks needed(code.size());
    std::vector<int> pending = users;
    while (!pending.empty()) {
        const Instruction& user = code[pending.back()];
        pending.pop_back();
        for (const int at : operands(user)) {
            if (at == GANTRY_NONE || needed[at]) {
                continue;
            }
            needed[at] = true;
            const bool is_known = !known.empty() && known[at];
            if (!is_known && code[at].op != GANTRY_OP_REDUCE && code[at].op != GANTRY_OP_SHIFT) {
                pending.push_back(at);
            }
        }
    }
    return needed;
}

std::vector<int> Kernel::count_uses(const Marks& users) const {
    std::vector<int> uses(code.size());
    for (int user = 0; user < size(); ++user) {
        for (const int at : operands(code[user])) {
            if (at != GANTRY_NONE && users[user]) {
                ++uses[at];
            }
        }
    }
    return uses;
}

gantry_op combining_op(gantry_combine combine, gantry_type type) {
    const bool is_bool = type == GANTRY_BOOL;
    switch (combine) {
        case GANTRY_COMBINE_SUM: return is_bool ? GANTRY_OP_OR : GANTRY_OP_ADD;
        case GANTRY_COMBINE_PRODUCT: return is_bool ? GANTRY_OP_AND : GANTRY_OP_MULTIPLY;
        case GANTRY_COMBINE_MIN: return is_bool ? GANTRY_OP_AND : GANTRY_OP_MINIMUM;
        default: return is_bool ? GANTRY_OP_OR : GANTRY_OP_MAXIMUM;
    }
}

std::int64_t count_points(const Extents& extents, int first, int last) {
    return std::accumulate(extents.begin() + first, extents.begin() + last, std::int64_t{1},
                           std::multiplies<>());
}

}  // namespace gantry::cpu
