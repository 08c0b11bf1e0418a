#include "generator/memory.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "generator/operations.hpp"

namespace gantry::generator {
namespace {

Coordinate rolled(Function& function, const Coordinate& coordinate, const gantry_number& roll,
                  std::uint32_t axis) {
    if (is_zero(roll)) {
        return coordinate;
    }
    const auto wrapped = [&](const std::string& base, const std::string& step) {
        const std::string sum = function.let_index("$0 + $1", base, step);
        // Unsigned, so the difference is huge unless it is the answer.
        return function.let_index("min($0, $0 - $1)", sum, function.extent(axis));
    };
    const gantry_number& extent = function.kernel.extents[axis];
    if (!is_fixed(roll) || !is_fixed(extent)) {
        return {wrapped(position(function, coordinate), number(function.index_type(), roll))};
    }
    const int64_t multiple = std::gcd(coordinate.multiple, extent.value.i);
    const int64_t total = modulo(coordinate.offset + roll.value.i, extent.value.i);
    const int64_t within = total % multiple;
    return {total == within ? coordinate.base
                            : wrapped(coordinate.base, function.index(total - within)),
            within, multiple};
}

// A point that stands in for none lies on one that another thread may be overwriting. What it would
// read there is a race, and might lead an indexed load out of its buffer.
std::string guard_of(const gantry_kernel& kernel, const gantry_instruction& access,
                     const Point& point) {
    const auto is_overwritten = [](const gantry_buffer_use& use) {
        return use.loaded != 0 && use.stored != 0;
    };
    const bool needs_guard =
        is_direct(access)
            ? is_overwritten(kernel.buffers[kernel.views[access.target].buffer])
            : std::any_of(kernel.buffers, kernel.buffers + kernel.buffer_count, is_overwritten);
    if (access.op != GANTRY_OP_LOAD || !needs_guard) {
        return "";
    }
    std::set<std::string> conditions;
    for (std::uint32_t axis = 0; axis < kernel.rank; ++axis) {
        if (varies_along(access, axis) && !point[axis].live.empty()) {
            conditions.insert(point[axis].live);
        }
    }
    return join({conditions.begin(), conditions.end()}, " && ");
}

// The stand-in is 1, by which it is safe to divide and to shift.
std::string guarded(const Address& address, const std::string& loaded, const std::string& ones) {
    return address.guard.empty() ? loaded : fill("$0 ? $1 : $2", address.guard, loaded, ones);
}

std::string pointer(const Address& address) {
    return fill("(b$0 + $1 + $2)", address.buffer, address.base, address.offset);
}

gantry_type type_at(const Function& function, const Address& address) {
    return function.kernel.buffers[address.buffer].type;
}

// Neighbouring elements that one instruction can move. Each lists the addresses that name it.
using Run = std::vector<std::vector<size_t>>;

std::vector<Run> find_runs(const Function& function, const std::vector<Address>& addresses) {
    using Elements = std::map<int64_t, std::vector<size_t>>;
    std::map<std::string, size_t> group_of;
    std::vector<Elements> groups;
    for (size_t at = 0; at < addresses.size(); ++at) {
        const Address& address = addresses[at];
        const std::string key = fill("$0 $1 $2", address.buffer, address.base, address.guard);
        const size_t group = group_of.try_emplace(key, groups.size()).first->second;
        groups.resize(group_of.size());
        groups[group][address.offset].push_back(at);
    }
    std::vector<Run> runs;
    for (const Elements& elements : groups) {
        for (auto element = elements.begin(); element != elements.end();) {
            const Address& first = addresses[element->second.front()];
            const int64_t aligned =
                std::gcd(std::gcd(first.multiple, first.offset),
                         vector_bytes / gantry_type_bytes(type_at(function, first)));
            int64_t present = 1;
            while (present < aligned && elements.contains(first.offset + present)) {
                ++present;
            }
            Run& run = runs.emplace_back();
            while (std::ssize(run) < power_of_two_down(present)) {
                run.push_back(element++->second);
            }
        }
    }
    return runs;
}

std::string vector_type(const Function& function, gantry_type type, size_t width) {
    return fill(function.dialect.vector_type, stored_type_name(type), width);
}

}  // namespace

Address address_of(Function& function, const gantry_instruction& access, const Point& point,
                   const std::string& moved) {
    const gantry_view& view = function.kernel.views[access.target];
    const bool huge = function.kernel.buffers[view.buffer].huge != 0;
    const gantry_type word = huge ? GANTRY_UINT64 : GANTRY_UINT32;
    Address address{.buffer = view.buffer,
                    .multiple = vector_bytes,
                    .guard = guard_of(function.kernel, access, point)};
    std::vector<std::string> terms;
    const auto add_term = [&](const std::string& term, int64_t multiple) {
        terms.push_back(fill("($0)$1", type_name(word), term));
        address.multiple = std::gcd(address.multiple, multiple);
    };
    for (std::uint32_t axis = 0; axis < function.kernel.rank; ++axis) {
        const gantry_number& stride = view.strides[axis];
        if (is_zero(stride) || !varies_along(access, axis)) {
            continue;
        }
        const Coordinate at = rolled(function, point[axis], view.rolls[axis], axis);
        if (is_fixed(stride)) {
            add_term(fill("$0 * $1", at.base, number(word, stride)), at.multiple * stride.value.i);
            address.offset += at.offset * stride.value.i;
        } else {
            add_term(fill("$0 * $1", position(function, at), number(word, stride)), 1);
        }
    }
    if (is_fixed(view.offset)) {
        address.offset += view.offset.value.i;
    } else {
        add_term(number(word, view.offset), 1);
    }
    if (!moved.empty()) {
        add_term(moved, 1);
    }
    const gantry_type signed_word = huge ? GANTRY_INT64 : GANTRY_INT32;
    address.base = terms.empty()
                       ? "0"
                       : function.let(signed_word,
                                      fill("($0)($1)", type_name(signed_word), join(terms, " + ")));
    return address;
}

std::vector<std::string> load(Function& function, const std::vector<Address>& addresses) {
    std::vector<std::string> values(addresses.size());
    for (const Run& run : find_runs(function, addresses)) {
        const Address& first = addresses[run.front().front()];
        const gantry_type type = type_at(function, first);
        std::string vector;
        if (run.size() > 1) {
            const std::string whole = vector_type(function, type, run.size());
            const std::vector<std::string> ones(run.size(), "1");
            vector = function.declare(
                "const " + whole,
                guarded(first, fill("*(GLOBAL const $0*)$1", whole, pointer(first)),
                        fill(function.dialect.vector_value, whole, join(ones, ", "))));
        }
        for (size_t lane = 0; lane < run.size(); ++lane) {
            const std::string value = function.snapshot(
                type, vector.empty() ? guarded(first, "*" + pointer(first), "1")
                                     : fill(function.dialect.vector_lane, vector, lane,
                                            std::string(1, "0123456789abcdef"[lane])));
            for (const size_t at : run[lane]) {
                values[at] = value;
            }
        }
    }
    return values;
}

void store(Function& function, const std::vector<Address>& addresses,
           const std::vector<std::string>& values) {
    for (const Run& run : find_runs(function, addresses)) {
        const Address& first = addresses[run.front().front()];
        const gantry_type type = type_at(function, first);
        std::vector<std::string> lanes;
        for (const std::vector<size_t>& element : run) {
            lanes.push_back(fill("($0)$1", stored_type_name(type), values[element.back()]));
        }
        if (lanes.size() == 1) {
            function.line("*$0 = $1;", pointer(first), lanes.front());
            continue;
        }
        const std::string whole = vector_type(function, type, lanes.size());
        function.line("*(GLOBAL $0*)$1 = $2;", whole, pointer(first),
                      fill(function.dialect.vector_value, whole, join(lanes, ", ")));
    }
}

void combine_atomically(Function& function, gantry_combine combine, const Address& address,
                        const std::string& value) {
    gantry_type type = type_at(function, address);
    const bool sum = combine == GANTRY_COMBINE_SUM;
    if (sum && gantry_type_is_signed(type) != 0) {
        type = word_type(type);
    }
    function.line("atomic_$0_$1((GLOBAL $1*)$2, ($1)$3);", sum ? "sum" : "max", type_name(type),
                  pointer(address), value);
}

}  // namespace gantry::generator
