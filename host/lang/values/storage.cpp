#include "lang/values/storage.hpp"

#include <algorithm>

#include "graph/build.hpp"
#include "lang/values/session.hpp"
#include "lang/values/trace.hpp"

namespace gantry::lang {
namespace {

// A use of an element may also read the node twice, which takes one credit each time.
constexpr std::int64_t credit_for_an_element = 3;
// Planning a kernel takes about as long as copying this many bytes there and back.
constexpr std::int64_t bytes_worth_a_credit = 16 << 10;
constexpr std::int64_t least_credit = 48;

}  // namespace

Storage::Storage(graph::NodePtr node)
    : session_(session()), known_to_(session_.last_trace_serial_) {
    hold(std::move(node));
}

Storage::~Storage() {
    if (pending_at_ != not_pending) {
        std::vector<Storage*>& pending = session_.pending_;
        pending[pending_at_] = pending.back();
        pending[pending_at_]->pending_at_ = pending_at_;
        pending.pop_back();
    }
}

void Storage::hold(graph::NodePtr node) {
    node_ = std::move(node);
    if (pending_at_ == not_pending && !node_->operands.empty()) {
        pending_at_ = session_.pending_.size();
        session_.pending_.push_back(this);
    }
}

const graph::NodePtr& Storage::read() {
    element_credit_ -= element_credit_ > 0 ? 1 : 0;
    if (host_is_newer_) {
        node_ = graph::from_host(*on_host_);
        leave_host();
    }
    for (Trace* trace : session_.traces()) {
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
        leave_host();
    }
    hold(std::move(node));
}

std::int64_t Storage::credit_for_a_move() const {
    return least_credit + (node_->bytes() / bytes_worth_a_credit);
}

// A stay that paid for itself earns the next one in advance.
void Storage::leave_host() {
    on_host_.reset();
    host_is_newer_ = false;
    element_credit_ = std::min(element_credit_, 2 * credit_for_a_move());
}

bool Storage::move_to_host() {
    if (element_credit_ + session_.element_steps() < credit_for_a_move() ||
        !session_.may_work_on_host()) {
        return false;
    }
    const BufferPtr buffer = session_.buffer(node_);
    on_host_ = HostArray::allocate(node_->type, node_->shape);
    session_.backend().device().read(*buffer, 0, on_host_->elements<std::byte>());
    element_credit_ = 0;
    return true;
}

bool Storage::use_element_on_host() {
    // A loop that is being traced sees only the graph.
    if (!session_.traces().empty()) {
        return false;
    }
    element_credit_ += credit_for_an_element;
    if (!on_host_ && !move_to_host()) {
        return false;
    }
    session_.works_on_host_ = true;
    return true;
}

std::optional<gantry_scalar> Storage::scalar_on_host() {
    if (session_.works_on_host() && node_->kind != graph::Kind::constant) {
        const gantry_scalar value = session_.element(graph::NodePtr(graph::resolved(node_)));
        node_ = graph::constant_bits(node_->type, value);
    }
    const graph::Node& node = *graph::resolved(node_);
    return session_.traces().empty() && node.kind == graph::Kind::constant
               ? std::optional(node.value)
               : std::nullopt;
}

}  // namespace gantry::lang
