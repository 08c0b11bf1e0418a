#include "lang/library/indexing.hpp"

#include <algorithm>

#include "graph/build.hpp"
#include "lang/library/picking.hpp"
#include "lang/values/conversion.hpp"
#include "lang/values/cursor.hpp"

namespace gantry::lang::library {
namespace {

Scalar position_in(const Value& sequence, const Value& index) {
    return checked_position(to_integer_scalar(index, "an index into a list, tuple or range"),
                            length_of(sequence));
}

Value slice_of_sequence(const Value& sequence, const Slice& slice) {
    const auto [from, count, step] = bounds_of(slice, length_of(sequence));
    const std::int64_t start = std::get<std::int64_t>(from.read());
    if (const auto* range = sequence.as<Range>()) {
        const std::int64_t first = range->start + (start * range->step);
        const std::int64_t stride = count > 1 ? step * range->step : 1;
        return Range{first, first + (count * stride), stride};
    }
    Values items;
    for (std::int64_t taken = 0; taken < count; ++taken) {
        items.push_back((*sequence.items())[start + (taken * step)]);
    }
    return sequence.is<List>() ? Value(List(std::move(items))) : Value::tuple(std::move(items));
}

void assign_in_list(const Value& list, const Value& index, const Value& value) {
    if (index.is<Slice>()) {
        refuse("a slice of a list cannot be assigned to; assign each item, or use an array");
    }
    const std::int64_t position = std::get<std::int64_t>(position_in(list, index).read());
    list.as<List>()->edit()[position] = value;
}

bool follow(Cursor& cursor, const Value& index) {
    const auto entries = entries_in(index);
    Element position;
    return !entries.empty() && std::ranges::all_of(entries, [&](const Value& entry) {
        return find_element(entry, position) && cursor.step(position);
    });
}

}  // namespace

Value subscript(const Value& object, const Value& index) {
    if (const auto* array = object.as<Array>()) {
        Cursor cursor(object);
        if (Element element; follow(cursor, index) && cursor.read(element)) {
            return value_of(element);
        }
        Selection selection = select(*array, index);
        if (!selection.pickers.empty()) {
            return gather(selection);
        }
        return selection.is_element ? selection.view.as_scalar() : std::move(selection.view);
    }
    if (object.items() != nullptr || object.is<Range>()) {
        const auto* slice = index.as<Slice>();
        return slice != nullptr ? slice_of_sequence(object, *slice)
                                : item_of(object, position_in(object, index));
    }
    if (const auto* other = object.as<ObjectPtr>()) {
        return (*other)->subscript(index);
    }
    refuse(object.description(), " cannot be indexed");
}

void assign_subscript(const Value& object, const Value& index, const Value& value) {
    if (object.is<List>()) {
        assign_in_list(object, index, value);
        return;
    }
    const auto* array = object.as<Array>();
    if (array == nullptr) {
        refuse("an item of ", object.description(),
               " cannot be assigned to; use a list or an array");
    }
    array->require_writable();
    Cursor cursor(object);
    Element element;
    // In this order, since the array's move to the host is what fetches a value from the device.
    if (follow(cursor, index) && cursor.read(element) && find_element(value, element) &&
        cursor.write(element)) {
        return;
    }
    const Selection selection = select(*array, index);
    const Array values = to_array(value, array->dtype());
    if (selection.is_element && values.rank() > 0) {
        refuse("one element cannot be set to ", value.description());
    }
    if (selection.pickers.empty()) {
        selection.view.assign(values);
    } else {
        scatter(selection, values);
    }
}

void add_at(const Array& array, const Value& index, const Array& values) {
    array.require_writable();
    Selection selection = select(array, index);
    if (selection.pickers.empty()) {
        selection.view = selection.view.viewed(selection.view.layout().with_axis(0));
        selection.pickers.push_back({graph::integer_constant(DType::int64, 0)});
        selection.picked_axis = 0;
    }
    scatter_add(selection, values);
}

}  // namespace gantry::lang::library
