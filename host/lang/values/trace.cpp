#include "lang/values/trace.hpp"

#include <algorithm>
#include <utility>

#include "graph/build.hpp"
#include "lang/values/session.hpp"

namespace gantry::lang {
namespace {

bool same_owner(const std::weak_ptr<Storage>& a, const std::weak_ptr<Storage>& b) {
    return !a.owner_before(b) && !b.owner_before(a);
}

bool is_unchanged(const Value& before, const Value& after) {
    if (before.variant().index() != after.variant().index()) {
        return false;
    }
    if (const auto* string = before.as<std::string>()) {
        return *string == *after.as<std::string>();
    }
    if (const auto* object = before.as<ObjectPtr>()) {
        return *object == *after.as<ObjectPtr>();
    }
    if (before.items() != nullptr) {
        return before.items() == after.items();
    }
    return before.is<None>() || before.is<Scalar>();
}

}  // namespace

Trace::Trace(const std::vector<Variable*>& variables)
    : session_(session()),
      serial_(session_.last_trace_serial_ + 1),
      first_node_serial_(graph::stamp().next_serial + 1),
      tape_(serial_) {
    for (Variable* variable : variables) {
        Before& before = before_.emplace_back(Before{variable});
        Array* array = *variable ? (*variable)->edit<Array>() : nullptr;
        if (array == nullptr) {
            before.other = *variable;
            continue;
        }
        can_fold_ = can_fold_ && !array->is_placed_by_device();
        array->forget_value();
        before.real = array->storage();
        before.imaginary = array->imaginary_storage();
        before.layout = array->layout();
        before.layout->offset = array->first_position();
        before.storage_shape = array->storage()->shape();
        before.dtype = array->dtype();
        before.is_scalar = array->is_scalar();
        before.is_writable = array->is_writable();
    }
    std::erase_if(session_.counters_, [](const auto& counter) { return counter.expired(); });
    for (const auto& counter : session_.counters_) {
        counters_.push_back(counter.lock());
    }
    for (Scalar* number : carried_numbers()) {
        tape_.add_input(*number);
    }
    // Only now, so that storage just made for a known scalar counts as older than the trace.
    session_.last_trace_serial_ = serial_;
    session_.traces_.push_back(this);
}

Trace::~Trace() { abandon(); }

std::vector<Scalar*> Trace::carried_numbers() const {
    std::vector<Scalar*> numbers;
    for (const Before& before : before_) {
        if (before.other && before.other->is<Scalar>()) {
            numbers.push_back((*before.variable)->edit<Scalar>());
        }
    }
    for (const auto& counter : counters_) {
        numbers.push_back(counter.get());
    }
    return numbers;
}

void Trace::abandon() {
    if (std::exchange(abandoned_, true)) {
        return;
    }
    for (const auto& [weak, placeholder] : adopted_) {
        placeholder->open = false;
        if (const StoragePtr storage = weak.lock(); storage && storage->node_ == placeholder) {
            storage->node_ = graph::resolved(placeholder);
        }
    }
    tape_.close();
    adopted_.clear();
    before_.clear();
    appends_ = {};
    std::erase(session_.traces_, this);
}

void Trace::adopt(Storage& storage) {
    graph::NodePtr placeholder = graph::open_placeholder(graph::resolved(storage.node_));
    storage.node_ = placeholder;
    adopted_.push_back({storage.weak_from_this(), std::move(placeholder)});
}

std::int64_t Trace::adopted_bytes() const {
    std::int64_t bytes = 0;
    for (const Adopted& adopted : adopted_) {
        bytes += adopted.placeholder->bytes();
    }
    return bytes;
}

void Trace::rest_on(const graph::Node& node) {
    if (node.kind == graph::Kind::argument) {
        tape_.pin_argument(node);
    } else {
        rested_on_.push_back(&node);
    }
}

// False if arrays that shared storage no longer do, or the other way round.
bool Trace::add_succession(std::vector<Succession>& successions, const std::weak_ptr<Storage>& from,
                           Storage* to) {
    if (to == nullptr) {
        return true;
    }
    for (Succession& known : successions) {
        if (same_owner(known.from, from) || known.to == to) {
            ++known.references;
            return same_owner(known.from, from) && known.to == to;
        }
    }
    successions.push_back({from, to, 1});
    return true;
}

bool Trace::keeps_its_form(const Before& before, std::vector<Succession>& successions) {
    Variable& after = *before.variable;
    if (!before.layout) {
        return before.other && after ? is_unchanged(*before.other, *after)
                                     : !before.other && !after;
    }
    Array* array = after ? after->edit<Array>() : nullptr;
    if (array == nullptr || !array->has_fixed_position()) {
        return false;
    }
    array->forget_value();
    graph::Layout layout = array->layout();
    layout.offset = array->first_position();
    return layout == *before.layout && array->dtype() == before.dtype &&
           array->storage()->shape() == before.storage_shape &&
           array->is_scalar() == before.is_scalar && array->is_writable() == before.is_writable &&
           add_succession(successions, before.real, array->storage().get()) &&
           add_succession(successions, before.imaginary, array->imaginary_storage().get());
}

std::optional<std::vector<Trace::Succession>> Trace::find_successions() const {
    std::vector<Succession> successions;
    for (const Before& before : before_) {
        if (!keeps_its_form(before, successions)) {
            return std::nullopt;
        }
    }
    // Storage that changes its part must have no holder but these variables: any other would go
    // on seeing the same storage, in a different part.
    for (const Succession& succession : successions) {
        const Storage* from = succession.from.lock().get();
        if (from == succession.to) {
            continue;
        }
        const bool from_is_handed_on =
            from == nullptr || std::ranges::count(successions, from, &Succession::to) == 1;
        if (!from_is_handed_on ||
            succession.to->weak_from_this().use_count() != succession.references) {
            return std::nullopt;
        }
    }
    for (const Adopted& adopted : adopted_) {
        const auto is_it = [&](const Succession& succession) {
            return same_owner(succession.from, adopted.storage);
        };
        if (!adopted.storage.expired() && std::ranges::none_of(successions, is_it)) {
            successions.push_back({adopted.storage, adopted.storage.lock().get()});
        }
    }
    return successions;
}

graph::NodePtr Trace::placeholder_for(const Succession& succession) {
    for (const Adopted& adopted : adopted_) {
        if (same_owner(adopted.storage, succession.from)) {
            return adopted.placeholder;
        }
    }
    // The step replaced the array without reading it.
    const graph::Node& next = *succession.to->node_;
    return graph::open_placeholder(graph::uninitialised(next.type, next.shape));
}

std::int64_t Trace::fold(std::int64_t most_steps) {
    most_steps = abandoned_ || !can_fold_ ? 1 : std::min(most_steps, appends_.prepare(serial_));
    const auto successions = most_steps < 2 ? std::nullopt : find_successions();
    if (!successions) {
        return 1;
    }
    for (const Succession& succession : *successions) {
        succession.to->read();
    }
    graph::TracedStep step{first_node_serial_};
    std::vector<Storage*> carriers;
    for (const Succession& succession : *successions) {
        graph::NodePtr placeholder = placeholder_for(succession);
        const graph::NodePtr& next = graph::resolved(succession.to->node_);
        if (next == placeholder || next->size == 0) {
            continue;
        }
        if (std::ranges::count(rested_on_, placeholder.get()) != 0) {
            return 1;
        }
        step.carried.push_back({std::move(placeholder), next});
        carriers.push_back(succession.to);
    }

    const std::vector<Scalar*> numbers = carried_numbers();
    Tape::Replay replay =
        tape_.replay({numbers.begin(), numbers.end()}, appends_.numbers(), most_steps);
    if (replay.steps == 1) {
        return 1;
    }
    for (std::size_t position = 0; position < numbers.size(); ++position) {
        *numbers[position] = Scalar(replay.outputs[position]);
    }
    step.arguments = std::move(replay.arguments);
    appends_.add_tables(step, replay.steps);
    for (const Adopted& adopted : adopted_) {
        adopted.placeholder->open = false;
    }
    for (const auto& carried : step.carried) {
        carried.placeholder->open = true;
    }
    const graph::Nodes results =
        step.carried.empty() ? graph::Nodes{} : graph::repeat(step, replay.steps);
    for (std::size_t position = 0; position < carriers.size(); ++position) {
        carriers[position]->hold(results[position]);
    }
    const Appends appends = std::move(appends_);
    abandon();
    appends.fill_lists(std::span(results).subspan(carriers.size()), replay.samples, replay.steps);
    return replay.steps;
}

}  // namespace gantry::lang
