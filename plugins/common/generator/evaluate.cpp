#include "generator/evaluate.hpp"

#include <algorithm>
#include <set>

#include "generator/memory.hpp"
#include "generator/operations.hpp"
#include "generator/quick_rounding.hpp"

namespace gantry::generator {
namespace {

std::string key_of(const Function& function, Id id, const Point& point) {
    std::string key = fill("#$0", id);
    for (std::uint32_t axis = 0; axis < function.kernel.rank; ++axis) {
        if (varies_along(function.kernel.instructions[id], axis)) {
            key += fill(" $0+$1", point[axis].base, point[axis].offset);
        }
    }
    return key;
}

bool is_known(const Function& function, Id id, const Point& point) {
    return function.recall(key_of(function, id, point)) != nullptr;
}

// What is still to be computed for `roots`, in order.
Ids missing(const Function& function, const Ids& roots, const Points& points) {
    std::vector<bool> needed(function.kernel.instruction_count);
    for (const Id root : roots) {
        needed[root] = true;
    }
    Ids ids;
    for (Id id = static_cast<Id>(needed.size()); id-- > 0;) {
        const gantry_instruction& instruction = function.kernel.instructions[id];
        const auto known = [&](const Point& point) { return is_known(function, id, point); };
        if (!needed[id] || instruction.op == GANTRY_OP_CARRY ||
            std::ranges::all_of(points, known)) {
            continue;
        }
        for (const Id operand : operands(instruction)) {
            needed[operand] = true;
        }
        if (instruction.op != GANTRY_OP_STORE) {
            ids.push_back(id);
        }
    }
    std::ranges::reverse(ids);
    return ids;
}

Address address_at(Function& function, const gantry_instruction& access, const Point& point) {
    return address_of(function, access, point,
                      access.a == GANTRY_NONE ? "" : value_at(function, access.a, point));
}

void run_loads(Function& function, const Ids& loads, const Points& points) {
    std::vector<Address> addresses;
    std::vector<std::string> keys;
    for (const Point& point : points) {
        for (const Id id : loads) {
            if (!is_known(function, id, point)) {
                addresses.push_back(address_at(function, function.kernel.instructions[id], point));
                keys.push_back(key_of(function, id, point));
            }
        }
    }
    const std::vector<std::string> values = load(function, addresses);
    for (size_t at = 0; at < keys.size(); ++at) {
        function.remember(keys[at], values[at]);
    }
}

void run_operation(Function& function, Id id, const Points& points) {
    const gantry_instruction& instruction = function.kernel.instructions[id];
    std::set<std::string> seen;
    Points distinct;
    std::vector<std::vector<std::string>> lists;
    for (const Point& point : points) {
        if (!seen.insert(key_of(function, id, point)).second) {
            continue;
        }
        distinct.push_back(point);
        lists.emplace_back();
        for (const Id operand : operands(instruction)) {
            lists.back().push_back(value_at(function, operand, point));
        }
    }
    const bool quick = distinct.size() > 1 && has_quick_rounding(function, instruction);
    const auto values =
        quick ? round_quickly(function, instruction, lists) : std::vector<std::string>();
    for (size_t at = 0; at < distinct.size(); ++at) {
        assign(function, id, distinct[at],
               quick ? values[at] : compute(function, instruction, distinct[at], lists[at]));
    }
}

void compute_all(Function& function, const Ids& ids, const Points& points) {
    Ids direct = ids;
    std::erase_if(direct, [&](Id id) { return !is_direct(function.kernel.instructions[id]); });
    run_loads(function, direct, points);
    for (const Id id : ids) {
        const gantry_instruction& instruction = function.kernel.instructions[id];
        if (instruction.op == GANTRY_OP_LOAD) {
            run_loads(function, {id}, points);
        } else {
            run_operation(function, id, points);
        }
    }
}

void run_lone_store(Function& function, const gantry_instruction& instruction, const Point& point) {
    function.open_if(instruction.c == GANTRY_NONE ? "" : value_at(function, instruction.c, point));
    const Address address = address_at(function, instruction, point);
    const std::string value = value_at(function, instruction.b, point);
    if (instruction.combine == GANTRY_COMBINE_NONE) {
        store(function, {address}, {value});
    } else {
        combine_atomically(function, instruction.combine, address, value);
    }
    function.close();
}

}  // namespace

void evaluate(Function& function, const Ids& roots, const Points& points) {
    compute_all(function, missing(function, roots, points), points);
}

void hoist(Function& function, const Ids& roots, const Points& points,
           const InstructionTest& invariant) {
    Ids ids = missing(function, roots, points);
    std::erase_if(ids, [&](Id id) { return !invariant(function.kernel.instructions[id]); });
    compute_all(function, ids, points);
}

std::string value_at(const Function& function, Id id, const Point& point) {
    const std::string* value = function.recall(key_of(function, id, point));
    if (value == nullptr) {
        throw plugin::Failure(GANTRY_INVALID, fill("instruction $0 is used before its stage", id));
    }
    return *value;
}

void assign(Function& function, Id id, const Point& point, const std::string& value) {
    function.remember(key_of(function, id, point), value);
}

void run_stores(Function& function, const Ids& stores, const Points& points) {
    evaluate(function, stores, points);
    std::vector<Address> addresses;
    std::vector<std::string> values;
    const auto flush = [&] {
        store(function, addresses, values);
        addresses.clear();
        values.clear();
    };
    for (const Id id : stores) {
        const gantry_instruction& instruction = function.kernel.instructions[id];
        for (const Point& point : points) {
            if (instruction.c == GANTRY_NONE && instruction.combine == GANTRY_COMBINE_NONE) {
                addresses.push_back(address_at(function, instruction, point));
                values.push_back(value_at(function, instruction.b, point));
            } else {
                flush();
                run_lone_store(function, instruction, point);
            }
        }
    }
    flush();
}

void run_stores(Function& function, const Ids& stores, const std::vector<Pack>& packs) {
    evaluate(function, stores, all_points(packs));
    for (const Pack& pack : packs) {
        function.open_if(pack.live);
        run_stores(function, stores, pack.points);
        function.close();
    }
}

std::string compute(Function& function, const gantry_instruction& instruction, const Point& point,
                    const std::vector<std::string>& operands) {
    const gantry_type type = instruction.type;
    if (instruction.op == GANTRY_OP_CONSTANT) {
        return number(type, instruction.first);
    }
    if (instruction.op >= GANTRY_OP_CAST) {
        const gantry_type from = function.kernel.instructions[instruction.a].type;
        return function.let(type, operation(function, instruction.op, type, from, operands));
    }
    if (instruction.op != GANTRY_OP_INDEX && instruction.op != GANTRY_OP_INSIDE) {
        throw plugin::Failure(GANTRY_INVALID, fill("op $0 is out of place", int{instruction.op}));
    }
    const std::string at = position(function, point[instruction.target]);
    if (instruction.op == GANTRY_OP_INDEX) {
        return function.let(type, fill("($0)$1", type_name(type), at));
    }
    if (is_fixed(instruction.first) && is_fixed(instruction.second)) {
        const int64_t first = instruction.first.value.i;
        const int64_t length = std::max<int64_t>(instruction.second.value.i - first, 0);
        return function.let(
            type, fill("$0 - $1 < $2", at, function.index(first), function.index(length)));
    }
    return function.let(
        type, fill("(i64)$0 >= $1 && (i64)$0 < $2", at, number(GANTRY_INT64, instruction.first),
                   number(GANTRY_INT64, instruction.second)));
}

}  // namespace gantry::generator
