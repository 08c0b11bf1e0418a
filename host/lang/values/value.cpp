#include "lang/values/value.hpp"

#include <array>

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

struct List::Shared {
    Values items;
    std::int64_t made_after;  // The serial of the latest trace that had begun.
};

List::List(Values items)
    : shared_(std::make_shared<Shared>(Shared{std::move(items), session().last_trace_serial_})) {}

const Values& List::items() const { return shared_->items; }

Values& List::edit() const {
    const std::vector<Trace*>& traces = session().traces();
    while (!traces.empty() && traces.back()->serial() > shared_->made_after) {
        traces.back()->abandon();
    }
    return shared_->items;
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

Value Value::tuple(Values items) { return Tuple{std::make_shared<const Values>(std::move(items))}; }

const Values* Value::items() const {
    if (const auto* tuple = as<Tuple>()) {
        return tuple->items.get();
    }
    const auto* list = as<List>();
    return list != nullptr ? &list->items() : nullptr;
}

std::string Value::description() const { return std::visit(Describe{}, variant_); }

}  // namespace gantry::lang
