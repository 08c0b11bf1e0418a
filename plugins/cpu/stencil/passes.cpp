#include "stencil/passes.hpp"

#include <algorithm>

#include "schedule/schedule.hpp"
#include "stencil/region_writer.hpp"

namespace gantry::cpu {
namespace {

constexpr std::size_t most_regions = 256;
// About what it costs to store a value and load it again, in instructions.
constexpr double cost_of_a_field = 5;

// The values that most points use, on the guess that an INSIDE holds if its range is the larger
// part.
class Bulk {
public:
    explicit Bulk(const Kernel& stencil) : stencil_(stencil), truth_(stencil.code.size()) {
        for (int at = 0; at < stencil.size(); ++at) {
            truth_[at] = guess(stencil.code[at]);
        }
    }

    // Looks through each SELECT that is decided.
    [[nodiscard]] int resolved(int at) const {
        for (const auto& code = stencil_.code;
             code[at].op == GANTRY_OP_SELECT && truth_[code[at].a];) {
            at = *truth_[code[at].a] ? code[at].b : code[at].c;
        }
        return at;
    }

    // The values that `roots` need, up to and including those where `stops` holds.
    template <typename Stops>
    [[nodiscard]] std::vector<int> cone(std::vector<int> pending, const Stops& stops) const {
        Marks seen(stencil_.code.size());
        std::vector<int> found;
        while (!pending.empty()) {
            const int at = pending.back() == GANTRY_NONE ? GANTRY_NONE : resolved(pending.back());
            pending.pop_back();
            if (at == GANTRY_NONE || seen[at] || truth_[at]) {
                continue;
            }
            seen[at] = true;
            found.push_back(at);
            if (stencil_.code[at].op != GANTRY_OP_CARRY && !stops(at)) {
                std::ranges::copy(operands(stencil_.code[at]), std::back_inserter(pending));
            }
        }
        return found;
    }

private:
    [[nodiscard]] std::optional<bool> guess(const Instruction& value) const {
        if (value.op == GANTRY_OP_INSIDE) {
            return 2 * (value.second.value.i - value.first.value.i) >
                   stencil_.extents[value.target].value.i;
        }
        if (value.type != GANTRY_BOOL || value.op == GANTRY_OP_CARRY || value.a == GANTRY_NONE ||
            !truth_[value.a]) {
            return std::nullopt;
        }
        switch (value.op) {
            case GANTRY_OP_SHIFT: return truth_[value.a];
            case GANTRY_OP_NOT: return !*truth_[value.a];
            case GANTRY_OP_AND: return *truth_[value.a] ? truth_[value.b] : false;
            case GANTRY_OP_OR: return *truth_[value.a] ? true : truth_[value.b];
            default: return std::nullopt;
        }
    }

    const Kernel& stencil_;
    std::vector<std::optional<bool>> truth_;
};

// The shifted values that are cheaper to store than to evaluate at each place they are wanted.
Marks choose_stored_values(const Kernel& stencil) {
    const Bulk bulk(stencil);
    std::vector<int> next_values;
    for (const int at : stencil.find(GANTRY_OP_CARRY)) {
        next_values.push_back(stencil.code[at].b);
    }
    const std::vector<int> live = bulk.cone(next_values, [](int) { return false; });
    std::map<int, int> shifts;  // How often each value is shifted.
    for (const int at : live) {
        if (stencil.code[at].op == GANTRY_OP_SHIFT) {
            int source = stencil.code[at].a;
            while (stencil.code[bulk.resolved(source)].op == GANTRY_OP_SHIFT) {
                source = stencil.code[bulk.resolved(source)].a;
            }
            ++shifts[source];
        }
    }
    Marks stored(stencil.code.size());
    for (const auto& [source, count] : shifts) {
        const auto is_free = [&](int at) {
            return stored[at] || stencil.code[at].op < GANTRY_OP_CAST;
        };
        double cost = 0;
        for (const int at : bulk.cone({source}, [&](int at) { return stored[at]; })) {
            cost += is_free(at) ? 0 : cost_of(stencil.code[at]);
        }
        stored[source] = cost * count > cost_of_a_field && !is_free(source);
    }
    return stored;
}

bool is_packed(const Kernel& stencil, const Instruction& access) {
    if (!is_access(access) || access.a != GANTRY_NONE || access.c != GANTRY_NONE) {
        return false;
    }
    const Extents extents = stencil.extents_at(nullptr);
    for (int axis = 0; axis < stencil.rank(); ++axis) {
        const gantry_number& stride = stencil.views[access.target].strides[axis];
        if (extents[axis] > 1 &&
            (!plugin::is_fixed(stride) ||
             stride.value.i != count_points(extents, axis + 1, stencil.rank()))) {
            return false;
        }
    }
    return true;
}

void add_carried_fields(const Kernel& stencil, Step& step, Placement& placement) {
    const std::vector<int> carries = stencil.find(GANTRY_OP_CARRY);
    const std::vector<int> stores = stencil.find(GANTRY_OP_STORE);
    for (const int at : carries) {
        const Instruction& start = stencil.code[stencil.code[at].a];
        const auto store =
            std::ranges::find(stores, at, [&](int each) { return stencil.code[each].b; });
        if (stores.size() != carries.size() || store == stores.end() ||
            !is_packed(stencil, start) || !is_packed(stencil, stencil.code[*store])) {
            throw plugin::Failure(
                GANTRY_INVALID,
                "each CARRY of a stencil needs one C-ordered load and one C-ordered store");
        }
        placement.field[at] = static_cast<int>(step.fields.size());
        step.fields.push_back({start.type, &stencil.views[start.target],
                               &stencil.views[stencil.code[*store].target]});
    }
    const auto is_carry = [&](int at) { return stencil.code[at].op == GANTRY_OP_CARRY; };
    for (const int at : carries) {
        if (const int next = stencil.code[at].b;
            is_carry(next) && !is_carry(stencil.code[next].b)) {
            step.fields[placement.field[at]].follows = placement.field[next];
        }
    }
}

// For each pass, the fields that it writes and their values. The last one writes the carries.
std::vector<Outputs> assign_passes(const Kernel& stencil, Step& step, Placement& placement) {
    const Marks stored = choose_stored_values(stencil);
    std::vector<Outputs> outputs(1);
    std::vector<int> first_shifted_pass(stencil.code.size());
    for (int at = 0; at < stencil.size(); ++at) {
        const Instruction& value = stencil.code[at];
        int& pass = placement.first_pass[at];
        for (const int input : operands(value)) {
            if (input != GANTRY_NONE && value.op != GANTRY_OP_CARRY) {
                pass = std::max(pass, value.op == GANTRY_OP_SHIFT ? first_shifted_pass[input]
                                                                  : placement.first_pass[input]);
                first_shifted_pass[at] =
                    std::max(first_shifted_pass[at], first_shifted_pass[input]);
            }
        }
        if (stored[at]) {
            first_shifted_pass[at] = pass + 1;
            placement.field[at] = static_cast<int>(step.fields.size());
            step.fields.push_back({value.type});
            outputs.resize(std::max<std::size_t>(outputs.size(), pass + 2));
            outputs[pass].emplace_back(placement.field[at], at);
        }
    }
    for (const int at : stencil.find(GANTRY_OP_CARRY)) {
        if (step.fields[placement.field[at]].follows == GANTRY_NONE) {
            outputs.back().emplace_back(placement.field[at], stencil.code[at].b);
        }
    }
    return outputs;
}

}  // namespace

void decline_stencil(const std::string& reason) {
    throw plugin::Failure(GANTRY_UNSUPPORTED, "the stencil " + reason);
}

Step split_into_passes(const Kernel& stencil) {
    Step step;
    Placement placement{std::vector(stencil.code.size(), GANTRY_NONE),
                        std::vector(stencil.code.size(), 0)};
    add_carried_fields(stencil, step, placement);
    for (const Outputs& outputs : assign_passes(stencil, step, placement)) {
        const auto number = static_cast<int>(step.passes.size());
        Pass& pass = step.passes.emplace_back();
        for (std::vector<Box> boxes{{.end = stencil.extents_at(nullptr)}}; !boxes.empty();) {
            RegionWriter writer(stencil, placement, number, boxes.back());
            if (const std::optional<Cut> cut = writer.write(outputs)) {
                Box first = boxes.back();
                first.end[cut->axis] = boxes.back().begin[cut->axis] = cut->position;
                boxes.push_back(first);
            } else {
                pass.regions.push_back(writer.finish(step.fields, pass.taps));
                boxes.pop_back();
            }
            if (pass.regions.size() > most_regions) {
                decline_stencil("has too many kinds of edge");
            }
        }
    }
    return step;
}

}  // namespace gantry::cpu
