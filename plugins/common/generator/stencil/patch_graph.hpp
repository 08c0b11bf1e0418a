// The values that one thread needs to update its patch, found on demand. Shifts dissolve into
// other offsets, masks that are known drop their unused side, and what lies outside the patch is
// fetched from the thread that has it.
#pragma once

#include <map>
#include <tuple>

#include "generator/stencil/pipeline.hpp"
#include "generator/stencil/tile.hpp"

namespace gantry::generator {

class PatchGraph {
public:
    using NodeId = size_t;

    // With a pipeline, the graph spans all steps of one plane. Without, it is one step.
    PatchGraph(Tile& tile, const Pipeline* pipeline);

    NodeId need(int64_t step, Id id, Offset offset);

    [[nodiscard]] gantry_type type_of(NodeId node) const;
    [[nodiscard]] const std::string& name(NodeId node) const { return nodes_[node].name; }
    // Gives a node the name of a variable, which the caller maintains.
    void assign(NodeId node, const std::string& name) { nodes_[node].name = name; }

    // Before a loop over steps: computes all that is the same in each.
    void write_invariants();
    // Before a loop over planes: declares the variables in which values wait.
    void declare_delays();

    // In a loop whose turns `turn` counts: computes `results` and returns their names.
    std::vector<std::string> write_turn(const std::vector<NodeId>& results,
                                        const std::string& turn);

private:
    enum class Kind { computed, known, shuffled, fetched, delayed };

    struct Node {
        Kind kind = Kind::computed;
        Id id = 0;
        int64_t step = 0;
        Offset offset{};  // If shuffled or fetched, how many threads away.
        std::vector<NodeId> operands;
        Truth truth;
        std::string name;
    };

    NodeId add(Node node);
    NodeId build(int64_t step, Id id, const Offset& offset);
    std::optional<NodeId> from_neighbour(int64_t step, Id id, Offset offset);
    NodeId build_computed(int64_t step, Id id, const Offset& offset);
    NodeId constant(Id id, bool truth);

    std::vector<std::vector<NodeId>> fetch_rounds(const std::vector<NodeId>& results);
    void write_all(const std::vector<NodeId>& results, const std::string& turn);
    void write_loads();
    void write_node(NodeId id);
    std::vector<std::string> write_operands(NodeId id);
    void write_rounded_together(NodeId first);

    Tile& tile_;
    Function& function_;
    const Stencil& stencil_;
    const Pipeline* pipeline_;
    std::vector<Node> nodes_;
    // For each node, how many barriers it has to wait for, if it is needed.
    std::vector<std::optional<size_t>> waits_;
    size_t barriers_passed_ = 0;
    std::map<std::tuple<int64_t, Id, Offset>, NodeId> built_;
    std::map<NodeId, std::string> slots_;  // The shared array through which a node is fetched.
};

}  // namespace gantry::generator
