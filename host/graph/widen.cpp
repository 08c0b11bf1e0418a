#include "graph/widen.hpp"

#include <algorithm>
#include <cstdlib>

#include "graph/build.hpp"

namespace gantry::graph {
namespace {

// Bounds the work on a long chain, which is not worth fusing whole.
constexpr std::size_t most_visits = 512;

class Widener {
public:
    Widener(const Node& update, const std::function<bool(const NodePtr&)>& may_copy)
        : update_(update), field_(Layout::c_order(update.shape)), may_copy_(may_copy) {}

    Widened run() {
        const std::optional<Layout> access = find_box();
        NodePtr value = access ? widen(update_.operands[1], *access) : nullptr;
        if (!value) {
            return {};
        }
        NodePtr mask;
        for (int axis = 0; axis < field_.rank(); ++axis) {
            if (box_.shape[axis] != field_.shape[axis]) {
                Shape along(field_.rank(), 1);
                along[axis] = field_.shape[axis];
                NodePtr test = reshape(
                    inside(along[axis], corner_[axis], corner_[axis] + box_.shape[axis]), along);
                mask = mask ? apply(GANTRY_OP_AND, mask, test) : test;
            }
        }
        return {mask ? apply(GANTRY_OP_SELECT, mask, value, update_.operands[0])
                     : broadcast(value, field_.shape),
                reads_base_shifted_};
    }

private:
    struct Visit {
        NodePtr node;
        Layout access;
        NodePtr result;
    };

    // If the window is a solid box, gives where in the value each point of the box is.
    std::optional<Layout> find_box() {
        const auto placed = update_.operands.size() == 2
                                ? coordinates_of(update_.window, field_.shape)
                                : std::nullopt;
        if (!placed) {
            return std::nullopt;
        }
        corner_ = placed->origin;
        box_ = {Shape(field_.rank(), 1), field_.strides, update_.window.offset};
        Layout access{{}, Strides(field_.rank())};
        const Strides value_strides = c_order_strides(update_.window.shape);
        for (int axis = 0; axis < update_.window.rank(); ++axis) {
            if (update_.window.shape[axis] == 1) {
                continue;
            }
            const Strides& step = placed->steps[axis];
            const auto dimension = std::ranges::find(step, 1) - step.begin();
            if (dimension == field_.rank() || std::ranges::count(step, 0) != field_.rank() - 1 ||
                box_.shape[dimension] != 1) {
                return std::nullopt;
            }
            box_.shape[dimension] = update_.window.shape[axis];
            access.strides[dimension] = value_strides[axis];
        }
        access.shape = box_.shape;
        return access;
    }

    // A node that broadcasts to the field, and within the box has `node`'s elements at `access`.
    NodePtr widen(const NodePtr& link, const Layout& access) {
        const NodePtr& node = resolved(link);
        for (const Visit& visit : visits_) {
            if (visit.node == node && visit.access == access) {
                return visit.result;
            }
        }
        if (++visit_count_ > most_visits) {
            return nullptr;
        }
        NodePtr result = node->kind == Kind::constant || node->size == 1
                             ? view(node, Layout{})
                             : as_shifted_field(node, access);
        if (!result) {
            result = from_operands(*node, access);
        }
        if (!result && may_copy_(node)) {
            result = copied_into_field(node, access);
        }
        visits_.push_back({node, access, result});
        return result;
    }

    NodePtr as_shifted_field(NodePtr node, const Layout& access) {
        if (node->shape != field_.shape) {
            return nullptr;
        }
        const bool is_base = node == resolved(update_.operands[0]);
        for (int axis = 0; axis < field_.rank(); ++axis) {
            const std::int64_t extent = field_.shape[axis];
            const std::int64_t origin = access.offset / field_.strides[axis] % extent;
            const std::int64_t distance = signed_distance(origin - corner_[axis], extent);
            const bool runs_along =
                box_.shape[axis] == 1 || (access.strides[axis] == field_.strides[axis] &&
                                          origin + box_.shape[axis] <= extent);
            if (!runs_along || std::abs(distance) > most_stencil_radius) {
                return nullptr;
            }
            node = roll(std::move(node), axis, -distance);
        }
        reads_base_shifted_ = reads_base_shifted_ || (is_base && access.offset != box_.offset);
        return node;
    }

    NodePtr from_operands(const Node& node, const Layout& access) {
        if (node.kind == Kind::view && node.operands.size() == 1) {
            const auto below = compose(access, node.window);
            return below ? widen(node.operands[0], *below) : nullptr;
        }
        if (node.kind != Kind::elementwise) {
            return nullptr;
        }
        Nodes operands;
        Shape shape;
        for (const NodePtr& operand : node.operands) {
            const auto below =
                compose(access, Layout::c_order(operand->shape).broadcast_to(node.shape));
            operands.push_back(below ? widen(operand, *below) : nullptr);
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

    // The rest is zeros, and an axis along which the node repeats stays of extent 1.
    [[nodiscard]] NodePtr copied_into_field(const NodePtr& node, Layout access) const {
        Shape shape = field_.shape;
        for (int axis = 0; axis < field_.rank(); ++axis) {
            if (access.strides[axis] == 0 || access.shape[axis] == 1) {
                shape[axis] = access.shape[axis] = 1;
            }
        }
        Layout window = Layout::c_order(shape);
        for (int axis = 0; axis < field_.rank(); ++axis) {
            window = window.sliced(axis, shape[axis] == 1 ? 0 : corner_[axis], access.shape[axis]);
        }
        return update(integer_constant(node->type, 0, shape), window, view(node, access));
    }

    const Node& update_;
    Layout field_;
    const std::function<bool(const NodePtr&)>& may_copy_;
    Shape corner_;
    Layout box_;
    std::vector<Visit> visits_;
    std::size_t visit_count_ = 0;
    bool reads_base_shifted_ = false;
};

}  // namespace

std::int64_t signed_distance(std::int64_t distance, std::int64_t extent) {
    const std::int64_t forward = ((distance % extent) + extent) % extent;
    return forward > extent / 2 ? forward - extent : forward;
}

Widened widen(const Node& update, const std::function<bool(const NodePtr&)>& may_copy) {
    return Widener(update, may_copy).run();
}

NodePtr widened_if_overlapping(NodePtr node) {
    if (node->kind != Kind::update || node->operands[1]->size <= node->size / 2) {
        return node;
    }
    const auto is_small = [&](const NodePtr& operand) { return operand->size <= node->size / 8; };
    Widened widened = widen(*node, is_small);
    return widened.reads_base_shifted ? std::move(widened.node) : std::move(node);
}

}  // namespace gantry::graph
