#include "interpreter/tile.hpp"

#include <algorithm>

#include "gantry/evaluate.h"
#include "interpreter/operations.hpp"

namespace gantry::cpu {

Tile::Tile(const Kernel& kernel, const Launch& launch, int worker, const Fields& fields)
    : kernel_(kernel),
      launch_(launch),
      fields_(fields),
      extents_(kernel.extents_at(launch.scalars)),
      values_(reinterpret_cast<gantry_scalar*>(launch.pool.scratch(
          worker, 2 * kernel.code.size() * capacity * sizeof(gantry_scalar)))) {}

gantry_scalar Tile::value_of(const gantry_number& number) const {
    return plugin::value_at_launch(number, launch_.scalars);
}

void Tile::move_to(Run grid, Run inner) {
    lanes_ = grid.count * inner.count;
    number_lanes(0, kernel_.grid_rank, grid, inner.count);
    number_lanes(kernel_.grid_rank, kernel_.rank(), inner, 1);
}

// Gives each point of `run` to `repeats` lanes in a row, over and over until the lanes are used.
void Tile::number_lanes(int first_axis, int last_axis, Run run, int repeats) {
    Extents start{};
    for (int axis = last_axis - 1; axis >= first_axis; --axis) {
        start[axis] = run.first % extents_[axis];
        run.first /= extents_[axis];
    }
    const bool stays_in_row =
        first_axis < last_axis && start[last_axis - 1] + run.count <= extents_[last_axis - 1];
    if (stays_in_row && (run.count == 1 || run.count == lanes_)) {
        for (int axis = first_axis; axis < last_axis; ++axis) {
            const int slope = axis == last_axis - 1 && run.count > 1 ? 1 : 0;
            slopes_[axis] = slope;
            std::ranges::generate_n(
                positions_[axis].begin(), lanes_,
                [slope, next = start[axis] - slope]() mutable { return next += slope; });
        }
        return;
    }
    std::fill(slopes_.begin() + first_axis, slopes_.begin() + last_axis, std::nullopt);
    for (int lane = 0; lane < lanes_ && first_axis < last_axis;) {
        Extents point = start;
        for (int taken = 0; taken < run.count; ++taken) {
            for (int copy = 0; copy < repeats; ++copy, ++lane) {
                for (int axis = first_axis; axis < last_axis; ++axis) {
                    positions_[axis][lane] = point[axis];
                }
            }
            for (int axis = last_axis - 1; ++point[axis] == extents_[axis] && axis > first_axis;) {
                point[axis--] = 0;
            }
        }
    }
}

void Tile::find_offsets(std::int64_t offset, const Extents& strides, const Extents& rolls) {
    const auto rolled = [&](int axis, int lane) {
        const std::int64_t position = positions_[axis][lane] + rolls[axis];
        return position < extents_[axis] ? position : position - extents_[axis];
    };
    const auto is_straight = [&](int axis) {
        return slopes_[axis] && rolled(axis, 0) <= rolled(axis, lanes_ - 1);
    };
    std::int64_t slope = 0;
    for (int axis = 0; axis < kernel_.rank(); ++axis) {
        if (is_straight(axis)) {
            offset += strides[axis] * rolled(axis, 0);
            slope += strides[axis] * *slopes_[axis];
        }
    }
    for (std::int64_t& each : std::span(offsets_.data(), lanes_)) {
        each = offset;
        offset += slope;
    }
    for (int axis = 0; axis < kernel_.rank(); ++axis) {
        if (strides[axis] == 0 || is_straight(axis)) {
            continue;
        }
        for (int lane = 0; lane < lanes_; ++lane) {
            offsets_[lane] += strides[axis] * rolled(axis, lane);
        }
    }
}

// Sets each lane's offset into the buffer that it returns.
std::byte* Tile::locate(const Instruction& access) {
    const gantry_view& view = kernel_.views[access.target];
    Extents strides;
    Extents rolls;
    for (int axis = 0; axis < kernel_.rank(); ++axis) {
        strides[axis] = value_of(view.strides[axis]).i;
        rolls[axis] = value_of(view.rolls[axis]).i;
    }
    find_offsets(value_of(view.offset).i, strides, rolls);
    for (int lane = 0; lane < lanes_ && access.a != GANTRY_NONE; ++lane) {
        offsets_[lane] += values(access.a)[lane].i;
    }
    return launch_.buffers[view.buffer];
}

void Tile::store(const Instruction& instruction) {
    std::byte* const elements = locate(instruction);
    const gantry_type type = instruction.type;
    const std::int64_t bytes = gantry_type_bytes(type);
    for (int lane = 0; lane < lanes_; ++lane) {
        if (instruction.c != GANTRY_NONE && values(instruction.c)[lane].u == 0) {
            continue;
        }
        const gantry_scalar value = values(instruction.b)[lane];
        if (instruction.combine != GANTRY_COMBINE_NONE) {
            combine_atomically(instruction.combine, type, elements + (offsets_[lane] * bytes),
                               value);
        } else if (bytes == 4) {
            gantry_store(GANTRY_UINT32, elements, offsets_[lane], value);
        } else if (bytes == 8) {
            gantry_store(GANTRY_UINT64, elements, offsets_[lane], value);
        } else {
            gantry_store(type, elements, offsets_[lane], value);
        }
    }
}

void Tile::shift(int at) {
    const Instruction& instruction = kernel_.code[at];
    Extents strides;
    for (int axis = 0; axis < kernel_.rank(); ++axis) {
        strides[axis] = count_points(extents_, axis + 1, kernel_.rank());
    }
    Extents rolls{};
    rolls[instruction.target] = wrapped(instruction.first.value.i, extents_[instruction.target]);
    find_offsets(0, strides, rolls);
    load_each(instruction.type, fields_[at], offsets_.data(), values(at), lanes_);
}

void Tile::evaluate(int at) {
    const Instruction& instruction = kernel_.code[at];
    gantry_scalar* const results = values(at);
    switch (instruction.op) {
        case GANTRY_OP_CONSTANT: std::fill_n(results, lanes_, value_of(instruction.first)); return;
        case GANTRY_OP_STEP: std::fill_n(results, lanes_, gantry_scalar{.i = step_}); return;
        case GANTRY_OP_INDEX:
            for (int lane = 0; lane < lanes_; ++lane) {
                results[lane].i = positions_[instruction.target][lane];
            }
            return;
        case GANTRY_OP_INSIDE:
            for (int lane = 0; lane < lanes_; ++lane) {
                const std::int64_t position = positions_[instruction.target][lane];
                results[lane].u =
                    static_cast<std::uint64_t>(position >= value_of(instruction.first).i &&
                                               position < value_of(instruction.second).i);
            }
            return;
        case GANTRY_OP_LOAD:
            load_each(instruction.type, locate(instruction), offsets_.data(), results, lanes_);
            return;
        case GANTRY_OP_STORE: store(instruction); return;
        case GANTRY_OP_SHIFT: shift(at); return;
        case GANTRY_OP_REDUCE:
        case GANTRY_OP_CARRY: return;
        default: break;
    }
    const auto operand = [&](int from) {
        return values(from == GANTRY_NONE ? instruction.a : from);
    };
    apply({instruction.op, instruction.type, kernel_.code[instruction.a].type,
           operand(instruction.a), operand(instruction.b), operand(instruction.c)},
          results, lanes_);
}

void Tile::evaluate(const Marks& needed) {
    for (int at = 0; at < kernel_.size(); ++at) {
        if (needed[at]) {
            evaluate(at);
        }
    }
}

void Tile::copy(int to, int from) { std::copy_n(values(from), lanes_, values(to)); }

}  // namespace gantry::cpu
