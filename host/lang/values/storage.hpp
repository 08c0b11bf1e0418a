#pragma once

#include <memory>
#include <optional>

#include "gantry/evaluate.h"
#include "graph/node.hpp"

namespace gantry::lang {

class Session;

// The memory that NumPy views share. Writing to it replaces its node with a new one.
//
// A loop that works on single elements would launch a kernel for each. After enough of those to
// pay for the copy, the elements move to the host until they are needed whole.
class Storage : public std::enable_shared_from_this<Storage> {
public:
    explicit Storage(graph::NodePtr node);
    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;
    ~Storage();

    [[nodiscard]] const Shape& shape() const { return node_->shape; }
    const graph::NodePtr& read();
    // `node` has the storage's shape and type.
    void write(graph::NodePtr node);

    // Call for each use of one element. True if the next two may then be used for it.
    bool use_element_on_host();
    // With the width known, a copy is one instruction.
    [[nodiscard]] gantry_scalar host_element(std::int64_t position) const {
        const gantry_type type = abi_type(on_host_->dtype);
        const std::byte* data = on_host_->data.get();
        switch (gantry_type_bytes(type)) {
            case 8: return gantry_load(GANTRY_UINT64, data, position);
            case 4: return gantry_from_bits(type, gantry_load(GANTRY_UINT32, data, position).u);
            case 1: return gantry_from_bits(type, gantry_load(GANTRY_UINT8, data, position).u);
            default: return gantry_load(type, data, position);
        }
    }
    void set_host_element(std::int64_t position, gantry_scalar value) {
        gantry_store(abi_type(on_host_->dtype), on_host_->data.get(), position, value);
        host_is_newer_ = true;
    }
    // Of storage without dimensions. Waits for the device only while the session works on the host.
    std::optional<gantry_scalar> scalar_on_host();

private:
    friend class Session;
    friend class Trace;

    static constexpr std::size_t not_pending = SIZE_MAX;

    void hold(graph::NodePtr node);
    [[nodiscard]] std::int64_t credit_for_a_move() const;
    bool move_to_host();
    void leave_host();

    Session& session_;
    graph::NodePtr node_;
    std::int64_t known_to_;  // The serial of the latest trace that needs no telling of it.
    std::size_t pending_at_ = not_pending;  // In the session's list.
    std::optional<HostArray> on_host_;
    bool host_is_newer_ = false;
    std::int64_t element_credit_ = 0;  // Rises with uses of elements, and falls with other uses.
};

using StoragePtr = std::shared_ptr<Storage>;

}  // namespace gantry::lang
