#include "graph/widen.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "graph/build.hpp"
#include "graph/walk.hpp"

namespace gantry::graph {
namespace {

// A result with more nodes than this would not fit in one kernel.
constexpr int most_widened_nodes = 4000;

// The one dimension that a step moves forward in, by one element; or GANTRY_NONE.
int unit_dimension(const Strides& step) {
    const auto one = std::ranges::find(step, 1);
    const bool is_unit = one != step.end() && std::ranges::count(step, 0) == std::ssize(step) - 1;
    return is_unit ? static_cast<int>(one - step.begin()) : GANTRY_NONE;
}

// Where a window lies in an array, if it is a solid box: each axis runs along its own dimension.
std::optional<Coordinates> box_of(const Layout& window, const Shape& array) {
    auto coordinates = coordinates_of(window, array);
    for (int axis = 0; coordinates && axis < window.rank(); ++axis) {
        if (window.shape[axis] == 1 || window.strides[axis] == 0) {
            continue;
        }
        const int along = unit_dimension(coordinates->steps[axis]);
        if (along == GANTRY_NONE ||
            coordinates->greatest[along] - coordinates->least[along] + 1 != window.shape[axis]) {
            return std::nullopt;
        }
    }
    return coordinates;
}

// The points of a region, which lies at `placed` in an array, that need elements between `least`
// and `greatest`. Nothing if there are none.
std::optional<Region> part_within(Region region, const Coordinates& placed, const Shape& least,
                                  const Shape& greatest) {
    for (std::size_t dimension = 0; dimension < least.size(); ++dimension) {
        const std::int64_t first = std::max(least[dimension], placed.least[dimension]);
        const std::int64_t last = std::min(greatest[dimension], placed.greatest[dimension]);
        if (first > last) {
            return std::nullopt;
        }
        for (int axis = 0; axis < region.access.rank(); ++axis) {
            if (placed.steps[axis][dimension] != 0) {
                const std::int64_t skipped = first - placed.least[dimension];
                region.corner[axis] += skipped;
                region.access = region.access.sliced(axis, skipped, last - first + 1);
            }
        }
    }
    return region;
}

class UpdateWidener final : public Widener {
public:
    explicit UpdateWidener(const NodePtr& update) : Widener(update->shape), update_(update) {}

    bool reads_base_shifted = false;

private:
    bool must_rewrite(const NodePtr& node) override { return node == update_; }
    bool may_copy(const NodePtr& node) override { return node->size <= update_->size / 8; }
    void note_shifted(const NodePtr& node) override {
        reads_base_shifted = reads_base_shifted || node == resolved(update_->operands[0]);
    }

    const NodePtr& update_;
};

}  // namespace

std::int64_t signed_distance(std::int64_t distance, std::int64_t extent) {
    const std::int64_t forward = ((distance % extent) + extent) % extent;
    return forward > extent / 2 ? forward - extent : forward;
}

NodePtr Widener::widen(const NodePtr& link, const Region& region) {
    const NodePtr node = definition_of(resolved(link));
    for (const auto& [known_region, result] : known_[node]) {
        if (known_region == region) {
            return result;
        }
    }
    if (++visits_ > most_widened_nodes) {
        return nullptr;
    }
    NodePtr result = rewrite(node, region);
    known_[node].emplace_back(region, result);
    return result;
}

NodePtr Widener::rewrite(const NodePtr& node, const Region& region) {
    const Layout& access = region.access;
    const bool is_fixed = !must_rewrite(node);
    const bool is_one_element = std::ranges::equal(
        access.shape, access.strides,
        [](std::int64_t extent, std::int64_t stride) { return extent == 1 || stride == 0; });
    if (node->kind == Kind::constant || node->kind == Kind::uninitialised ||
        node->kind == Kind::argument || (is_fixed && is_one_element)) {
        return view(node, {.offset = access.offset});
    }
    NodePtr result = as_shifted_field(node, region);
    if (!result && (!is_fixed || node->kind == Kind::view || node->kind == Kind::elementwise)) {
        result = from_operands(*node, region);
    }
    return !result && is_fixed && may_copy(node) ? copied_into_field(node, region) : result;
}

NodePtr Widener::as_shifted_field(const NodePtr& node, const Region& region) {
    const bool is_ready = !must_rewrite(node) || node->kind == Kind::placeholder;
    if (node->shape != field_.shape || (!is_ready && region == whole())) {
        return nullptr;
    }
    const Layout& access = region.access;
    Shape distances;
    for (int axis = 0; axis < field_.rank(); ++axis) {
        const std::int64_t extent = field_.shape[axis];
        const std::int64_t origin = access.offset / field_.strides[axis] % extent;
        distances.push_back(signed_distance(origin - region.corner[axis], extent));
        const bool runs_along =
            access.shape[axis] == 1 ||
            (access.strides[axis] == field_.strides[axis] && origin + access.shape[axis] <= extent);
        if (!runs_along || std::abs(distances.back()) > most_stencil_radius) {
            return nullptr;
        }
    }
    NodePtr result = is_ready ? node : widen(node, whole());
    for (int axis = 0; result && axis < field_.rank(); ++axis) {
        if (distances[axis] != 0) {
            note_shifted(node);
            result = roll(broadcast(result, field_.shape), axis, -distances[axis]);
        }
    }
    return result;
}

NodePtr Widener::through(const NodePtr& node, const Layout& window, const Region& region) {
    auto access = compose(region.access, window);
    if (!access) {
        return nullptr;
    }
    // The stride of an axis with one point means nothing, and must not tell regions apart.
    for (int axis = 0; axis < field_.rank(); ++axis) {
        if (access->shape[axis] == 1) {
            access->strides[axis] = field_.strides[axis];
        }
    }
    return widen(node, {region.corner, std::move(*access)});
}

NodePtr Widener::from_operands(const Node& node, const Region& region) {
    switch (node.kind) {
        case Kind::elementwise: return from_elementwise(node, region);
        case Kind::roll: return from_roll(node, region);
        case Kind::reduce: return from_reduction(node, region);
        case Kind::update: return node.operands.size() == 2 ? from_update(node, region) : nullptr;
        case Kind::view:
            return node.operands.size() == 1 ? through(node.operands[0], node.window, region)
                                             : nullptr;
        case Kind::stack: {
            const auto placed = coordinates_of(region.access, node.shape);
            if (!placed || placed->least[node.axis] != placed->greatest[node.axis]) {
                return nullptr;
            }
            const NodePtr& part = node.operands[placed->origin[node.axis]];
            return through(part,
                           Layout::c_order(part->shape).with_axis(node.axis, node.shape[node.axis]),
                           region);
        }
        default: return nullptr;
    }
}

NodePtr Widener::from_elementwise(const Node& node, const Region& region) {
    Nodes operands;
    Shape shape;
    for (const NodePtr& operand : node.operands) {
        operands.push_back(
            through(operand, Layout::c_order(operand->shape).broadcast_to(node.shape), region));
        if (!operands.back()) {
            return nullptr;
        }
        shape = broadcast_shapes(shape, operands.back()->shape);
    }
    NodePtr result = make_node(node.kind, node.type, std::move(shape), std::move(operands));
    result->op = node.op;
    result->line = node.line;
    return result;
}

NodePtr Widener::from_reduction(const Node& node, const Region& region) {
    if (!is_short_reduction(node) || node.combine >= GANTRY_COMBINE_ARGMIN ||
        !std::has_single_bit(node.axes)) {
        return nullptr;
    }
    const NodePtr& operand = node.operands[0];
    const int axis = std::countr_zero(node.axes);
    NodePtr result;
    for (std::int64_t position = 0; position < operand->shape[axis]; ++position) {
        NodePtr term =
            through(operand, Layout::c_order(operand->shape).sliced(axis, position, 1), region);
        if (!term) {
            return nullptr;
        }
        result = result ? apply(op_that_combines(node), result, term) : term;
    }
    return result;
}

NodePtr Widener::from_roll(const Node& node, const Region& region) {
    const std::int64_t extent = node.shape[node.axis];
    if (node.shape == field_.shape && region == whole()) {
        const NodePtr operand = widen(node.operands[0], region);
        const bool is_near = std::abs(signed_distance(node.low, extent)) <= most_stencil_radius;
        return operand && is_near ? roll(broadcast(operand, field_.shape), node.axis, -node.low)
                                  : nullptr;
    }
    const Layout all = Layout::c_order(node.shape);
    const auto piece = [&](std::int64_t start, std::int64_t count) {
        return view(node.operands[0], all.sliced(node.axis, start, count));
    };
    const NodePtr joined =
        concatenate({piece(node.low, extent - node.low), piece(0, node.low)}, node.axis);
    return widen(joined, region);
}

NodePtr Widener::from_update(const Node& node, const Region& region) {
    const auto placed = box_of(region.access, node.shape);
    const auto window = box_of(node.window, node.shape);
    if (!placed || !window) {
        return nullptr;
    }
    const auto part = part_within(region, *placed, window->least, window->greatest);
    if (!part) {
        return widen(node.operands[0], region);
    }
    // Where each element of the updated array, if it is in the window, lies in the value.
    Layout in_value{node.shape, Strides(node.rank())};
    const Strides value_strides = c_order_strides(node.window.shape);
    for (int axis = 0; axis < node.window.rank(); ++axis) {
        if (const int dimension = unit_dimension(window->steps[axis]); dimension != GANTRY_NONE) {
            in_value.strides[dimension] = value_strides[axis];
            in_value.offset -= window->origin[dimension] * value_strides[axis];
        }
    }
    NodePtr value = through(node.operands[1], in_value, *part);
    if (!value || *part == region || resolved(node.operands[0])->kind == Kind::uninitialised) {
        return value;
    }
    NodePtr base = widen(node.operands[0], region);
    return base ? choose(*part, region, std::move(value), std::move(base)) : nullptr;
}

NodePtr Widener::choose(const Region& part, const Region& region, NodePtr inside_part,
                        NodePtr elsewhere) const {
    NodePtr mask;
    for (int axis = 0; axis < field_.rank(); ++axis) {
        if (part.access.shape[axis] != region.access.shape[axis]) {
            Shape along(field_.rank(), 1);
            along[axis] = field_.shape[axis];
            const std::int64_t low = part.corner[axis];
            NodePtr test = reshape(inside(along[axis], low, low + part.access.shape[axis]), along);
            mask = mask ? apply(GANTRY_OP_AND, mask, test) : test;
        }
    }
    return apply(GANTRY_OP_SELECT, mask, std::move(inside_part), std::move(elsewhere));
}

// The rest is zeros, and an axis along which the node repeats stays of extent 1.
NodePtr Widener::copied_into_field(const NodePtr& node, Region region) const {
    Layout& access = region.access;
    Shape shape = field_.shape;
    for (int axis = 0; axis < field_.rank(); ++axis) {
        if (access.strides[axis] == 0 || access.shape[axis] == 1) {
            shape[axis] = access.shape[axis] = 1;
            region.corner[axis] = 0;
        }
    }
    Layout window = Layout::c_order(shape);
    for (int axis = 0; axis < field_.rank(); ++axis) {
        window = window.sliced(axis, region.corner[axis], access.shape[axis]);
    }
    return update(integer_constant(node->type, 0, shape), window, view(node, access));
}

NodePtr widened_if_overlapping(NodePtr node) {
    if (node->kind != Kind::update || node->operands[1]->size <= node->size / 2) {
        return node;
    }
    UpdateWidener widener(node);
    NodePtr widened = widener.widen(node, widener.whole());
    return widened && widener.reads_base_shifted ? broadcast(std::move(widened), node->shape)
                                                 : node;
}

}  // namespace gantry::graph
