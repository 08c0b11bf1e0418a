#include <algorithm>

#include "base/key.hpp"
#include "graph/walk.hpp"
#include "plan/planner.hpp"

namespace gantry::plan {
namespace {

int position_in(const graph::Nodes& in_order, const NodePtr& node) {
    const auto serial_of = [](const NodePtr& each) { return each->serial; };
    return static_cast<int>(std::ranges::lower_bound(in_order, node->serial, {}, serial_of) -
                            in_order.begin());
}

void add_nodes(Key& key, const graph::Nodes& in_order);

void add_loop(Key& key, const graph::Loop& loop) {
    graph::Nodes named = loop.next;
    named.insert(named.end(), loop.parameters.begin(), loop.parameters.end());
    named.insert(named.end(), loop.arguments.begin(), loop.arguments.end());
    const graph::Nodes body = graph::in_program_order(named);
    key.add(loop.count, loop.next.size(), loop.parameters.size(), loop.arguments.size());
    for (const NodePtr& node : named) {
        key.add(position_in(body, node));
    }
    add_nodes(key, body);
}

void add_external(Key& key, const graph::External& external) {
    key.add(external.program.get(), external.ports.size(), external.scalars.size());
    for (const auto& port : external.ports) {
        key.add(port.operand, port.written, port.bytes);
    }
    for (const gantry_scalar scalar : external.scalars) {
        key.add(scalar.u);
    }
}

void add_nodes(Key& key, const graph::Nodes& in_order) {
    key.add(in_order.size());
    for (const NodePtr& node : in_order) {
        key.add(node->kind, node->type, node->shape);
        if (node->kind == Kind::buffer) {
            continue;
        }
        key.add(node->op, node->combine, node->line, node->value.u, node->axis, node->axes,
                node->low, node->high, node->window.shape, node->window.strides,
                node->window.offset, node->operands.size());
        for (const NodePtr& operand : node->operands) {
            key.add(position_in(in_order, operand));
        }
        if (node->kind == Kind::loop) {
            add_loop(key, *node->loop);
        } else if (node->kind == Kind::external) {
            add_external(key, *node->external);
        }
    }
}

}  // namespace

Request::Request(const graph::Nodes& wanted) : nodes(graph::in_program_order(wanted)) {
    std::vector<long> known_holders(nodes.size(), 1);
    for (const NodePtr& root : wanted) {
        roots.push_back(position_in(nodes, root));
    }
    std::ranges::sort(roots);
    roots.erase(std::unique(roots.begin(), roots.end()), roots.end());
    for (const NodePtr& node : nodes) {
        for (const NodePtr& operand : node->operands) {
            ++known_holders[position_in(nodes, operand)];
        }
    }
    for (std::size_t position = 0; position < nodes.size(); ++position) {
        const NodePtr& node = nodes[position];
        is_held.push_back(node.use_count() > known_holders[position] ||
                          node->buffer.use_count() > 1);
    }
}

std::string Request::key() const {
    Key key;
    key.add(roots);
    for (const bool held : is_held) {
        key.add(held);
    }
    add_nodes(key, nodes);
    return key.take();
}

}  // namespace gantry::plan
