#include "lang/values/storage.hpp"

#include "lang/values/session.hpp"
#include "lang/values/trace.hpp"

namespace gantry::lang {

Storage::Storage(graph::NodePtr node)
    : node_(std::move(node)),
      known_to_(session().last_trace_serial_),
      slot_(session().storages_.size()) {
    session().storages_.push_back(this);
}

Storage::~Storage() {
    std::vector<Storage*>& all = session().storages_;
    all[slot_] = all.back();
    all[slot_]->slot_ = slot_;
    all.pop_back();
}

const graph::NodePtr& Storage::read() {
    for (Trace* trace : session().traces()) {
        if (trace->serial() > known_to_) {
            trace->adopt(*this);
            known_to_ = trace->serial();
        }
    }
    return graph::resolved(node_);
}

void Storage::write(graph::NodePtr node) {
    read();
    node_ = std::move(node);
}

}  // namespace gantry::lang
