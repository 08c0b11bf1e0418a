#include "lang/values/storage.hpp"

#include "gantry/evaluate.h"
#include "graph/build.hpp"
#include "lang/values/session.hpp"
#include "lang/values/trace.hpp"

namespace gantry::lang {
namespace {

// A use of an element may also read the node twice, which takes one credit each time.
constexpr std::int64_t credit_for_an_element = 3;
// Planning a kernel takes about as long as copying this many bytes there and back.
constexpr std::int64_t bytes_worth_a_credit = 16 << 10;
constexpr std::int64_t least_credit = 96;

}  // namespace

Storage::Storage(graph::NodePtr node) : known_to_(session().last_trace_serial_) {
    hold(std::move(node));
}

Storage::~Storage() {
    if (pending_at_ != not_pending) {
        std::vector<Storage*>& pending = session().pending_;
        pending[pending_at_] = pending.back();
        pending[pending_at_]->pending_at_ = pending_at_;
        pending.pop_back();
    }
}

void Storage::hold(graph::NodePtr node) {
    node_ = std::move(node);
    if (pending_at_ == not_pending && !node_->operands.empty()) {
        pending_at_ = session().pending_.size();
        session().pending_.push_back(this);
    }
}

const graph::NodePtr& Storage::read() {
    element_credit_ -= element_credit_ > 0 ? 1 : 0;
    if (host_is_newer_) {
        node_ = graph::from_host(*on_host_);
        on_host_.reset();
        host_is_newer_ = false;
        element_credit_ = 0;
    }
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
    if (on_host_) {
        on_host_.reset();
        element_credit_ = 0;
    }
    hold(std::move(node));
}

bool Storage::use_element_on_host() {
    Session& running = session();
    if (!running.traces().empty()) {
        // Elements that the host has only read are still on the device, so the loop may yet fold.
        if (!host_is_newer_) {
            return false;
        }
        running.abandon_traces();
    }
    if (!on_host_) {
        element_credit_ += credit_for_an_element;
        if (element_credit_ < least_credit + (node_->bytes() / bytes_worth_a_credit) ||
            !running.fuses() || !running.backend().has_data()) {
            return false;
        }
        const BufferPtr buffer = running.buffer(node_);
        on_host_ = HostArray::allocate(node_->type, node_->shape);
        running.backend().device().read(*buffer, 0, on_host_->elements<std::byte>());
    }
    running.host_line_ = running.place().line;
    return true;
}

gantry_scalar Storage::host_element(std::int64_t position) const {
    return gantry_load(abi_type(on_host_->dtype), on_host_->data.get(), position);
}

void Storage::set_host_element(std::int64_t position, gantry_scalar value) {
    gantry_store(abi_type(on_host_->dtype), on_host_->data.get(), position, value);
    host_is_newer_ = true;
}

}  // namespace gantry::lang
