#include "graph/node.hpp"

#include <algorithm>

namespace gantry::graph {
namespace {

void forget_recipe(Node& node, Kind kind) {
    node.kind = kind;
    node.open = false;
    node.operands.clear();
    node.window = {};
}

}  // namespace

// Without recursion, since a chain may be longer than the stack is deep.
Node::~Node() {
    while (!operands.empty()) {
        const NodePtr operand = std::move(operands.back());
        operands.pop_back();
        if (operand.use_count() == 1) {
            std::ranges::move(operand->operands, std::back_inserter(operands));
            operand->operands.clear();
        }
    }
}

Stamp& stamp() {
    thread_local Stamp stamp;
    return stamp;
}

NodePtr make_node(Kind kind, DType type, Shape shape, Nodes operands) {
    auto node = std::make_shared<Node>();
    Stamp& now = stamp();
    node->kind = kind;
    node->type = type;
    node->line = now.line;
    node->serial = ++now.next_serial;
    node->size = element_count(shape);
    node->shape = std::move(shape);
    node->operands = std::move(operands);
    return node;
}

NodePtr open_placeholder(NodePtr first_value) {
    NodePtr node = make_node(Kind::placeholder, first_value->type, first_value->shape);
    node->operands = {std::move(first_value)};
    node->open = true;
    return node;
}

NodePtr open_argument(DType type, gantry_scalar value) {
    NodePtr node = make_node(Kind::argument, type, {});
    node->value = value;
    node->open = true;
    return node;
}

NodePtr with_operands(const Node& node, Nodes operands) {
    auto copy = std::make_shared<Node>(node);
    copy->serial = ++stamp().next_serial;
    copy->operands = std::move(operands);
    return copy;
}

void become_buffer(Node& node, BufferPtr buffer) {
    forget_recipe(node, Kind::buffer);
    node.buffer = std::move(buffer);
}

void become_constant(Node& node, gantry_scalar value) {
    forget_recipe(node, Kind::constant);
    node.value = value;
}

const NodePtr& resolved(const NodePtr& node) {
    const NodePtr* current = &node;
    while ((*current)->kind == Kind::placeholder && !(*current)->open) {
        current = &(*current)->operands.front();
    }
    return *current;
}

}  // namespace gantry::graph
