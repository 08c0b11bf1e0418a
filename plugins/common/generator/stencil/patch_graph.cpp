#include "generator/stencil/patch_graph.hpp"

#include <algorithm>
#include <utility>

#include "generator/evaluate.hpp"
#include "generator/memory.hpp"
#include "generator/operations.hpp"
#include "generator/quick_rounding.hpp"

namespace gantry::generator {

PatchGraph::PatchGraph(Tile& tile, const Pipeline* pipeline)
    : tile_(tile), function_(tile.function), stencil_(tile.stencil), pipeline_(pipeline) {}

PatchGraph::NodeId PatchGraph::need(int64_t step, Id id, Offset offset) {
    const gantry_instruction& instruction = stencil_.at(id);
    if (instruction.op == GANTRY_OP_SHIFT) {
        offset[instruction.target] += stencil_.distance(instruction);
        return need(step, instruction.a, offset);
    }
    if (instruction.op == GANTRY_OP_CARRY && pipeline_ != nullptr) {
        return need(step - 1, step == 0 ? instruction.a : instruction.b, offset);
    }
    for (std::uint32_t axis = 0; axis < stencil_.kernel.rank; ++axis) {
        offset[axis] = varies_along(instruction, axis) ? offset[axis] : 0;
    }
    const std::tuple key{instruction.stage == 0 ? 0 : step, id, offset};
    if (const auto found = built_.find(key); found != built_.end()) {
        return found->second;
    }
    const NodeId node = build(std::get<0>(key), id, offset);
    return built_[key] = node;
}

PatchGraph::NodeId PatchGraph::add(Node node) {
    nodes_.push_back(std::move(node));
    return nodes_.size() - 1;
}

PatchGraph::NodeId PatchGraph::constant(Id id, bool truth) {
    return add({.kind = Kind::known, .id = id, .truth = truth, .name = truth ? "true" : "false"});
}

PatchGraph::NodeId PatchGraph::build(int64_t step, Id id, const Offset& offset) {
    const gantry_instruction& instruction = stencil_.at(id);
    if (!stencil_.positional[id]) {
        if (const std::optional<NodeId> node = from_neighbour(step, id, offset)) {
            return *node;
        }
        if (pipeline_ != nullptr && varies_along(instruction, 0) &&
            offset[0] < pipeline_->lead(step, id)) {
            const NodeId next = need(step, id, {offset[0] + 1, offset[1], offset[2]});
            return add({.kind = Kind::delayed, .id = id, .operands = {next}});
        }
    }
    if (instruction.op == GANTRY_OP_CARRY || instruction.op == GANTRY_OP_STEP) {
        return add({.kind = Kind::known, .id = id, .name = std::to_string(step)});
    }
    if (const Truth truth =
            is_fixed_mask(instruction) ? tile_.fold_mask(instruction, offset) : Truth()) {
        return constant(id, *truth);
    }
    return build_computed(step, id, offset);
}

std::optional<PatchGraph::NodeId> PatchGraph::from_neighbour(int64_t step, Id id, Offset offset) {
    const auto leave_patch = [&](std::uint32_t axis) {
        const AxisTiling& cut = tile_.tiling.axes[axis];
        const int64_t within = modulo(offset[axis], cut.patch);
        return (std::exchange(offset[axis], within) - within) / cut.patch;
    };
    const Offset wanted = offset;
    const std::uint32_t row = stencil_.last_axis();
    Offset away{};
    away[row] = leave_patch(row);
    const bool shuffled =
        away[row] != 0 && shuffles_along_rows(stencil_, function_.target, tile_.tiling);
    for (std::uint32_t axis = pipeline_ == nullptr ? 0 : 1; axis < row && !shuffled; ++axis) {
        away[axis] = leave_patch(axis) % tile_.tiling.axes[axis].threads;
    }
    if (offset == wanted) {
        return std::nullopt;
    }
    const NodeId source = need(step, id, offset);
    return away == Offset{} ? source
                            : add({.kind = shuffled ? Kind::shuffled : Kind::fetched,
                                   .id = id,
                                   .offset = away,
                                   .operands = {source}});
}

PatchGraph::NodeId PatchGraph::build_computed(int64_t step, Id id, const Offset& offset) {
    const gantry_instruction& instruction = stencil_.at(id);
    Node node{.id = id, .step = step, .offset = offset};
    for (const Id operand : operands(instruction)) {
        node.operands.push_back(need(step, operand, offset));
        const Truth first = nodes_[node.operands.front()].truth;
        if (instruction.op == GANTRY_OP_SELECT && first) {
            return need(step, *first ? instruction.b : instruction.c, offset);
        }
    }
    if (!node.operands.empty()) {
        if (const Truth truth = fold_logic(instruction, nodes_[node.operands.front()].truth,
                                           nodes_[node.operands.back()].truth)) {
            return constant(id, *truth);
        }
    }
    return add(std::move(node));
}

gantry_type PatchGraph::type_of(NodeId node) const { return stencil_.at(nodes_[node].id).type; }

// The fetches that `results` still need. Those of one round can share a barrier.
std::vector<std::vector<PatchGraph::NodeId>> PatchGraph::fetch_rounds(
    const std::vector<NodeId>& results) {
    std::vector<bool> needed(nodes_.size());
    for (const NodeId result : results) {
        needed[result] = true;
    }
    for (NodeId id = nodes_.size(); id-- > 0;) {
        needed[id] = needed[id] && nodes_[id].name.empty();
        for (const NodeId operand : nodes_[id].operands) {
            needed[operand] = needed[operand] || needed[id];
        }
    }
    std::vector<std::vector<NodeId>> rounds;
    waits_.assign(nodes_.size(), std::nullopt);
    barriers_passed_ = 0;
    for (NodeId id = 0; id < nodes_.size(); ++id) {
        if (!needed[id]) {
            continue;
        }
        size_t barriers = 0;
        for (const NodeId operand : nodes_[id].operands) {
            barriers = std::max(barriers, waits_[operand].value_or(0));
        }
        if (nodes_[id].kind == Kind::fetched) {
            rounds.resize(std::max(rounds.size(), barriers + 1));
            rounds[barriers++].push_back(id);
        }
        waits_[id] = barriers;
    }
    return rounds;
}

void PatchGraph::write_all(const std::vector<NodeId>& results, const std::string& turn) {
    const std::vector<std::vector<NodeId>> rounds = fetch_rounds(results);
    std::map<NodeId, int64_t> places;
    int64_t bytes = 0;
    for (const std::vector<NodeId>& round : rounds) {
        for (const NodeId fetch : round) {
            if (places.try_emplace(nodes_[fetch].operands[0], bytes).second) {
                bytes += round_up(function_.threads * gantry_type_bytes(type_of(fetch)), 8);
            }
        }
    }
    // A slot may be written again only after a barrier that follows its reading. With one round a
    // turn, taking turns between two sets of slots saves that barrier.
    const bool alternates =
        rounds.size() == 1 && !turn.empty() && 2 * bytes <= function_.shared_limit();
    slots_.clear();
    for (const std::vector<NodeId>& round : rounds) {
        for (const NodeId fetch : round) {
            const NodeId source = nodes_[fetch].operands[0];
            if (slots_.contains(source)) {
                continue;
            }
            const int64_t other = alternates ? bytes / gantry_type_bytes(type_of(source)) : 0;
            const std::string array =
                function_.shared_array(type_of(source), places[source], other + function_.threads);
            slots_[source] = alternates ? fill("($0 + ($1 & 1) * $2)", array, turn, other) : array;
            write_node(source);
            function_.line("$0[THREAD] = $1;", slots_[source], nodes_[source].name);
        }
        function_.line("BARRIER;");
        ++barriers_passed_;
        for (const NodeId fetch : round) {
            write_node(fetch);
        }
    }
    if (!rounds.empty() && (turn.empty() || (rounds.size() == 1 && !alternates))) {
        function_.line("BARRIER;");
    }
    for (const NodeId result : results) {
        write_node(result);
    }
}

void PatchGraph::write_loads() {
    std::vector<NodeId> loads;
    std::vector<Address> addresses;
    for (NodeId id = 0; id < nodes_.size(); ++id) {
        const Node& node = nodes_[id];
        const gantry_instruction& instruction = stencil_.at(node.id);
        if (node.kind == Kind::computed && is_direct(instruction)) {
            loads.push_back(id);
            addresses.push_back(
                address_of(function_, instruction, tile_.point(node.offset, instruction.varies)));
        }
    }
    const std::vector<std::string> values = load(function_, addresses);
    for (size_t index = 0; index < loads.size(); ++index) {
        nodes_[loads[index]].name = values[index];
    }
}

std::vector<std::string> PatchGraph::write_operands(NodeId id) {
    std::vector<std::string> values;
    for (const NodeId operand : nodes_[id].operands) {
        write_node(operand);
        values.push_back(nodes_[operand].name);
    }
    return values;
}

// Takes along the same instruction at a few more points.
void PatchGraph::write_rounded_together(NodeId first) {
    constexpr size_t most = 8;
    const Node& model = nodes_[first];
    std::vector<NodeId> batch{first};
    for (NodeId id = first + 1; id < nodes_.size() && batch.size() < most; ++id) {
        const Node& node = nodes_[id];
        if (node.kind == Kind::computed && node.id == model.id && node.step == model.step &&
            node.name.empty() && waits_[id] && *waits_[id] <= barriers_passed_) {
            batch.push_back(id);
        }
    }
    std::vector<std::vector<std::string>> lists(batch.size());
    std::ranges::transform(batch, lists.begin(), [&](NodeId id) { return write_operands(id); });
    const std::vector<std::string> values = round_quickly(function_, stencil_.at(model.id), lists);
    for (size_t index = 0; index < batch.size(); ++index) {
        nodes_[batch[index]].name = values[index];
    }
}

void PatchGraph::write_node(NodeId id) {
    Node& node = nodes_[id];
    if (!node.name.empty()) {
        return;
    }
    const gantry_instruction& instruction = stencil_.at(node.id);
    if (node.kind == Kind::computed && has_quick_rounding(function_, instruction)) {
        write_rounded_together(id);
        return;
    }
    const std::vector<std::string> values = write_operands(id);
    if (node.kind == Kind::shuffled) {
        node.name = function_.snapshot(
            instruction.type, shuffle(instruction.type, values[0], tile_.neighbour(node.offset)));
    } else if (node.kind == Kind::fetched) {
        node.name = function_.snapshot(instruction.type, fill("$0[$1]", slots_[node.operands[0]],
                                                              tile_.neighbour(node.offset)));
    } else if (instruction.op == GANTRY_OP_LOAD) {
        const Point point = tile_.point(node.offset, instruction.varies);
        node.name = load(function_, {address_of(function_, instruction, point, values[0])}).front();
    } else if (instruction.op == GANTRY_OP_INSIDE) {
        node.name =
            compute(function_, instruction, tile_.mask_point(node.offset, instruction.target), {});
    } else {
        const std::uint32_t axes = instruction.op == GANTRY_OP_INDEX ? 1U << instruction.target : 0;
        node.name = compute(function_, instruction, tile_.point(node.offset, axes), values);
    }
}

void PatchGraph::write_invariants() {
    std::vector<NodeId> invariants;
    for (NodeId id = 0; id < nodes_.size(); ++id) {
        if (stencil_.at(nodes_[id].id).stage == 0 && !stencil_.positional[nodes_[id].id]) {
            invariants.push_back(id);
        }
    }
    write_loads();
    write_all(invariants, "");
}

void PatchGraph::declare_delays() {
    for (NodeId id = 0; id < nodes_.size(); ++id) {
        if (nodes_[id].kind == Kind::delayed) {
            nodes_[id].name = function_.variable(type_of(id), "0");
        }
    }
}

std::vector<std::string> PatchGraph::write_turn(const std::vector<NodeId>& results,
                                                const std::string& turn) {
    std::vector<NodeId> wanted = results;
    std::vector<NodeId> delays;
    for (NodeId id = nodes_.size(); id-- > 0;) {
        if (nodes_[id].kind == Kind::delayed) {
            delays.push_back(id);
            wanted.push_back(nodes_[id].operands[0]);
        }
    }
    if (pipeline_ != nullptr) {
        write_loads();
    }
    write_all(wanted, turn);
    std::vector<std::string> names;
    names.reserve(results.size());
    for (const NodeId result : results) {
        names.push_back(function_.snapshot(type_of(result), nodes_[result].name));
    }
    // The oldest first, so that each takes its successor's value before that moves on.
    for (const NodeId delay : delays) {
        function_.line("$0 = $1;", nodes_[delay].name, nodes_[nodes_[delay].operands[0]].name);
    }
    return names;
}

}  // namespace gantry::generator
