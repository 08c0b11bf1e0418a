// The values of a running program.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>

#include "lang/values/array.hpp"

namespace gantry::lang {

struct Element;
class Value;
using Values = std::vector<Value>;

// The most items in a list or a tuple, or characters in a string.
constexpr std::int64_t most_items = 10'000'000;
void require_short(double length);

struct None {};
struct Ellipsis {};

struct Tuple {
    std::shared_ptr<const Values> items;
};

class List {
public:
    explicit List(Values items);

    [[nodiscard]] const Values& items() const;
    void append(Value item) const;
    // For any other change. A loop that makes one to an older list cannot be folded.
    [[nodiscard]] Values& edit() const;
    [[nodiscard]] bool is(const List& other) const { return shared_ == other.shared_; }

private:
    friend class Appends;
    struct Shared;

    // None of these counts as reading it or as changing it.
    [[nodiscard]] std::size_t length() const;
    [[nodiscard]] std::span<Value> items_from(std::size_t first) const;
    void cut_to(std::size_t length) const;
    [[nodiscard]] bool was_read_since(std::int64_t trace_serial) const;
    void note_edit() const;

    std::shared_ptr<Shared> shared_;
};

struct Slice {
    std::shared_ptr<const Values> parts;  // Start, stop and step; each may be None.
};

struct Range {
    std::int64_t start = 0, stop = 0, step = 1;

    [[nodiscard]] std::int64_t length() const;
    // Unsigned, since the product may wrap on the way to an item.
    [[nodiscard]] std::int64_t at(std::uint64_t position) const {
        return static_cast<std::int64_t>(start + (position * step));
    }
};

struct Arguments {
    Values positional;
    std::vector<std::pair<std::string, Value>> keywords;
};

// Anything else: a module, a function, a bound method, a dtype, a random generator, the result of
// zip. Each operation refuses unless it is overridden.
class Object {
public:
    virtual ~Object() = default;

    // For messages: "a function", "the module numpy".
    [[nodiscard]] virtual std::string description() const = 0;
    virtual Value call(Arguments arguments);
    // A short cut for a call without effects whose arguments are all elements. The result replaces
    // the first of them; false leaves the call to `call`.
    virtual bool call_on_host(Element& first, std::span<const Element> rest);
    virtual Value attribute(const std::string& name);
    virtual Value subscript(const Value& index);
    // Together these let a `for` run over it; see length_of and item_of.
    virtual void begin_iteration() {}
    virtual std::int64_t length();
    virtual Value item(const Scalar& position);
};

using ObjectPtr = std::shared_ptr<Object>;

class Value {
public:
    using Variant = std::variant<None, Ellipsis, Scalar, std::string, Array, Tuple, List, Slice,
                                 Range, ObjectPtr>;

    Value();
    Value(const Value& other);
    Value(Value&& other) noexcept;
    Value& operator=(const Value& other);
    Value& operator=(Value&& other) noexcept;
    ~Value();

    template <typename Alternative>
        requires(!std::is_same_v<std::remove_cvref_t<Alternative>, Value> &&
                 std::is_constructible_v<Variant, Alternative>)
    Value(Alternative&& alternative) : variant_(std::forward<Alternative>(alternative)) {}

    static Value boolean(bool value) { return Scalar(value); }
    static Value integer(std::int64_t value) { return Scalar(value); }
    static Value real(double value) { return Scalar(value); }
    static Value tuple(Values items);
    static Value slice(Values parts);

    template <typename Alternative>
    [[nodiscard]] bool is() const {
        return std::holds_alternative<Alternative>(variant_);
    }
    // Null if it is something else.
    template <typename Alternative>
    [[nodiscard]] const Alternative* as() const {
        return std::get_if<Alternative>(&variant_);
    }
    template <typename Derived>
    [[nodiscard]] Derived* as_object() const {
        const auto* object = as<ObjectPtr>();
        return object != nullptr ? dynamic_cast<Derived*>(object->get()) : nullptr;
    }
    // The items of a tuple or a list; null for anything else.
    [[nodiscard]] const Values* items() const;
    template <typename Alternative>
    Alternative* edit() {
        return std::get_if<Alternative>(&variant_);
    }
    [[nodiscard]] const Variant& variant() const { return variant_; }

    // For messages: "a float", "a list", "a float32 array of shape (3, 4)".
    [[nodiscard]] std::string description() const;

private:
    Variant variant_;
};

}  // namespace gantry::lang
