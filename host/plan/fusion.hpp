// Decides which nodes are stored in memory, and which of those share a kernel. Every other node is
// computed again wherever it is needed.
#pragma once

#include <functional>
#include <unordered_map>

#include "plan/space.hpp"

namespace gantry::plan {

// One kernel, or one node that is run by other means.
struct Group {
    struct Store {
        const Node* node;
        Access access;  // Into the node; for an update or a scatter, into the values written.
    };
    Space space;
    std::vector<Store> stores;
    const Node* other = nullptr;  // An external launch, a loop, or an uninitialised array.
};

struct Use {
    int group;
    Access access;
    bool in_sweep = false;  // Needed at each inner point.
};

struct Placement {
    int home = GANTRY_NONE;  // The group that stores it.
    std::vector<Use> uses;
    std::vector<int> whole_uses;  // Groups that take its buffer as a whole, once for each time.
};

struct Fusion {
    // In the reverse of the order in which they run.
    std::vector<Group> groups;
    std::unordered_map<const Node*, Placement> placements;

    // Whether `group` finds the node in memory.
    [[nodiscard]] bool is_loaded(const Node& node, int group) const;
};

struct FusionOptions {
    bool fuse = true;
    int most_inputs = 0;  // Buffers and scalars of one kernel.
    // Whether a loop takes its operand at that position from memory.
    std::function<bool(const Node& loop, std::size_t operand)> loop_reads;
};

// `nodes` are in program order. The roots, none of which is a mere reshape, are all stored.
Fusion fuse(const graph::Nodes& nodes, const std::vector<const Node*>& roots,
            const FusionOptions& options);

// The values that an update or a scatter writes, with their positions and mask.
std::span<const NodePtr> written_operands(const Node& node);

}  // namespace gantry::plan
