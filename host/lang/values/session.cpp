#include "lang/values/session.hpp"

#include <algorithm>
#include <utility>

#include "graph/build.hpp"
#include "graph/peek.hpp"
#include "graph/walk.hpp"
#include "lang/values/trace.hpp"

namespace gantry::lang {
namespace {

thread_local Session* current_session = nullptr;

// An array made by broadcasting may be far too large to store, and is cheap to make again.
bool is_worth_keeping(const graph::NodePtr& node) {
    constexpr std::int64_t small_size = 1024;
    constexpr int costly = 200;
    if (node->operands.empty()) {
        return false;
    }
    const graph::Recipe recipe = graph::recipe_of(node);
    return node->size <= small_size || recipe.cost > costly || !recipe.expands_to(node->size);
}

}  // namespace

Session& session() { return *current_session; }

Session::Session(Backend& backend, const Source& source, bool fuse)
    : backend_(backend),
      fuse_(fuse),
      outer_(std::exchange(current_session, this)),
      stamp_(graph::stamp()),
      computed_up_to_(stamp_.next_serial),
      checks_(source),
      failed_check_(std::make_shared<Storage>(graph::integer_constant(DType::int32, 0))) {}

Session::~Session() {
    // Any list that is left holds itself.
    while (!edited_lists_.empty()) {
        edited_lists_.extract(edited_lists_.begin()).mapped()();
    }
    states_.clear();
    failed_check_.reset();
    current_session = outer_;
}

void Session::abandon_traces() {
    is_repeatable_ = false;
    end_traces();
}

void Session::end_traces() {
    while (!traces_.empty()) {
        traces_.back()->abandon();
    }
}

void Session::start_on_host() {
    end_traces();
    works_on_host_ = true;
}

void Session::expect_scalars(std::size_t count) {
    constexpr std::size_t most_left_on_the_device = 64;
    if (count > most_left_on_the_device && traces_.empty() && may_work_on_host()) {
        works_on_host_ = true;
        element_steps_ += static_cast<std::int64_t>(count);
    }
}

void Session::print(std::string_view text) {
    abandon_traces();
    raise_failed_check();
    backend_.print(text);
}

void Session::save(const std::string& name, const HostArray& frame) {
    abandon_traces();
    raise_failed_check();
    backend_.save(name, frame);
}

void Session::fail_if_any(const graph::NodePtr& failed, const std::string& problem) {
    if (failed->size == 0) {
        return;
    }
    if (failed->kind == graph::Kind::constant) {
        if (failed->value.u != 0) {
            refuse(problem);
        }
        return;
    }
    const bool is_masked = checked_where_ && checked_where_->shape == failed->shape;
    failed_check_->write(
        graph::scatter(failed_check_->read(), graph::integer_constant(DType::int64, 0),
                       graph::integer_constant(DType::int32, checks_.mark_for(place_, problem)),
                       GANTRY_COMBINE_MAX,
                       is_masked ? graph::apply(GANTRY_OP_AND, failed, checked_where_) : failed));
}

void Session::raise_failed_check() {
    const graph::NodePtr node = graph::resolved(failed_check_->node_);
    if (node->kind == graph::Kind::constant) {
        return;
    }
    if (node->kind != graph::Kind::buffer) {
        compute();
        return;
    }
    if (backend_.has_data()) {
        checks_.require_passed(backend_.device(), *node->buffer);
    }
    final_mark_ = node->buffer;
    failed_check_->node_ = graph::integer_constant(DType::int32, 0);
}

graph::NodePtr Session::settled(const graph::NodePtr& node) {
    if (node->kind != graph::Kind::placeholder) {
        return node;
    }
    for (Trace* trace : traces_) {
        trace->rest_on(*node);
    }
    return settled(node->operands[0]);
}

gantry_scalar Session::element(const graph::NodePtr& node) {
    if (node->kind == graph::Kind::constant) {
        return node->value;
    }
    graph::Peeker peeker(backend_.device());
    // A value that comes from a bad index must not steer the program, say into an endless loop.
    const bool checks_are_pending =
        graph::resolved(failed_check_->node_)->kind == graph::Kind::scatter;
    if (const auto value = peeker.element(*node);
        value && !(checks_are_pending && peeker.read_the_device())) {
        for (Trace* trace : traces_) {
            for (const graph::Node* open : peeker.open_nodes()) {
                trace->rest_on(*open);
            }
        }
        is_repeatable_ = is_repeatable_ && !peeker.read_the_device();
        return *value;
    }
    compute({node});
    return *graph::Peeker(backend_.device()).element(*node);
}

BufferPtr Session::buffer(const graph::NodePtr& node) {
    compute({node});
    return graph::resolved(node)->buffer;
}

void Session::compute(graph::Nodes wanted) {
    abandon_traces();
    for (Storage* storage : std::exchange(pending_, {})) {
        storage->pending_at_ = Storage::not_pending;
        storage->node_ = graph::NodePtr(graph::resolved(storage->node_));
        if (is_worth_keeping(storage->node_)) {
            wanted.push_back(storage->node_);
        }
    }
    for (graph::NodePtr& node : wanted) {
        node = graph::NodePtr(graph::resolved(node));
    }
    if (!wanted.empty()) {
        backend_.compute(wanted);
    }
    computed_up_to_ = stamp_.next_serial;
    raise_failed_check();
}

void Session::finish(const graph::Nodes& outputs) {
    states_.clear();
    const bool is_repeatable = is_repeatable_;
    compute(outputs);
    is_repeatable_ = is_repeatable;
}

void Session::compute_unless_tracing() {
    if (traces_.empty() || stamp_.next_serial - computed_up_to_ > most_traced_nodes) {
        compute();
    }
}

Counter Session::make_counter() {
    auto counter = std::make_shared<Scalar>(std::int64_t{0});
    counters_.push_back(counter);
    return counter;
}

}  // namespace gantry::lang
