#include "lang/library/selection.hpp"

#include <algorithm>

#include "lang/library/indexing.hpp"
#include "lang/library/term.hpp"
#include "lang/values/conversion.hpp"
#include "lang/values/session.hpp"

namespace gantry::lang::library {
namespace {

Number wrap_position(const Number& position, const Number& length) {
    const std::int64_t given = std::get<std::int64_t>(position);
    const std::int64_t count = std::get<std::int64_t>(length);
    if (given < -count || given >= count) {
        refuse("index ", given, " is out of range for a length of ", count);
    }
    return given < 0 ? given + count : given;
}

template <std::int64_t least>
Number clamp_bound(const Number& bound, const Number& length) {
    const std::int64_t given = std::get<std::int64_t>(bound);
    const std::int64_t count = std::get<std::int64_t>(length);
    return std::clamp(given < 0 ? given + count : given, least, least + count);
}

// A start that varies goes into the shift, from the lowest place that the slice could have.
void apply_slice(const SliceBounds& bounds, int axis, graph::Layout& layout, Scalar& shift) {
    const auto [start, count, step] = bounds;
    std::int64_t first = step < 0 && count > 0 ? (1 - count) * step : 0;
    if (start.varies() && count > 0) {
        shift = advance(shift, advance(Scalar(-first), start), layout.strides[axis]);
    } else if (!start.varies()) {
        first = std::get<std::int64_t>(start.read());
    }
    layout = layout.sliced(axis, first, count, step);
}

enum class EntryKind { integer, slice, new_axis, ellipsis, picker };

struct Entry {
    EntryKind kind;
    const Value* value;
    graph::NodePtr node;  // Of a picker.

    [[nodiscard]] int axis_count() const {
        if (kind == EntryKind::picker) {
            return Picker{node}.axis_count();
        }
        return kind == EntryKind::integer || kind == EntryKind::slice ? 1 : 0;
    }
};

Entry classify(const Value& value) {
    if (value.is<Slice>()) {
        return {EntryKind::slice, &value};
    }
    if (value.is<None>() || value.is<Ellipsis>()) {
        return {value.is<None>() ? EntryKind::new_axis : EntryKind::ellipsis, &value};
    }
    if (const auto* scalar = value.as<Scalar>();
        scalar != nullptr && scalar->kind() != NumberKind::boolean) {
        return {EntryKind::integer, &value};
    }
    if (value.is<std::string>() || value.is<ObjectPtr>()) {
        refuse("an array cannot be indexed by ", value.description());
    }
    Array array = to_array(value);
    if (array.size() == 0 && !value.is<Array>()) {
        array = array.converted(DType::int64);
    }
    if (!is_integer(array.dtype()) && array.dtype() != DType::boolean) {
        refuse("an index must hold integers or bools, not ", array.dtype(),
               "; convert it with .astype(int)");
    }
    if (array.is_scalar() && is_integer(array.dtype())) {
        return {EntryKind::integer, &value};
    }
    return {EntryKind::picker, &value, array.read()};
}

// Inside a loop, a position that the device computes stays there, since reading it would keep the
// loop from being folded. Null for any other.
graph::NodePtr position_on_device(const Value& position) {
    const auto* array = session().traces().empty() ? nullptr : position.as<Array>();
    graph::NodePtr node = array != nullptr ? array->read() : nullptr;
    return node && node->kind != graph::Kind::constant ? node : nullptr;
}

void check_mask_shape(const Picker& mask, const Shape& shape) {
    if (!std::equal(mask.node->shape.begin(), mask.node->shape.end(), shape.begin() + mask.axis)) {
        const auto first = shape.begin() + mask.axis;
        refuse("a mask of shape ", shape_text(mask.node->shape), " does not match the shape ",
               shape_text({first, first + mask.axis_count()}), " of the axes that it indexes");
    }
}

}  // namespace

Scalar checked_position(const Scalar& position, std::int64_t length) {
    return Scalar::compute(wrap_position, position, Scalar(length));
}

SliceBounds bounds_of(const Slice& slice, std::int64_t length) {
    const Values& parts = *slice.parts;
    const std::int64_t step =
        parts[2].is<None>() ? 1 : std::max(to_integer(parts[2], "a slice's step"), -INT64_MAX);
    if (step == 0) {
        refuse("a slice's step cannot be 0");
    }
    const auto bound = [&](const Value& part, bool is_low) {
        if (part.is<None>()) {
            return Scalar((is_low ? 0 : length) - (step > 0 ? 0 : 1));
        }
        return Scalar::compute(step > 0 ? clamp_bound<0> : clamp_bound<-1>,
                               to_integer_scalar(part, "a slice's bound"), Scalar(length));
    };
    const Scalar start = bound(parts[0], step > 0);
    const Scalar span = advance(bound(parts[1], step < 0), start, -1);
    return {start, Range{0, std::get<std::int64_t>(span.read()), step}.length(), step};
}

Selection select(const Array& array, const Value& index) {
    std::vector<Entry> entries;
    for (const Value& part : entries_in(index)) {
        entries.push_back(classify(part));
    }
    int indexed_axes = 0;
    for (const Entry& entry : entries) {
        indexed_axes += entry.axis_count();
    }
    if (indexed_axes > array.rank()) {
        refuse("too many indices: ", indexed_axes, " for an array of shape ",
               shape_text(array.shape()));
    }
    if (std::ranges::count(entries, EntryKind::ellipsis, &Entry::kind) > 1) {
        refuse("an index may hold `...` only once");
    }
    const bool is_element =
        indexed_axes == array.rank() &&
        std::ranges::count(entries, EntryKind::integer, &Entry::kind) == std::ssize(entries);

    Array moved = array;
    graph::Layout layout = array.layout();
    Scalar shift(std::int64_t{0});
    std::vector<Picker> pickers;
    int axis = 0;
    int array_axis = 0;
    // Beside an index array an integer counts as one too, and the axes that they make go where
    // the first one stands, unless something else stands between them.
    int runs_of_pickers = 0;
    int picked_axis = 0;
    bool last_picked = false;
    for (const Entry& entry : entries) {
        const bool picks = entry.kind == EntryKind::integer || entry.kind == EntryKind::picker;
        if (picks && !last_picked) {
            picked_axis = ++runs_of_pickers == 1 ? axis : 0;
        }
        last_picked = picks;
        if (entry.kind == EntryKind::integer) {
            if (const graph::NodePtr position = position_on_device(*entry.value)) {
                moved = moved.shifted(
                    Term(checked_positions(position, layout.shape[axis], array_axis)) *
                    graph::integer_constant(DType::int64, layout.strides[axis]));
            } else {
                const Scalar known = to_integer_scalar(*entry.value, "an index");
                shift = advance(shift, checked_position(known, layout.shape[axis]),
                                layout.strides[axis]);
            }
            layout = layout.at(axis, 0);
        } else if (entry.kind == EntryKind::slice) {
            apply_slice(bounds_of(*entry.value->as<Slice>(), layout.shape[axis]), axis, layout,
                        shift);
            ++axis;
        } else if (entry.kind == EntryKind::new_axis) {
            layout = layout.with_axis(axis++);
        } else if (entry.kind == EntryKind::ellipsis) {
            axis += array.rank() - indexed_axes;
            array_axis += array.rank() - indexed_axes;
        } else {
            pickers.push_back({entry.node, axis, array_axis});
            if (pickers.back().is_mask()) {
                check_mask_shape(pickers.back(), layout.shape);
            }
            axis += entry.axis_count();
        }
        array_axis += entry.axis_count();
    }
    return {moved.viewed(std::move(layout)).shifted(shift), std::move(pickers), picked_axis,
            is_element};
}

}  // namespace gantry::lang::library
