#include "compiler/streams.hpp"

#include <algorithm>
#include <cstddef>

namespace gantry::cpu {
namespace {

using asmjit::imm;

constexpr std::size_t pointer_registers = 8;
constexpr std::int64_t farthest_displacement = 1 << 29;

bool same_number(const gantry_number& a, const gantry_number& b) {
    return a.argument == b.argument && (!plugin::is_fixed(a) || a.value.i == b.value.i);
}

}  // namespace

x86::Mem Arguments::field(std::size_t offset, int item) const {
    return x86::qword_ptr(emitter_.general(frame_), static_cast<std::int32_t>(offset) + (8 * item));
}

Operand Arguments::number(const gantry_number& number) const {
    if (plugin::is_fixed(number)) {
        return imm(number.value.i);
    }
    return x86::qword_ptr(emitter_.general(field(offsetof(Frame, scalars))),
                          static_cast<std::int32_t>(8 * number.argument));
}

Streams::Streams(Emitter& emitter, const Arguments& arguments, const Kernel& kernel)
    : emitter_(emitter), arguments_(arguments), kernel_(kernel) {
    for (const gantry_view& view : kernel.views) {
        const auto found = std::ranges::find_if(
            streams_, [&](const Stream& each) { return can_share(*each.view, view); });
        stream_of_view_.push_back(static_cast<int>(found - streams_.begin()));
        if (found == streams_.end()) {
            streams_.push_back({&view});
        }
    }
}

std::int64_t Streams::element_bytes(const gantry_view& view) const {
    return gantry_type_bytes(kernel_.buffers[view.buffer].type);
}

bool Streams::can_share(const gantry_view& a, const gantry_view& b) const {
    const bool is_near =
        plugin::is_fixed(a.offset) && plugin::is_fixed(b.offset) &&
        std::abs(a.offset.value.i - b.offset.value.i) * element_bytes(a) < farthest_displacement;
    return a.buffer == b.buffer && (is_near || same_number(a.offset, b.offset)) &&
           std::equal(a.strides, a.strides + kernel_.rank(), b.strides, same_number) &&
           std::equal(a.rolls, a.rolls + kernel_.rank(), b.rolls, same_number);
}

std::vector<int> Streams::used_by(const Marks& instructions) const {
    std::vector<int> used;
    for (int at = 0; at < kernel_.size(); ++at) {
        if (instructions[at] && is_access(kernel_.code[at])) {
            const int stream = stream_of_view_[kernel_.code[at].target];
            if (std::ranges::find(used, stream) == used.end()) {
                used.push_back(stream);
            }
        }
    }
    return used;
}

bool Streams::are_adjacent(const Instruction& first, const Instruction& second) const {
    const gantry_number& offset = kernel_.views[first.target].offset;
    return stream_of_view_[first.target] == stream_of_view_[second.target] &&
           plugin::is_fixed(offset) &&
           kernel_.views[second.target].offset.value.i == offset.value.i + 1;
}

x86::Gp Streams::copy_of(const Operand& source) {
    const x86::Gp result = emitter_.cc.newInt64();
    emitter_.cc.emit(Inst::kIdMov, result, source);
    return result;
}

x86::Gp Streams::moved(const Operand& pointer, const x86::Gp& steps, const Operand& stride) {
    const x86::Gp result = copy_of(stride);
    emitter_.cc.imul(result, steps);
    emitter_.cc.emit(Inst::kIdAdd, result, pointer);
    return result;
}

Streams::Pointers Streams::start(const std::vector<int>& used) {
    Pointers pointers(streams_.size());
    for (const int at : used) {
        Stream& stream = streams_[at];
        const gantry_view& view = *stream.view;
        const std::int64_t bytes = element_bytes(view);
        const x86::Gp buffers = emitter_.general(arguments_.field(offsetof(Frame, buffers)));
        const x86::Mem base = x86::qword_ptr(buffers, static_cast<std::int32_t>(8 * view.buffer));
        pointers[at] =
            emitter_.park(is_zero(view.offset)
                              ? copy_of(base)
                              : moved(base, copy_of(arguments_.number(view.offset)), imm(bytes)));
        for (int axis = 0; axis < kernel_.rank(); ++axis) {
            if (plugin::is_fixed(view.strides[axis])) {
                stream.strides[axis] = imm(view.strides[axis].value.i * bytes);
            } else {
                stream.strides[axis] = emitter_.park(
                    moved(imm(0), copy_of(arguments_.number(view.strides[axis])), imm(bytes)));
            }
        }
    }
    return pointers;
}

x86::Gp Streams::rolled(const x86::Gp& position, const gantry_view& view, int axis) {
    if (is_zero(view.rolls[axis])) {
        return position;
    }
    x86::Compiler& cc = emitter_.cc;
    const x86::Gp result = copy_of(arguments_.number(view.rolls[axis]));
    cc.add(result, position);
    const x86::Gp wrapped = copy_of(result);
    cc.sub(wrapped, copy_of(arguments_.number(kernel_.extents[axis])));
    cc.cmovge(result, wrapped);
    return result;
}

void Streams::move(Pointers& pointers, const std::vector<int>& used, int axis,
                   const x86::Gp& position, bool is_innermost) {
    for (const int at : used) {
        const Stream& stream = streams_[at];
        if (!is_zero(stream.view->strides[axis])) {
            const x86::Gp pointer =
                moved(pointers[at], rolled(position, *stream.view, axis), stream.strides[axis]);
            pointers[at] = is_innermost ? Operand(pointer) : Operand(emitter_.park(pointer));
        }
    }
}

bool Streams::are_rolled(int axis) const {
    return std::ranges::any_of(
        streams_, [&](const Stream& each) { return !is_zero(each.view->rolls[axis]); });
}

void Streams::begin_segment(Pointers& pointers, const std::vector<int>& used, int axis,
                            const x86::Gp& position, const x86::Gp& end) {
    x86::Compiler& cc = emitter_.cc;
    for (int at = 0; at < std::ssize(streams_); ++at) {
        const Stream& stream = streams_[at];
        if (is_zero(stream.view->rolls[axis])) {
            continue;
        }
        const x86::Gp offset = rolled(position, *stream.view, axis);
        cc.sub(offset, position);
        if (std::ranges::count(used, at) != 0) {
            pointers[at] = emitter_.park(moved(pointers[at], offset, stream.strides[axis]));
        }
        const x86::Gp wrap = copy_of(arguments_.number(kernel_.extents[axis]));
        cc.sub(wrap, offset);
        cc.cmp(wrap, end);
        cc.cmovl(end, wrap);
    }
}

void Streams::promote(Pointers& pointers, const std::vector<int>& used) {
    for (std::size_t at = 0; at < std::min(used.size(), pointer_registers); ++at) {
        pointers[used[at]] = emitter_.general(pointers[used[at]]);
    }
}

Access Streams::access(const Pointers& pointers, const Instruction& instruction, int vector_axis,
                       const Operand& position) {
    const gantry_view& view = kernel_.views[instruction.target];
    const int at = stream_of_view_[instruction.target];
    const Stream& stream = streams_[at];
    Access result{.type = instruction.type, .base = emitter_.general(pointers[at])};
    if (plugin::is_fixed(view.offset)) {
        result.displacement = static_cast<std::int32_t>(
            (view.offset.value.i - stream.view->offset.value.i) * element_bytes(view));
    }
    if (vector_axis != GANTRY_NONE) {
        result.position = position.as<x86::Gp>();
        result.stride = stream.strides[vector_axis];
    }
    return result;
}

}  // namespace gantry::cpu
