#include "plan/tidy.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace gantry::plan {
namespace {

bool names_an_axis(const gantry_instruction& instruction) {
    return instruction.op == GANTRY_OP_INDEX || instruction.op == GANTRY_OP_INSIDE ||
           instruction.op == GANTRY_OP_SHIFT;
}

// Sorts axes by falling stride in the first view, met by `op`, that runs along all of them.
void follow_memory(std::vector<int>& axes, const Kernel& kernel, gantry_op op) {
    for (const gantry_instruction& instruction : kernel.instructions) {
        if (instruction.op != op) {
            continue;
        }
        const auto stride = [&](int axis) {
            return std::abs(kernel.views[instruction.target].strides[axis].value.i);
        };
        if (std::ranges::count(axes, 0, stride) == 0) {
            std::ranges::stable_sort(axes, std::greater{}, stride);
            return;
        }
    }
}

bool can_merge(const Kernel& kernel, int outer, int inner) {
    const auto tells_apart = [&](const gantry_instruction& instruction) {
        return names_an_axis(instruction) &&
               (instruction.target == outer || instruction.target == inner);
    };
    const auto runs_on = [&](const gantry_view& view) {
        return view.rolls[outer].value.i == 0 && view.rolls[inner].value.i == 0 &&
               view.strides[outer].value.i ==
                   view.strides[inner].value.i * kernel.extents[inner].value.i;
    };
    return std::ranges::none_of(kernel.instructions, tells_apart) &&
           std::ranges::all_of(kernel.views, runs_on);
}

// Each new axis stands for a run of old ones.
void renumber_axes(Kernel& kernel, const std::vector<std::vector<int>>& runs) {
    std::vector<int> new_axis(kernel.extents.size(), GANTRY_NONE);
    std::vector<gantry_number> extents(runs.size(), fixed_number(1));
    for (std::size_t axis = 0; axis < runs.size(); ++axis) {
        for (const int old_axis : runs[axis]) {
            new_axis[old_axis] = static_cast<int>(axis);
            extents[axis].value.i *= kernel.extents[old_axis].value.i;
        }
    }
    for (gantry_view& view : kernel.views) {
        const gantry_view old = view;
        for (std::size_t axis = 0; axis < new_axis.size(); ++axis) {
            const bool is_kept = axis < runs.size();
            view.strides[axis] = is_kept ? old.strides[runs[axis].back()] : fixed_number(0);
            view.rolls[axis] = is_kept ? old.rolls[runs[axis].back()] : fixed_number(0);
        }
    }
    for (gantry_instruction& instruction : kernel.instructions) {
        const Axes old_axes = std::exchange(instruction.varies, 0);
        for (int axis = 0; axis < std::ssize(new_axis); ++axis) {
            instruction.varies |= has_axis(old_axes, axis) ? 1U << new_axis[axis] : 0;
        }
        if (names_an_axis(instruction)) {
            instruction.target = new_axis[instruction.target];
        }
    }
    kernel.extents = std::move(extents);
}

}  // namespace

void drop_dead_code(std::vector<gantry_instruction>& code) {
    std::vector<int> numbers(code.size(), GANTRY_NONE);
    std::vector<int> pending;
    for (int position = 0; position < std::ssize(code); ++position) {
        if (code[position].op == GANTRY_OP_STORE) {
            pending.push_back(position);
        }
    }
    while (!pending.empty()) {
        const int position = pending.back();
        pending.pop_back();
        if (position != GANTRY_NONE && std::exchange(numbers[position], 0) == GANTRY_NONE) {
            pending.insert(pending.end(), {code[position].a, code[position].b, code[position].c});
        }
    }
    int kept = 0;
    for (std::size_t position = 0; position < code.size(); ++position) {
        if (numbers[position] != GANTRY_NONE) {
            code[kept] = code[position];
            numbers[position] = kept++;
        }
    }
    code.resize(kept);
    for (gantry_instruction& instruction : code) {
        for (std::int32_t* operand : {&instruction.a, &instruction.b, &instruction.c}) {
            *operand = *operand == GANTRY_NONE ? GANTRY_NONE : numbers[*operand];
        }
    }
}

void arrange_axes(Kernel& kernel, Axes inner) {
    Axes used = 0;
    bool reduces = false;
    bool order_matters = false;
    for (const gantry_instruction& instruction : kernel.instructions) {
        used |= instruction.varies;
        reduces = reduces || instruction.op == GANTRY_OP_REDUCE;
        order_matters = order_matters || instruction.combine >= GANTRY_COMBINE_ARGMIN;
    }
    std::vector<int> grid_axes;
    std::vector<int> inner_axes;
    for (int axis = 0; axis < std::ssize(kernel.extents); ++axis) {
        // A kernel that has lost its reductions may still store along some of its inner axes.
        if (has_axis(inner, axis) && (reduces || (used & inner) != 0)) {
            inner_axes.push_back(axis);
        } else if (has_axis(used, axis)) {
            grid_axes.push_back(axis);
        }
    }
    follow_memory(grid_axes, kernel, GANTRY_OP_STORE);
    if (!order_matters) {
        follow_memory(inner_axes, kernel, GANTRY_OP_LOAD);
    }

    std::vector<std::vector<int>> runs;
    const auto append = [&](const std::vector<int>& axes) {
        for (const int axis : axes) {
            if (axis == axes.front() || !can_merge(kernel, runs.back().back(), axis)) {
                runs.emplace_back();
            }
            runs.back().push_back(axis);
        }
    };
    append(grid_axes);
    kernel.grid_rank = static_cast<std::uint32_t>(runs.size());
    append(inner_axes);
    renumber_axes(kernel, runs);

    double points = 1;
    for (const gantry_number& extent : kernel.extents) {
        points *= static_cast<double>(extent.value.i);
    }
    kernel.flags |= points > INT32_MAX ? GANTRY_KERNEL_HUGE : 0;
}

void assign_store_stages(Kernel& kernel) {
    const Axes inner = ~0U << kernel.grid_rank;
    int sweeps = kernel.extents.size() > kernel.grid_rank ? 1 : 0;
    for (const gantry_instruction& instruction : kernel.instructions) {
        if (instruction.op == GANTRY_OP_REDUCE) {
            sweeps = std::max<int>(sweeps, instruction.stage);
        } else if (instruction.op == GANTRY_OP_STORE && (instruction.varies & inner) != 0) {
            for (const int operand : {instruction.a, instruction.b, instruction.c}) {
                if (operand != GANTRY_NONE) {
                    sweeps = std::max(sweeps, kernel.instructions[operand].stage + 1);
                }
            }
        }
    }
    kernel.sweeps = sweeps;
    for (gantry_instruction& instruction : kernel.instructions) {
        if (instruction.op == GANTRY_OP_STORE) {
            instruction.stage =
                kernel.is_repeated() ? 2 : sweeps - ((instruction.varies & inner) != 0 ? 1 : 0);
        }
    }
}

}  // namespace gantry::plan
