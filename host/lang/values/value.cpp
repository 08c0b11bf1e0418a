#include "lang/values/value.hpp"

#include <array>
#include <utility>

#include "lang/values/session.hpp"
#include "lang/values/trace.hpp"

namespace gantry::lang {
namespace {

struct Describe {
    std::string operator()(None /*unused*/) const { return "None"; }
    std::string operator()(Ellipsis /*unused*/) const { return "..."; }
    std::string operator()(const std::string& /*unused*/) const { return "a string"; }
    std::string operator()(const Tuple& /*unused*/) const { return "a tuple"; }
    std::string operator()(const List& /*unused*/) const { return "a list"; }
    std::string operator()(const Slice& /*unused*/) const { return "a slice"; }
    std::string operator()(const Range& /*unused*/) const { return "a range"; }
    std::string operator()(const ObjectPtr& object) const { return object->description(); }
    std::string operator()(const Scalar& scalar) const {
        constexpr std::array names = {"a bool", "an int", "a float", "a complex number"};
        return names.at(static_cast<std::size_t>(scalar.kind()));
    }
    std::string operator()(const Array& array) const {
        return text(is_signed(array.dtype()) ? "an " : "a ", array.dtype(),
                    array.is_scalar() ? " scalar" : " array of shape " + shape_text(array.shape()));
    }
};

}  // namespace

// Items that are let go of without recursion, since sequences may nest deeper than the stack.
struct HeldItems {
    explicit HeldItems(Values given) : items(std::move(given)) {}
    HeldItems(const HeldItems&) = delete;
    HeldItems& operator=(const HeldItems&) = delete;
    ~HeldItems() {
        thread_local std::vector<Values>* waiting = nullptr;
        if (waiting != nullptr) {
            waiting->push_back(std::move(items));
            return;
        }
        std::vector<Values> nested;
        waiting = &nested;
        for (items.clear(); !nested.empty(); items.clear()) {
            items = std::move(nested.back());
            nested.pop_back();
        }
        waiting = nullptr;
    }

    Values items;
};

namespace {

std::shared_ptr<const Values> share(Values items) {
    const auto held = std::make_shared<HeldItems>(std::move(items));
    return {held, &held->items};
}

}  // namespace

struct List::Shared : HeldItems {
    explicit Shared(Values items) : HeldItems(std::move(items)) {}
    Shared(const Shared&) = delete;
    Shared& operator=(const Shared&) = delete;
    ~Shared() {
        if (is_edited) {
            session().edited_lists_.erase(this);
        }
    }

    std::int64_t made_after = session().last_trace_serial_;  // The latest trace that had begun.
    std::int64_t read_after = 0;
    bool is_edited = false;
};

List::List(Values items) : shared_(std::make_shared<Shared>(std::move(items))) {}

const Values& List::items() const {
    shared_->read_after = session().last_trace_serial_;
    return shared_->items;
}

void List::append(Value item) const {
    require_short(static_cast<double>(length() + 1));
    for (Trace* trace : session().traces()) {
        if (trace->serial() > shared_->made_after) {
            trace->appends().note(*this);
        }
    }
    note_edit();
    shared_->items.push_back(std::move(item));
}

Values& List::edit() const {
    const std::vector<Trace*>& traces = session().traces();
    while (!traces.empty() && traces.back()->serial() > shared_->made_after) {
        traces.back()->abandon();
    }
    note_edit();
    return shared_->items;
}

// Only an edit can make a list hold itself, which the session must then undo as it ends.
void List::note_edit() const {
    if (!std::exchange(shared_->is_edited, true)) {
        session().edited_lists_[shared_.get()] = [list = shared_.get()] {
            const Values items = std::move(list->items);
        };
    }
}

std::size_t List::length() const { return shared_->items.size(); }

std::span<Value> List::items_from(std::size_t first) const {
    return std::span(shared_->items).subspan(first);
}

void List::cut_to(std::size_t length) const { shared_->items.resize(length); }

bool List::was_read_since(std::int64_t trace_serial) const {
    return shared_->read_after >= trace_serial;
}

void require_short(double length) {
    if (length > most_items) {
        refuse("a list, tuple or string can hold at most 10,000,000 items; use an array");
    }
}

std::int64_t Range::length() const {
    if (step > 0 ? start >= stop : start <= stop) {
        return 0;
    }
    // Unsigned, since the span of a range may not fit in 63 bits.
    const auto magnitude = [&](std::uint64_t value) { return step > 0 ? value : 0 - value; };
    const std::uint64_t span = magnitude(static_cast<std::uint64_t>(stop) - start);
    const std::uint64_t count = ((span - 1) / magnitude(step)) + 1;
    if (count > INT64_MAX) {
        refuse("this range is too long");
    }
    return static_cast<std::int64_t>(count);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): overrides take the arguments over.
Value Object::call(Arguments /*arguments*/) { refuse(description(), " cannot be called"); }

bool Object::call_on_host(Element& /*first*/, std::span<const Element> /*rest*/) { return false; }

Value Object::attribute(const std::string& name) {
    refuse(description(), " has no attribute '", name, "'");
}

Value Object::subscript(const Value& /*index*/) { refuse(description(), " cannot be indexed"); }

std::int64_t Object::length() { refuse(description(), " has no items"); }

Value Object::item(const Scalar& /*position*/) { refuse(description(), " has no items"); }

Value::Value() = default;
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

Value Value::tuple(Values items) { return Tuple{share(std::move(items))}; }

Value Value::slice(Values parts) { return Slice{share(std::move(parts))}; }

const Values* Value::items() const {
    if (const auto* tuple = as<Tuple>()) {
        return tuple->items.get();
    }
    const auto* list = as<List>();
    return list != nullptr ? &list->items() : nullptr;
}

std::string Value::description() const { return std::visit(Describe{}, variant_); }

}  // namespace gantry::lang
