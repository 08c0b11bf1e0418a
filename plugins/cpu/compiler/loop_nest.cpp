#include "compiler/loop_nest.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <utility>

#include "gantry/evaluate.h"
#include "vector/operations.hpp"

namespace gantry::cpu {
namespace {

constexpr std::size_t begin_offset = offsetof(Frame, box) + offsetof(Box, begin);
constexpr std::size_t end_offset = offsetof(Frame, box) + offsetof(Box, end);

}  // namespace

LoopNest::LoopNest(Emitter& emitter, const Arguments& arguments, const Kernel& kernel,
                   const Schedule& schedule, std::vector<int> results)
    : emitter_(emitter),
      arguments_(arguments),
      kernel_(kernel),
      schedule_(schedule),
      results_(std::move(results)),
      supplied_(kernel.code.size()),
      streams_(emitter, arguments, kernel),
      scope_{std::vector<Vec>(kernel.code.size()), Marks(kernel.code.size())} {
    const Marks to_do = still_to_do(results_);
    uses_ = kernel.count_uses(to_do);
    scope_.pointers = streams_.start(streams_.used_by(to_do));
}

// The users, and what they need that is not yet available.
Marks LoopNest::still_to_do(const std::vector<int>& users) const {
    Marks known = scope_.available;
    for (int at = 0; at < kernel_.size(); ++at) {
        known[at] = known[at] || supplied_[at];
    }
    Marks to_do = kernel_.needed_by(users, known);
    for (int at = 0; at < kernel_.size(); ++at) {
        to_do[at] = to_do[at] && !known[at];
    }
    for (const int at : users) {
        to_do[at] = !scope_.available[at];
    }
    return to_do;
}

// The available operands of the marked instructions.
std::vector<int> LoopNest::inputs_of(const Marks& instructions) const {
    std::vector<int> inputs;
    Marks seen(kernel_.code.size());
    for (int user = 0; user < kernel_.size(); ++user) {
        for (const int at : operands(kernel_.code[user])) {
            if (instructions[user] && at != GANTRY_NONE && scope_.available[at] && !seen[at]) {
                seen[at] = true;
                inputs.push_back(at);
            }
        }
    }
    return inputs;
}

bool LoopNest::is_ready(const Instruction& instruction) const {
    const bool is_callers = instruction.op >= GANTRY_OP_STORE && instruction.op <= GANTRY_OP_STEP;
    return !is_callers && (instruction.varies & ~scope_.open_axes) == 0 &&
           std::ranges::all_of(operands(instruction),
                               [&](int at) { return at == GANTRY_NONE || scope_.available[at]; });
}

void LoopNest::evaluate_for(const std::vector<int>& users) {
    const Marks to_do = still_to_do(users);
    for (int at = 0; at < kernel_.size(); ++at) {
        if (to_do[at] && is_ready(kernel_.code[at])) {
            scope_.available[at] = true;
            if (kernel_.code[at].op != GANTRY_OP_LOAD || kernel_.code[at].a != GANTRY_NONE) {
                value(at);
            }
        }
    }
}

const Vec& LoopNest::value(int at) {
    if (!scope_.values[at]) {
        scope_.values[at] = evaluate(at);
    }
    return scope_.values[at];
}

void LoopNest::define(int at, const Vec& value) {
    scope_.values[at] = value;
    scope_.available[at] = true;
}

const x86::Gp& LoopNest::vector_position() const {
    return scope_.positions[schedule_.vector_axis].as<x86::Gp>();
}

Access LoopNest::access(const Instruction& instruction) {
    const bool has_lanes = emitter_.lanes > 1;
    const Vec moved_by = instruction.a == GANTRY_NONE ? Vec() : value(instruction.a);
    Access result = streams_.access(scope_.pointers, instruction,
                                    has_lanes ? schedule_.vector_axis : GANTRY_NONE,
                                    has_lanes ? Operand(vector_position()) : Operand());
    result.moved_by = moved_by;
    if (has_lanes && !schedule_.fetch_ahead.empty()) {
        result.fetch_ahead = schedule_.fetch_ahead[instruction.target];
    }
    return result;
}

Vec LoopNest::evaluate(int at) {
    const Instruction& instruction = kernel_.code[at];
    const gantry_type type = instruction.type;
    switch (instruction.op) {
        case GANTRY_OP_CONSTANT:
            return plugin::is_fixed(instruction.first)
                       ? emitter_.constant(type, instruction.first.value)
                       : emitter_.broadcast(type, arguments_.number(instruction.first));
        case GANTRY_OP_INDEX: {
            const Vec first = emitter_.broadcast(type, scope_.positions[instruction.target]);
            return instruction.target == schedule_.vector_axis ? first + emitter_.lane_numbers(type)
                                                               : first;
        }
        case GANTRY_OP_LOAD: {
            const Vec loaded = load(emitter_, access(instruction));
            const bool is_stored =
                kernel_.buffers[kernel_.views[instruction.target].buffer].stored != 0;
            return loaded.part(0).isMem() && (uses_[at] > 1 || is_stored) ? emitter_.copy(loaded)
                                                                          : loaded;
        }
        case GANTRY_OP_CAST: return cast(type, value(instruction.a));
        case GANTRY_OP_BITCAST: return bitcast(type, value(instruction.a));
        case GANTRY_OP_SELECT:
            return select(value(instruction.a), value(instruction.b), value(instruction.c));
        default: break;
    }
    const Vec& a = value(instruction.a);
    const Vec b = instruction.b == GANTRY_NONE ? Vec() : value(instruction.b);
    if (instruction.op == GANTRY_OP_DIVIDE && (kernel_.flags & GANTRY_KERNEL_FAST_MATH) != 0 &&
        gantry_type_is_float(type) != 0 && b.known) {
        return a * like(a, 1 / gantry_to_double(type, *b.known));
    }
    return apply(instruction.op, a, b);
}

// How many of the first stores fill one another's gaps, as the parts of complex numbers do.
std::size_t LoopNest::count_interleaved(std::span<const Instruction> stores) const {
    const int bytes = static_cast<int>(gantry_type_bytes(stores[0].type));
    if (emitter_.active_lanes || bytes < 4 || bytes * emitter_.lanes < register_bytes) {
        return 1;
    }
    const gantry_number& stride = kernel_.views[stores[0].target].strides[schedule_.vector_axis];
    const std::int64_t count = stride.value.i;
    if (!plugin::is_fixed(stride) || count < 2 ||
        count > std::min(std::ssize(stores), most_interleaved)) {
        return 1;
    }
    for (std::int64_t at = 0; at < count; ++at) {
        const Instruction& each = stores[at];
        if (each.a != GANTRY_NONE || each.c != GANTRY_NONE || each.combine != GANTRY_COMBINE_NONE ||
            (at > 0 && !streams_.are_adjacent(stores[at - 1], each))) {
            return 1;
        }
    }
    return count;
}

void LoopNest::store(const std::vector<int>& results) {
    std::vector<Instruction> stores;
    for (const int at : results) {
        if (kernel_.code[at].op == GANTRY_OP_STORE) {
            stores.push_back(kernel_.code[at]);
        }
    }
    // Loads that were put off must still come before the first store.
    for (const Instruction& each : stores) {
        for (const int at : operands(each)) {
            if (at != GANTRY_NONE) {
                value(at);
            }
        }
    }
    for (std::span<const Instruction> rest = stores; !rest.empty();) {
        const Instruction& first = rest[0];
        std::vector<Vec> values;
        for (const Instruction& each : rest.first(count_interleaved(rest))) {
            values.push_back(value(each.b));
        }
        if (values.size() > 1) {
            store_interleaved(access(first), values);
        } else {
            cpu::store(access(first), values[0], first.c == GANTRY_NONE ? Vec() : value(first.c),
                       first.combine);
        }
        rest = rest.subspan(values.size());
    }
}

void LoopNest::park_live_values() {
    // A supplied value's own operands may still be needed by a later loop.
    Marks supplied = std::exchange(supplied_, Marks(kernel_.code.size()));
    for (const int at : inputs_of(still_to_do(results_))) {
        scope_.values[at] = emitter_.park(value(at));
    }
    supplied_ = std::move(supplied);
}

void LoopNest::promote_values(const Marks& to_do) {
    int spare = schedule_.spare_registers;
    for (const int at : inputs_of(to_do)) {
        Vec& input = scope_.values[at];
        if (input.parked && input.count <= spare) {
            spare -= input.count;
            input = emitter_.copy(input);
        }
    }
}

void LoopNest::own_loop(const std::vector<int>& users, const Body& body) {
    park_live_values();
    const Scope outer = scope_;
    Marks to_do = still_to_do(users);
    // A CARRY's own operand is only its start.
    for (const int at : users) {
        to_do[at] = false;
    }
    promote_values(to_do);
    body();
    scope_ = outer;
}

void LoopNest::loop_over(std::span<const int> axes, const std::vector<int>& users,
                         bool is_innermost, const Body& body) {
    if (axes.empty()) {
        body();
        return;
    }
    evaluate_for(users);
    park_live_values();
    const Scope outer = scope_;
    const Marks to_do = still_to_do(users);
    const bool is_hot = is_innermost && axes.size() == 1;
    if (is_hot) {
        promote_values(to_do);
    }
    const Body rest = [&] { loop_over(axes.subspan(1), users, is_innermost, body); };
    scope_.open_axes |= 1U << axes[0];
    if (axes[0] == schedule_.vector_axis) {
        vector_loop(streams_.used_by(to_do), is_hot, rest);
    } else {
        scalar_loop(axes[0], streams_.used_by(to_do), is_hot, rest);
    }
    scope_ = outer;
}

void LoopNest::scalar_loop(int axis, const std::vector<int>& streams, bool is_innermost,
                           const Body& body) {
    x86::Compiler& cc = emitter_.cc;
    const x86::Mem end = emitter_.park(emitter_.general(arguments_.field(end_offset, axis)));
    const x86::Gp first = emitter_.general(arguments_.field(begin_offset, axis));
    const Operand counter = is_innermost ? Operand(first) : Operand(emitter_.park(first));
    const asmjit::Label again = cc.newLabel();
    cc.bind(again);
    scope_.positions[axis] = counter;
    streams_.move(scope_.pointers, streams, axis, emitter_.general(counter), is_innermost);
    body();
    cc.emit(Inst::kIdInc, counter);
    cc.cmp(emitter_.general(counter), end);
    cc.jl(again);
}

void LoopNest::vector_loop(const std::vector<int>& streams, bool is_innermost, const Body& body) {
    const int axis = schedule_.vector_axis;
    const x86::Gp position = emitter_.general(arguments_.field(begin_offset, axis));
    scope_.positions[axis] = position;
    const auto segment = [&] {
        const x86::Gp end = emitter_.general(arguments_.field(end_offset, axis));
        streams_.begin_segment(scope_.pointers, streams, axis, position, end);
        if (is_innermost) {
            streams_.promote(scope_.pointers, streams);
        }
        if (schedule_.overlaps) {
            overlapping_turns(position, end, body);
        } else {
            masked_turns(position, end, body);
        }
    };
    if (streams_.are_rolled(axis)) {
        emitter_.loop(position, emitter_.park(emitter_.general(arguments_.field(end_offset, axis))),
                      segment);
    } else {
        segment();
    }
}

void LoopNest::turn(int lanes, const Body& body) {
    const Scope outer = scope_;
    emitter_.lanes = lanes;
    body();
    emitter_.lanes = 1;
    scope_ = outer;
}

void LoopNest::whole_turns(const x86::Gp& position, const x86::Gp& end, const Body& body) {
    if (!schedule_.has_main_loop) {
        return;
    }
    const x86::Gp last_start = emitter_.cc.newInt64();
    emitter_.cc.lea(last_start, x86::ptr(end, 1 - schedule_.lanes));
    emitter_.loop(position, last_start, [&] {
        turn(schedule_.lanes, body);
        emitter_.cc.add(position, schedule_.lanes);
    });
}

void LoopNest::masked_turns(const x86::Gp& position, const x86::Gp& end, const Body& body) {
    x86::Compiler& cc = emitter_.cc;
    const x86::Mem parked_end = emitter_.park(end);
    whole_turns(position, end, body);
    if (!schedule_.has_tail_loop) {
        return;
    }
    emitter_.loop(position, parked_end, [&] {
        const x86::Gp active = emitter_.general(parked_end);
        const x86::Gp most = emitter_.general(asmjit::imm(schedule_.tail_lanes));
        cc.sub(active, position);
        cc.cmp(active, most);
        cc.cmovg(active, most);
        emitter_.active_lanes = active;
        turn(schedule_.tail_lanes, body);
        emitter_.active_lanes.reset();
        cc.add(position, active);
    });
}

// One short turn reaches the first place where the stores are aligned, whole turns follow, and
// the last short turn is moved back to end with the box.
void LoopNest::overlapping_turns(const x86::Gp& position, const x86::Gp& end, const Body& body) {
    x86::Compiler& cc = emitter_.cc;
    const int lanes = schedule_.tail_lanes;
    const Instruction& store = kernel_.code.back();
    const x86::Mem parked_end = emitter_.park(end);
    emitter_.loop(position, parked_end, [&] {
        const x86::Gp last_start = emitter_.general(parked_end);
        cc.sub(last_start, lanes);
        cc.cmp(position, last_start);
        cc.cmovg(position, last_start);
        turn(lanes, body);
        const Access target = streams_.access(scope_.pointers, store, GANTRY_NONE, {});
        const x86::Gp excess = cc.newInt64();
        cc.lea(excess, x86::ptr(target.base, target.displacement));
        cc.shr(excess, std::countr_zero(gantry_type_bytes(store.type)));
        cc.add(excess, position);
        cc.and_(excess, lanes - 1);
        const x86::Gp none = emitter_.general(asmjit::imm(0));
        cc.cmp(position, last_start);
        cc.cmove(excess, none);
        cc.add(position, lanes);
        cc.sub(position, excess);
        whole_turns(position, emitter_.general(parked_end), body);
    });
}

}  // namespace gantry::cpu
