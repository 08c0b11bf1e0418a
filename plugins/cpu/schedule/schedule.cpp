#include "schedule/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/program.hpp"
#include "schedule/prefetch.hpp"

namespace gantry::cpu {
namespace {

constexpr int register_count = 16;
constexpr int narrow_lanes = 8;
constexpr int most_unrolled_instructions = 400;
constexpr double nanoseconds_per_instruction = 0.12;

// Each lane adds at most this many floats in a row, as a pairwise sum's leaves do.
constexpr std::int64_t longest_running_sum = 128;
constexpr std::int64_t longest_chunk = 1 << 16;

int registers_of(const Kernel& kernel, const Instruction& instruction) {
    const bool compares =
        instruction.op >= GANTRY_OP_EQUAL && instruction.op <= GANTRY_OP_LESS_EQUAL;
    const gantry_type type = compares || instruction.op == GANTRY_OP_REDUCE
                                 ? kernel.code[instruction.a].type
                                 : instruction.type;
    return gantry_type_bytes(type) == 8 ? 2 : 1;
}

double typical_steps(const Kernel& kernel) {
    return kernel.is_repeated()
               ? static_cast<double>(std::max<std::int64_t>(kernel.repeats.value.i, 1))
               : 1;
}

// For eight lanes along `axis`.
double access_cost(const Kernel& kernel, const Instruction& access, int axis) {
    const gantry_number& stride = kernel.views[access.target].strides[axis];
    const bool is_indexed = access.a != GANTRY_NONE && varies_along(kernel.code[access.a], axis);
    const bool is_store = access.op == GANTRY_OP_STORE;
    if (is_store && access.c != GANTRY_NONE && !is_indexed && is_zero(stride)) {
        return 3;  // It raises a flag, which is rare.
    }
    if (!is_indexed && plugin::is_fixed(stride) && access.combine == GANTRY_COMBINE_NONE) {
        if (stride.value.i == 1 || (stride.value.i == 0 && !is_store)) {
            return 1.5 * registers_of(kernel, access);
        }
        if (!is_store && (stride.value.i == -1 || stride.value.i == 2)) {
            return 5.0 * registers_of(kernel, access);
        }
    }
    // Indices that are neighbours in C order often point to neighbours too.
    const bool leaves_the_line = std::abs(stride.value.i) * gantry_type_bytes(access.type) >= 64 ||
                                 (is_indexed && (access.varies >> axis) > 1);
    return (is_store ? 24 : 14) * (leaves_the_line ? 2 : 1);
}

// The instructions that the whole kernel would take with this vector axis.
double total_cost(const Kernel& kernel, int vector_axis) {
    const Schedule schedule{vector_axis};
    const Extents extents = kernel.extents_at(nullptr);
    std::vector<int> order = schedule.loop_order(0, kernel.grid_rank);
    std::ranges::copy(schedule.loop_order(kernel.grid_rank, kernel.rank()),
                      std::back_inserter(order));
    std::vector<double> turns{1};  // Of the body at each depth.
    double total = 0;
    for (const int axis : order) {
        const bool is_vector = axis == vector_axis;
        total += turns.back() * (is_vector ? 24 : 6);
        turns.push_back(turns.back() *
                        static_cast<double>(is_vector ? divide_up(extents[axis], narrow_lanes)
                                                      : extents[axis]));
    }
    for (const Instruction& instruction : kernel.code) {
        int depth = kernel.rank();
        while (depth > 0 && !varies_along(instruction, order[depth - 1])) {
            --depth;
        }
        double cost = cost_of(instruction);
        if (vector_axis == GANTRY_NONE && is_access(instruction)) {
            cost += 2;  // For its address.
        } else if (varies_along(instruction, vector_axis)) {
            cost = is_access(instruction) ? access_cost(kernel, instruction, vector_axis)
                                          : cost * registers_of(kernel, instruction);
        }
        if (instruction.op == GANTRY_OP_REDUCE) {
            total += schedule.reduces_across_lanes(kernel) ? turns[depth] * 40 : 0;
            depth = kernel.rank();
        }
        total += turns[depth] * cost * (instruction.stage == 1 ? typical_steps(kernel) : 1);
    }
    return total;
}

int cheapest_axis(const Kernel& kernel) {
    // Positions are counted in the order of the loops, which must then be C order.
    const bool keeps_inner_order = std::ranges::any_of(kernel.code, [](const Instruction& each) {
        return each.op == GANTRY_OP_REDUCE && finds_position(each.combine);
    });
    int best = GANTRY_NONE;
    double least = total_cost(kernel, best);
    for (int axis = kernel.rank() - 1; axis >= 0; --axis) {
        if (keeps_inner_order && axis >= kernel.grid_rank && axis != kernel.rank() - 1) {
            continue;
        }
        // An extent that is given at launch may be far longer than it was this time.
        const bool may_grow = best == GANTRY_NONE && !plugin::is_fixed(kernel.extents[axis]);
        if (const double cost = total_cost(kernel, axis); cost < least || may_grow) {
            best = axis;
            least = cost;
        }
    }
    return best;
}

// What the innermost loop holds in registers.
struct Pressure {
    int per_eight_lanes = 1;
    int besides = 1;
    int instructions = 0;
    bool has_functions = false;
    bool calls = false;
    bool has_wide_lanes = false;
};

bool is_inline_function(const Instruction& instruction) {
    return instruction.op == GANTRY_OP_EXP || instruction.op == GANTRY_OP_LOG ||
           instruction.op == GANTRY_OP_TANH ||
           ((instruction.op == GANTRY_OP_ERF || instruction.op == GANTRY_OP_POW) &&
            instruction.type == GANTRY_FLOAT32);
}

void add_loop_pressure(const Kernel& kernel, const Schedule& schedule,
                       const std::vector<int>& results, Pressure& pressure) {
    const auto width = [&](int at) {
        const Instruction& value = kernel.code[at];
        const bool is_hot = kernel.is_repeated()
                                ? value.stage == 1
                                : kernel.sweeps == 0 || (value.varies & kernel.inner_axes()) != 0;
        return is_hot && varies_along(value, schedule.vector_axis) ? registers_of(kernel, value)
                                                                   : 0;
    };
    const std::vector<int> uses = kernel.count_uses(kernel.needed_by(results));
    // A plain load with one user is that user's memory operand.
    const auto held = [&](int at) {
        const Instruction& value = kernel.code[at];
        return value.op == GANTRY_OP_LOAD && value.a == GANTRY_NONE && uses[at] <= 1 ? 0
                                                                                     : width(at);
    };
    Marks live(kernel.code.size());
    int count = 0;
    const auto need = [&](int at) {
        if (at != GANTRY_NONE && !live[at]) {
            live[at] = true;
            count += held(at);
        }
    };
    int accumulators = 0;
    for (const int at : results) {
        const Instruction& result = kernel.code[at];
        std::ranges::for_each(operands(result), need);
        if (result.op == GANTRY_OP_REDUCE) {
            const int variables = finds_position(result.combine) ? 2 : 1;
            const bool is_shared = schedule.reduces_across_lanes(kernel);
            (is_shared ? pressure.besides : accumulators) +=
                variables * (is_shared ? 1 : registers_of(kernel, result));
        }
    }
    for (const int at : kernel.find(GANTRY_OP_CARRY)) {
        need(kernel.code[at].b);
    }
    for (int at = kernel.size() - 1; at >= 0; --at) {
        const Instruction& value = kernel.code[at];
        if (!live[at] || width(at) == 0 || value.op == GANTRY_OP_CARRY) {
            continue;
        }
        const int temporaries = is_inline_function(value) ? 3 * width(at) : 0;
        pressure.per_eight_lanes = std::max(
            pressure.per_eight_lanes, accumulators + std::max(count, width(at)) + temporaries);
        pressure.instructions += is_inline_function(value) ? 20 : 1;
        pressure.has_functions |= value.op >= GANTRY_OP_EXP;
        pressure.calls |= value.op >= GANTRY_OP_EXP && !is_inline_function(value);
        pressure.has_wide_lanes |= width(at) == 2 && gantry_type_is_float(value.type) != 0;
        pressure.has_wide_lanes |= value.op == GANTRY_OP_POW;  // It is found in float64.
        count -= held(at);
        std::ranges::for_each(operands(value), need);
    }
}

bool suits_byte_lanes(const Kernel& kernel, int axis) {
    constexpr std::array ops{GANTRY_OP_CONSTANT, GANTRY_OP_CAST,       GANTRY_OP_BITCAST,
                             GANTRY_OP_SELECT,   GANTRY_OP_EQUAL,      GANTRY_OP_NOT_EQUAL,
                             GANTRY_OP_LESS,     GANTRY_OP_LESS_EQUAL, GANTRY_OP_ADD,
                             GANTRY_OP_SUBTRACT, GANTRY_OP_MINIMUM,    GANTRY_OP_MAXIMUM,
                             GANTRY_OP_NEGATE,   GANTRY_OP_ABS,        GANTRY_OP_AND,
                             GANTRY_OP_OR,       GANTRY_OP_XOR,        GANTRY_OP_NOT};
    const auto suits = [&](const Instruction& each) {
        if (each.op == GANTRY_OP_REDUCE) {
            return each.combine != GANTRY_COMBINE_PRODUCT;
        }
        if (!is_access(each)) {
            return std::ranges::count(ops, each.op) != 0;
        }
        const bool is_outside_the_lanes =
            !varies_along(each, axis) && (each.op == GANTRY_OP_LOAD || axis >= kernel.grid_rank);
        return each.a == GANTRY_NONE && each.c == GANTRY_NONE &&
               (is_one(kernel.views[each.target].strides[axis]) || is_outside_the_lanes);
    };
    return kernel.extents[axis].value.i >= 64 &&
           std::ranges::all_of(kernel.code, [&](const Instruction& each) {
               return gantry_type_bytes(each.type) == 1 && suits(each);
           });
}

// Gathers that do not wait for one another overlap from turn to turn, and wider turns only swell
// the code.
bool has_independent_gathers(const Kernel& kernel, int axis) {
    std::vector<int> gathers = kernel.find(GANTRY_OP_LOAD);
    std::erase_if(gathers, [&](int at) {
        return kernel.code[at].a == GANTRY_NONE ||
               !varies_along(kernel.code[kernel.code[at].a], axis);
    });
    const Marks addresses = kernel.needed_by(gathers);
    return !gathers.empty() && std::ranges::none_of(gathers, [&](int at) { return addresses[at]; });
}

void choose_lanes(const Kernel& kernel, double nanoseconds, Schedule& schedule) {
    Pressure pressure;
    for (int sweep = 0; sweep < std::max(kernel.sweeps, 1); ++sweep) {
        Pressure more;
        add_loop_pressure(kernel, schedule, kernel.results_of(sweep), more);
        pressure = {std::max(pressure.per_eight_lanes, more.per_eight_lanes),
                    std::max(pressure.besides, more.besides),
                    pressure.instructions + more.instructions,
                    pressure.has_functions || more.has_functions,
                    pressure.calls || more.calls,
                    pressure.has_wide_lanes || more.has_wide_lanes};
    }
    const gantry_number& extent = kernel.extents[schedule.vector_axis];
    const int room = register_count - pressure.besides;
    // A function is a long chain of steps that each wait for the last, so it is worth some spills
    // to have four registers' worth under way.
    const int least_groups = !pressure.has_functions ? 1 : pressure.has_wide_lanes ? 2 : 4;
    const bool stays_narrow =
        pressure.instructions > most_unrolled_instructions ||
        (!pressure.has_functions && has_independent_gathers(kernel, schedule.vector_axis));
    int groups = stays_narrow ? 1 : std::clamp(room / pressure.per_eight_lanes, least_groups, 4);
    schedule.has_byte_lanes = suits_byte_lanes(kernel, schedule.vector_axis);
    const int group_lanes = schedule.has_byte_lanes ? 4 * narrow_lanes : narrow_lanes;
    // Whole groups that are left to the tail loop should be few.
    const std::int64_t whole_groups = extent.value.i / group_lanes;
    while (groups > 1 && plugin::is_fixed(extent) && whole_groups % groups > whole_groups / 8) {
        --groups;
    }
    const bool is_crowded =
        pressure.has_wide_lanes && !pressure.has_functions && pressure.per_eight_lanes > room + 4;
    schedule.lanes = is_crowded ? narrow_lanes / 2 : groups * group_lanes;
    schedule.tail_lanes = pressure.has_wide_lanes ? narrow_lanes / 2 : group_lanes;
    const int used = schedule.lanes * pressure.per_eight_lanes / group_lanes;
    schedule.spare_registers = pressure.calls ? 0 : std::max(room - used, 0);

    const bool is_rolled = std::ranges::any_of(kernel.views, [&](const gantry_view& view) {
        return !is_zero(view.rolls[schedule.vector_axis]);
    });
    if (std::ranges::all_of(kernel.extents, plugin::is_fixed)) {
        schedule.has_main_loop =
            extent.value.i >= schedule.lanes && nanoseconds > least_unrolled_nanoseconds;
        schedule.has_tail_loop =
            !schedule.has_main_loop || is_rolled || extent.value.i % schedule.lanes != 0;
    }
    if (!schedule.has_main_loop) {
        schedule.lanes = schedule.tail_lanes;
    }
}

std::int64_t choose_chunk(const Kernel& kernel, const Schedule& schedule) {
    const bool across = schedule.reduces_across_lanes(kernel);
    std::int64_t chunk = longest_chunk;
    for (const Instruction& each : kernel.code) {
        if (each.op == GANTRY_OP_REDUCE && each.combine == GANTRY_COMBINE_SUM &&
            gantry_type_is_float(each.type) != 0) {
            const std::int64_t turn =
                across ? std::min<std::int64_t>(schedule.lanes,
                                                kernel.extents[schedule.vector_axis].value.i)
                       : 1;
            chunk = std::min(chunk, longest_running_sum * turn);
        }
        // Columns are read a few rows at a time, so that memory is read nearly in order.
        if (!across && is_access(each) && varies_along(each, schedule.vector_axis) &&
            varies_along(each, kernel.rank() - 1)) {
            const std::int64_t pitch =
                std::abs(kernel.views[each.target].strides[kernel.rank() - 1].value.i) *
                gantry_type_bytes(each.type);
            chunk = std::min(chunk,
                             std::max<std::int64_t>(8192 / std::max<std::int64_t>(pitch, 1), 16));
        }
    }
    return chunk;
}

double bytes_moved(const Kernel& kernel) {
    std::vector<double> most(kernel.buffers.size());
    for (const Instruction& each : kernel.code) {
        if (is_access(each)) {
            double& entry = most[kernel.views[each.target].buffer];
            entry = std::max(entry, bytes_reached(kernel, each));
        }
    }
    return std::accumulate(most.begin(), most.end(), 0.0);
}

}  // namespace

double cost_of(const Instruction& instruction) {
    switch (instruction.op) {
        case GANTRY_OP_CONSTANT:
        case GANTRY_OP_CARRY: return 0;
        case GANTRY_OP_LOAD:
        case GANTRY_OP_STORE: return instruction.a == GANTRY_NONE ? 1 : 6;
        case GANTRY_OP_DIVIDE:
        case GANTRY_OP_SQRT: return 10;
        case GANTRY_OP_REMAINDER: return 60;
        default: break;
    }
    if (instruction.op >= GANTRY_OP_EXP) {
        return is_inline_function(instruction) && instruction.op != GANTRY_OP_POW ? 25 : 60;
    }
    return 1;
}

std::vector<int> Schedule::loop_order(int first, int last) const {
    std::vector<int> order(last - first);
    std::iota(order.begin(), order.end(), first);
    if (vector_axis >= first && vector_axis < last) {
        std::rotate(order.begin() + (vector_axis - first),
                    order.begin() + (vector_axis - first) + 1, order.end());
    }
    return order;
}

Schedule choose_schedule(const Kernel& kernel, double runs) {
    constexpr double nanoseconds_per_byte = 0.02;
    Schedule schedule{cheapest_axis(kernel)};
    const double nanoseconds =
        (total_cost(kernel, schedule.vector_axis) * nanoseconds_per_instruction) +
        (bytes_moved(kernel) * nanoseconds_per_byte);
    const auto points =
        static_cast<double>(count_points(kernel.extents_at(nullptr), 0, kernel.rank()));
    schedule.nanoseconds_per_point = nanoseconds / points / typical_steps(kernel);
    if (schedule.vector_axis == GANTRY_NONE) {
        schedule.spare_registers = register_count / 2;
    } else {
        choose_lanes(kernel, nanoseconds * runs, schedule);
    }
    schedule.chunk_points = kernel.sweeps == 0 ? 1 : choose_chunk(kernel, schedule);
    if (schedule.vector_axis != GANTRY_NONE) {
        schedule.fetch_ahead = choose_prefetches(kernel, schedule);
    }
    return schedule;
}

}  // namespace gantry::cpu
