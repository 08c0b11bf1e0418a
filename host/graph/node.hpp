// The array graph. A node stands for the unchanging value of one C-ordered array of a real type.
// It is built lazily, and turns into a `buffer` node once it has been computed.
#pragma once

#include <memory>
#include <vector>

#include "graph/layout.hpp"
#include "runtime/program.hpp"

namespace gantry::graph {

enum class Kind : std::uint8_t {
    // Without operands.
    buffer,         // On the device, on the host (`data`), or both.
    uninitialised,  // To be overwritten whole.
    constant,       // Every element is `value`.
    index,          // Each element is its own flat position.
    inside,         // One-dimensional bools, true from `low` up to but not including `high`.
    argument,       // A scalar that the host supplies at each step of a loop; see Loop.
    parameter,      // An array that a loop's body receives; see Loop.

    placeholder,  // Its operand, as it was when the tracing of a loop began.
    elementwise,  // `op` on operands that broadcast to its shape.
    view,         // `window` of operand 0, moved by the scalar operand 1 if there is one.
    roll,         // Element i along `axis` is the operand's (i + low) mod extent.
    stack,        // Operands of one shape, along a new `axis`.
    reduce,       // `combine` over `axes`, which stay with extent 1.
    gather,       // Operand 0 at the flat positions in operand 1.
    update,       // Operand 0 with operand 1 in `window`, moved by operand 2 if there is one.
    scatter,      // Operand 0 with operand 1 at the flat positions 2, where the mask 3 holds.
    external,     // A launch of a prepared program. It has only results.
    loop,         // It has only results.
    result,       // Result number `low` of its operand.
};

struct Node;
using NodePtr = std::shared_ptr<Node>;
using Nodes = std::vector<NodePtr>;

struct External {
    // One buffer of the launch. A written one that also has an operand starts as a copy of it.
    struct Port {
        int operand = GANTRY_NONE;
        bool written = false;
        std::int64_t bytes = 0;
    };
    std::string kind;  // For reports: "matmul", "fft" and so on.
    ProgramPtr program;
    std::vector<Port> ports;  // Result k is the buffer of port k.
    std::vector<gantry_scalar> scalars;
};

// A body with a graph of its own, repeated `count` times. The loop node's operands are, in order,
// the first value of each carried array, the captured arrays, and a table of `count` values for
// each argument. Result k is the last value of carried array k.
struct Loop {
    std::int64_t count = 0;
    Nodes parameters;  // The carried ones, then the captured ones.
    Nodes arguments;
    Nodes next;  // One for each carried array.
};

struct Node {
    Node() = default;
    Node(const Node&) = default;
    Node& operator=(const Node&) = delete;
    ~Node();

    Kind kind = Kind::constant;
    DType type = DType::boolean;
    gantry_op op = 0;
    gantry_combine combine = GANTRY_COMBINE_NONE;
    bool open = false;        // A placeholder or argument of a loop that is still being traced.
    int line = 0;             // Of the program.
    std::int64_t serial = 0;  // Greater than that of every operand, so it gives program order.
    // Scratch for the walk under way: its number, once it has met this node.
    mutable std::int64_t met_in = 0;
    Shape shape;
    std::int64_t size = 1;
    Nodes operands;

    gantry_scalar value{};
    int axis = 0;
    std::uint32_t axes = 0;  // A bit for each.
    std::int64_t low = 0, high = 0;
    Layout window;
    BufferPtr buffer;
    std::shared_ptr<const std::byte> data;
    std::shared_ptr<const External> external;
    std::shared_ptr<const Loop> loop;

    [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }
    [[nodiscard]] std::int64_t bytes() const { return size * byte_size(type); }
};

// Stamps the nodes that this thread makes.
struct Stamp {
    std::int64_t next_serial = 0;
    std::int64_t walks = 0;
    int line = 0;
};
Stamp& stamp();

NodePtr make_node(Kind kind, DType type, Shape shape, Nodes operands = {});

// For a loop that is being traced, with their values in the traced step.
NodePtr open_placeholder(NodePtr first_value);
NodePtr open_argument(DType type, gantry_scalar value);

// The same operation on other operands of the same shapes.
NodePtr with_operands(const Node& node, Nodes operands);

// Replaces how a node's value is got, for everyone who holds it.
void become_buffer(Node& node, BufferPtr buffer);
void become_constant(Node& node, gantry_scalar value);

// Looks through placeholders whose tracing is over.
const NodePtr& resolved(const NodePtr& node);

}  // namespace gantry::graph
