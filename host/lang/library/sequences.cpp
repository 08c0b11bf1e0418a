#include "lang/library/sequences.hpp"

#include "base/error.hpp"
#include "lang/values/conversion.hpp"

namespace gantry::lang::library {
namespace {

template <typename Items>
Items copies_of(const Items& items, std::int64_t count) {
    require_short(static_cast<double>(items.size()) * static_cast<double>(count));
    Items result;
    for (; count > 0 && !items.empty(); --count) {
        result.insert(result.end(), items.begin(), items.end());
    }
    return result;
}

template <typename Items>
void add_to(Items& items, const Items& more) {
    require_short(static_cast<double>(items.size() + more.size()));
    items.insert(items.end(), more.begin(), more.end());
}

Value of_same_kind(const Value& sequence, Values items) {
    return sequence.is<List>() ? Value(List(std::move(items))) : Value::tuple(std::move(items));
}

}  // namespace

void require_shallow(int depth) {
    if (depth > 100) {
        refuse("these sequences are nested over 100 deep, or hold themselves");
    }
}

Value repeated(const Value& sequence, std::int64_t count) {
    if (const auto* string = sequence.as<std::string>()) {
        return copies_of(*string, count);
    }
    return of_same_kind(sequence, copies_of(*sequence.items(), count));
}

Value followed_by(const Value& first, const Value& second) {
    if (first.is<std::string>()) {
        std::string result = *first.as<std::string>();
        add_to(result, *second.as<std::string>());
        return result;
    }
    Values items = *first.items();
    add_to(items, *second.items());
    return of_same_kind(first, std::move(items));
}

void extend(const List& list, const Value& items) {
    const Values more = unpack(items);
    add_to(list.edit(), more);
}

}  // namespace gantry::lang::library
