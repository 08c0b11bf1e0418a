#include "stencil/region_writer.hpp"

#include <algorithm>

#include "core/program.hpp"

namespace gantry::cpu {
namespace {

constexpr std::size_t most_evaluations = 10'000;

std::size_t place_of(const Tap& tap, std::vector<Tap>& taps) {
    const std::size_t place = std::ranges::find(taps, tap) - taps.begin();
    if (place == taps.size()) {
        taps.push_back(tap);
    }
    return place;
}

}  // namespace

RegionWriter::RegionWriter(const Kernel& stencil, const Placement& placement, int pass,
                           const Box& box)
    : stencil_(stencil),
      placement_(placement),
      pass_(pass),
      box_(box),
      extents_(stencil.extents_at(nullptr)),
      writer_(kernel_) {
    kernel_.flags = stencil.flags & ~std::uint32_t{GANTRY_KERNEL_REPEATED};
    kernel_.grid_rank = stencil.rank();
    kernel_.buffers = stencil.buffers;
    for (int axis = 0; axis < stencil.rank(); ++axis) {
        kernel_.extents.push_back(fixed(box.end[axis] - box.begin[axis]));
    }
}

std::optional<Cut> RegionWriter::write(const Outputs& outputs) {
    std::vector<int> values;
    for (const auto& [field, at] : outputs) {
        values.push_back(value(at, {}));
    }
    for (std::size_t which = 0; which < outputs.size(); ++which) {
        writer_.store(view_of(outputs[which].first, {}, true), values[which]);
    }
    // Cutting the first axes first keeps rows long.
    const Marks live = kernel_.needed_by(kernel_.all_results());
    std::erase_if(cuts_, [&](const auto& cut) { return !live[cut.second]; });
    return cuts_.empty() ? std::nullopt : std::optional(std::ranges::min(cuts_).first);
}

Region RegionWriter::finish(const std::vector<Field>& fields, std::vector<Tap>& taps) const {
    Region region{box_, lowered(kernel_)};
    const std::size_t first_tap = stencil_.buffers.size();
    for (gantry_view& view : region.kernel.views) {
        if (view.buffer >= first_tap) {
            const Tap& tap = taps_[view.buffer - first_tap];
            const auto place = static_cast<std::int64_t>(place_of(tap, taps));
            view.buffer = first_tap + place;
            for (int axis = 0; axis < stencil_.rank() - 1; ++axis) {
                view.strides[axis].argument =
                    stencil_.scalar_count + 1 + (most_outer_axes * place) + axis;
            }
            for (int axis = 0; axis < most_outer_axes; ++axis) {
                region.lowest_offset[axis] = std::min(region.lowest_offset[axis], tap.offset[axis]);
                region.highest_offset[axis] =
                    std::max(region.highest_offset[axis], tap.offset[axis]);
            }
        }
    }
    for (const Tap& tap : taps) {
        region.kernel.buffers.push_back({.type = fields[tap.field].type});
    }
    return region;
}

void RegionWriter::cut_at(int axis, std::int64_t position) {
    if (position > box_.begin[axis] && position < box_.end[axis]) {
        new_cuts_.push_back({axis, position});
    }
}

// The offset to the same point that stays inside the grid.
std::int64_t RegionWriter::unwrapped(int axis, const Offset& offset) {
    const std::int64_t result =
        wrapped(box_.begin[axis] + offset[axis], extents_[axis]) - box_.begin[axis];
    cut_at(axis, extents_[axis] - result);
    return result;
}

gantry_view RegionWriter::view_of(int field, const Offset& offset, bool is_written) {
    Tap tap{.field = field, .is_written = is_written};
    gantry_view view{.offset = fixed(0)};
    for (int axis = 0; axis < stencil_.rank(); ++axis) {
        view.strides[axis] = fixed(count_points(extents_, axis + 1, stencil_.rank()));
        view.rolls[axis] = fixed(0);
        if (axis < outer_rank(stencil_)) {
            tap.offset[axis] = offset[axis];
        } else {
            view.offset.value.i = unwrapped(axis, offset);
        }
    }
    view.buffer = stencil_.buffers.size() + place_of(tap, taps_);
    return view;
}

std::optional<bool> RegionWriter::truth_of(int written) const {
    const Instruction& value = kernel_.code[written];
    if (value.op == GANTRY_OP_CONSTANT && value.type == GANTRY_BOOL &&
        plugin::is_fixed(value.first)) {
        return value.first.value.u != 0;
    }
    return std::nullopt;
}

int RegionWriter::value(int at, const Offset& offset) {
    if (const auto found = written_.find({at, offset}); found != written_.end()) {
        return found->second;
    }
    if (written_.size() > most_evaluations) {
        decline_stencil("shifts too many values");
    }
    const int result = evaluate(at, offset);
    for (const Cut& cut : new_cuts_) {
        cuts_.emplace_back(cut, result);
    }
    new_cuts_.clear();
    return written_[{at, offset}] = result;
}

int RegionWriter::evaluate(int at, Offset offset) {
    const Instruction& instruction = stencil_.code[at];
    if (const int field = placement_.field[at];
        field != GANTRY_NONE &&
        (instruction.op == GANTRY_OP_CARRY || placement_.first_pass[at] < pass_)) {
        return writer_.load(instruction.type, view_of(field, offset, false));
    }
    const int axis = instruction.target;
    switch (instruction.op) {
        case GANTRY_OP_INDEX: return writer_.index(axis, instruction.type, unwrapped(axis, offset));
        case GANTRY_OP_INSIDE: return inside(instruction, offset);
        case GANTRY_OP_LOAD: return load(instruction, offset);
        case GANTRY_OP_STEP: return writer_.constant(GANTRY_INT32, {{}, stencil_.scalar_count});
        case GANTRY_OP_SHIFT: {
            // The shorter way round.
            const std::int64_t half = (extents_[axis] - 1) / 2;
            offset[axis] =
                wrapped(offset[axis] + instruction.first.value.i + half, extents_[axis]) - half;
            return value(instruction.a, offset);
        }
        default: return compute(instruction, offset);
    }
}

int RegionWriter::inside(const Instruction& instruction, const Offset& offset) {
    const int axis = instruction.target;
    const std::int64_t moved = unwrapped(axis, offset);
    if (!plugin::is_fixed(instruction.first) || !plugin::is_fixed(instruction.second)) {
        return writer_.inside(instruction, moved);
    }
    const Range range{instruction.first.value.i - moved, instruction.second.value.i - moved};
    cut_at(axis, range.begin);
    cut_at(axis, range.end);
    if (!new_cuts_.empty()) {
        return writer_.inside(instruction, moved);
    }
    const bool holds = box_.begin[axis] >= range.begin && box_.begin[axis] < range.end;
    return writer_.constant(GANTRY_BOOL, fixed(holds ? 1 : 0));
}

int RegionWriter::load(Instruction instruction, const Offset& offset) {
    instruction.a = instruction.a == GANTRY_NONE ? GANTRY_NONE : value(instruction.a, offset);
    gantry_view view = stencil_.views[instruction.target];
    for (int axis = 0; axis < stencil_.rank(); ++axis) {
        if (offset[axis] == 0 || is_zero(view.strides[axis])) {
            continue;
        }
        if (!plugin::is_fixed(view.strides[axis]) || !plugin::is_fixed(view.offset)) {
            decline_stencil("shifts a view that is given at launch");
        }
        view.offset.value.i += unwrapped(axis, offset) * view.strides[axis].value.i;
    }
    instruction.target = writer_.view(view);
    return writer_.add(instruction);
}

// Folds what the box decides.
int RegionWriter::compute(Instruction instruction, const Offset& offset) {
    const auto translate = [&](std::int32_t& operand) {
        operand = operand == GANTRY_NONE ? GANTRY_NONE : value(operand, offset);
        return operand == GANTRY_NONE ? std::nullopt : truth_of(operand);
    };
    const std::optional<bool> first = translate(instruction.a);
    if (first && instruction.op == GANTRY_OP_SELECT) {
        return value(*first ? instruction.b : instruction.c, offset);
    }
    if (first && instruction.op == GANTRY_OP_NOT) {
        return writer_.constant(GANTRY_BOOL, fixed(*first ? 0 : 1));
    }
    const std::optional<bool> second = translate(instruction.b);
    if ((first || second) && (instruction.op == GANTRY_OP_AND || instruction.op == GANTRY_OP_OR)) {
        const bool decides = (first ? *first : *second) == (instruction.op == GANTRY_OP_OR);
        return decides == first.has_value() ? instruction.a : instruction.b;
    }
    translate(instruction.c);
    return writer_.add(instruction);
}

}  // namespace gantry::cpu
