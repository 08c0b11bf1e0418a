#pragma once

#include "plan/fusion.hpp"
#include "plan/kernel_builder.hpp"

namespace gantry::plan {

using Slots = std::unordered_map<const Node*, int>;

// The kernel of one group. `slots` has every node that it loads or stores, and `arguments` are
// those of the loop whose body it is in.
BuiltKernel emit_group(const Fusion& fusion, int group, const Slots& slots,
                       const graph::Nodes& arguments);

BuiltKernel emit_copy(const Node& node, int from_slot, int to_slot);

// The elements of its base that an update writes, given the access to the values written.
Access written_by(const Node& update, const Access& access);

}  // namespace gantry::plan
