#include "generator/stencil/stencil.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

namespace gantry::generator {
namespace {

// Follows the dependences of every position of one axis through the steps. Long runs between the
// ends of masks behave alike throughout, so they are shortened.
class ReachFinder {
public:
    ReachFinder(const Stencil& stencil, std::uint32_t axis, const std::set<int64_t>& ends)
        : stencil_(stencil), axis_(axis) {
        for (auto end = std::next(ends.begin()); end != ends.end(); ++end) {
            const int64_t begin = *std::prev(end);
            positions_.insert(positions_.end(), std::min(*end - begin, 4 * widest_reach), begin);
        }
        values_.assign(stencil.kernel.instruction_count, Row(positions_.size()));
    }

    // Returns the furthest reach of any position after one more step.
    Reach step() {
        for (Id id = 0; id < std::ssize(values_); ++id) {
            const gantry_instruction& instruction = stencil_.at(id);
            if (instruction.op == GANTRY_OP_CARRY || (started_ && instruction.stage != 1)) {
                continue;
            }
            for (int64_t at = 0; at < std::ssize(positions_); ++at) {
                values_[id][at] = follow(instruction, at);
            }
        }
        started_ = true;
        std::vector<Row> next;
        next.reserve(stencil_.carries.size());
        for (const Id carry : stencil_.carries) {
            next.push_back(values_[stencil_.at(carry).b]);
        }
        for (size_t index = 0; index < next.size(); ++index) {
            for (int64_t at = 0; at < std::ssize(positions_); ++at) {
                const Reach reach = next[index][at].reach;
                widen(furthest_, reach);
                wraps_ = wraps_ || at < reach.before || at + reach.after >= std::ssize(positions_);
            }
            values_[stencil_.carries[index]] = std::move(next[index]);
        }
        return furthest_;
    }

    [[nodiscard]] bool wraps() const { return wraps_; }

private:
    struct Value {
        Reach reach;
        Truth truth;
    };
    using Row = std::vector<Value>;

    static void widen(Reach& reach, const Reach& other) {
        reach = {std::max(reach.before, other.before), std::max(reach.after, other.after)};
    }

    [[nodiscard]] Value follow(const gantry_instruction& instruction, int64_t at) const {
        const auto operand = [&](Id id) { return id == GANTRY_NONE ? Value{} : values_[id][at]; };
        if (is_fixed_mask(instruction) && instruction.target == static_cast<Id>(axis_)) {
            return {.truth = instruction.first.value.i <= positions_[at] &&
                             positions_[at] < instruction.second.value.i};
        }
        if (instruction.op == GANTRY_OP_SHIFT && instruction.target == static_cast<Id>(axis_)) {
            const int64_t distance = stencil_.distance(instruction);
            const Value& source =
                values_[instruction.a][modulo(at + distance, std::ssize(positions_))];
            Value moved;
            widen(moved.reach, {source.reach.before - distance, source.reach.after + distance});
            return moved;
        }
        const Value a = operand(instruction.a);
        // A condition counts as known only if it was computed from this very position.
        Value value{a.reach, fold_logic(instruction, a.truth, operand(instruction.b).truth)};
        const bool decided = instruction.op == GANTRY_OP_SELECT && a.truth.has_value();
        if (!decided || *a.truth) {
            widen(value.reach, operand(instruction.b).reach);
        }
        if (!decided || !*a.truth) {
            widen(value.reach, operand(instruction.c).reach);
        }
        return value;
    }

    const Stencil& stencil_;
    std::uint32_t axis_;
    std::vector<int64_t> positions_;  // For each, the first of the run that it stands for.
    std::vector<Row> values_;
    Reach furthest_;
    bool started_ = false;
    bool wraps_ = false;
};

StencilAxis study_axis(const Stencil& stencil, std::uint32_t axis) {
    StencilAxis result{.extent = stencil.kernel.extents[axis].value.i};
    std::set<int64_t> ends{0, result.extent};
    int64_t span = 0;
    for (const gantry_instruction& instruction : instructions(stencil.kernel)) {
        if (instruction.target != static_cast<Id>(axis)) {
            continue;
        }
        if (is_fixed_mask(instruction)) {
            ends.insert(std::clamp<int64_t>(instruction.first.value.i, 0, result.extent));
            ends.insert(std::clamp<int64_t>(instruction.second.value.i, 0, result.extent));
            result.has_edges |= instruction.second.value.i - instruction.first.value.i <= 2;
        } else if (instruction.op == GANTRY_OP_SHIFT) {
            span = std::max(span, std::abs(stencil.distance(instruction)));
        }
    }
    for (auto end = std::next(ends.begin()); end != ends.end(); ++end) {
        if (*end - *std::prev(end) > result.interior_end - result.interior_begin) {
            result.interior_begin = *std::prev(end);
            result.interior_end = *end;
        }
    }
    ReachFinder finder(stencil, axis, ends);
    result.reach.emplace_back();
    while (span <= widest_reach &&
           std::ssize(result.reach) <= std::min(stencil.kernel.repeats.value.i, widest_reach)) {
        const Reach reach = finder.step();
        if (std::max(reach.before, reach.after) > widest_reach) {
            break;
        }
        result.reach.push_back(reach);
    }
    // Positions beyond the ends are made up unless they wrap.
    result.wraps = finder.wraps() || stencil.delicate;
    return result;
}

}  // namespace

Stencil::Stencil(const gantry_kernel& kernel)
    : kernel(kernel),
      carries(find_all(kernel, GANTRY_OP_CARRY)),
      stores(find_all(kernel, GANTRY_OP_STORE)) {
    for (const gantry_instruction& instruction : instructions(kernel)) {
        const gantry_op op = instruction.op;
        positional.push_back(op != GANTRY_OP_LOAD && op != GANTRY_OP_CARRY &&
                             std::ranges::all_of(operands(instruction),
                                                 [&](Id id) -> bool { return positional[id]; }));
        const bool divides = op == GANTRY_OP_DIVIDE || op == GANTRY_OP_REMAINDER;
        delicate = delicate || (op == GANTRY_OP_LOAD && !is_direct(instruction)) ||
                   (divides && gantry_type_is_float(instruction.type) == 0 &&
                    at(instruction.b).op != GANTRY_OP_CONSTANT);
    }
    for (std::uint32_t axis = 0; axis < kernel.rank; ++axis) {
        axes.push_back(study_axis(*this, axis));
    }
}

int64_t Stencil::distance(const gantry_instruction& shift) const {
    const int64_t extent = kernel.extents[shift.target].value.i;
    const int64_t distance = shift.first.value.i % extent;
    return 2 * std::abs(distance) <= extent ? distance
                                            : distance - (distance > 0 ? extent : -extent);
}

Truth fold_logic(const gantry_instruction& instruction, Truth a, Truth b) {
    if (instruction.op == GANTRY_OP_NOT && a) {
        return !*a;
    }
    if (instruction.op != GANTRY_OP_AND && instruction.op != GANTRY_OP_OR) {
        return std::nullopt;
    }
    const bool decisive = instruction.op == GANTRY_OP_OR;
    if (a == decisive || b == decisive) {
        return decisive;
    }
    return a && b ? Truth(!decisive) : std::nullopt;
}

}  // namespace gantry::generator
