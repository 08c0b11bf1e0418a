// Rewrites slices and assignments to slices as arithmetic on whole arrays of one shape, the field:
//
//     u[1:-1] = u[2:] + u[:-2]    becomes    u = where(inside, roll(u, -1) + roll(u, 1), u)
//
// One kernel then writes a whole new array, and a loop of such steps is a stencil.
#pragma once

#include <unordered_map>

#include "graph/node.hpp"

namespace gantry::graph {

// The farthest neighbour that a stencil reads.
constexpr std::int64_t most_stencil_radius = 8;

// A roll's reach as the shorter way round, with its sign.
std::int64_t signed_distance(std::int64_t distance, std::int64_t extent);

// A box of the field's points, and the element of some node that each of them needs.
struct Region {
    Shape corner;
    Layout access;  // Its shape is the box's.

    bool operator==(const Region&) const = default;
};

class Widener {
public:
    explicit Widener(const Shape& field) : field_(Layout::c_order(field)) {}
    virtual ~Widener() = default;

    // A node that broadcasts to the field, and in the region has those elements of `node`.
    // Null if there is none.
    NodePtr widen(const NodePtr& link, const Region& region);
    [[nodiscard]] Region whole() const { return {Shape(field_.rank()), field_}; }

protected:
    // Whether the node has to be rewritten; the others may be used as they are.
    virtual bool must_rewrite(const NodePtr& node) = 0;
    // Whether one of those that is no slice of a field may be copied into one.
    virtual bool may_copy(const NodePtr& node) = 0;
    // What to rewrite in the node's place.
    virtual NodePtr definition_of(const NodePtr& node) { return node; }
    virtual void note_shifted(const NodePtr& /*node*/) {}

private:
    NodePtr rewrite(const NodePtr& node, const Region& region);
    NodePtr as_shifted_field(const NodePtr& node, const Region& region);
    NodePtr through(const NodePtr& node, const Layout& window, const Region& region);
    NodePtr from_operands(const Node& node, const Region& region);
    NodePtr from_elementwise(const Node& node, const Region& region);
    NodePtr from_reduction(const Node& node, const Region& region);
    NodePtr from_roll(const Node& node, const Region& region);
    NodePtr from_update(const Node& node, const Region& region);
    [[nodiscard]] NodePtr choose(const Region& part, const Region& region, NodePtr inside_part,
                                 NodePtr elsewhere) const;
    [[nodiscard]] NodePtr copied_into_field(const NodePtr& node, Region region) const;

    Layout field_;
    std::unordered_map<NodePtr, std::vector<std::pair<Region, NodePtr>>> known_;
    int visits_ = 0;
};

// The widened form of a large update that reads around the elements it writes, and so could not
// run in place anyway. Any other node is returned as it is.
NodePtr widened_if_overlapping(NodePtr node);

}  // namespace gantry::graph
