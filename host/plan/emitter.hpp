// Writes the instructions that compute a node's element at each point of a kernel.
#pragma once

#include <unordered_map>

#include "plan/kernel_builder.hpp"

namespace gantry::plan {

// Thrown when a node cannot be computed in place and is not in memory either.
struct CannotEmit {};

class Emitter {
public:
    using Value = KernelBuilder::Value;

    explicit Emitter(Space space) : builder_(std::move(space)) {}
    virtual ~Emitter() = default;

    KernelBuilder& builder() { return builder_; }
    Value value_of(const Node& node, const Access& access);
    // Where `access` points, with its shift evaluated.
    Address address_of(const Access& access);
    // Where a node of flat positions points, with as much as possible put into the strides.
    Address address_in(const Node& positions, const Access& access);

protected:
    // Where the node is, if it is to be loaded.
    virtual std::optional<Memory> memory_of(const Node& node) = 0;
    // Arguments, and whatever else a kind of kernel has its own way with.
    virtual std::optional<Value> special_value(const Node& node, const Access& access) = 0;

private:
    Value compute(const Node& node, const Access& access);
    Value written_out_reduction(const Node& node, const std::vector<Value>& elements);
    std::vector<Need> needs(const Node& node, const Access& access) const;

    KernelBuilder builder_;
    std::unordered_map<const Node*, std::vector<std::pair<Access, Value>>> known_;
};

}  // namespace gantry::plan
