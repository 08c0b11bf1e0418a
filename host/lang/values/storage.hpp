#pragma once

#include <memory>

#include "graph/node.hpp"

namespace gantry::lang {

// The memory that NumPy views share. Writing to it replaces its node with a new one.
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

private:
    friend class Session;
    friend class Trace;

    graph::NodePtr node_;
    std::int64_t known_to_;  // The serial of the latest trace that needs no telling of it.
    std::size_t slot_;       // In the session's list.
};

using StoragePtr = std::shared_ptr<Storage>;

}  // namespace gantry::lang
