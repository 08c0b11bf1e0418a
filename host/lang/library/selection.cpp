#include "lang/library/selection.hpp"

#include <algorithm>

#include "graph/build.hpp"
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

// Inside a loop, a position that the device computes stays there wherever no view is called for,
// since reading it would keep the loop from being folded.
void keep_positions_on_the_device(std::vector<Entry>& entries) {
    for (Entry& entry : entries) {
        const auto* array = entry.value->as<Array>();
        if (entry.kind == EntryKind::integer && array != nullptr) {
            if (graph::NodePtr node = array->read(); node->kind != graph::Kind::constant) {
                entry = {EntryKind::picker, entry.value, std::move(node)};
            }
        }
    }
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
    const std::int64_t least = step > 0 ? 0 : -1;
    const std::int64_t greatest = least + length;
    const auto bound = [&](const Value& part, std::int64_t if_none) {
        if (part.is<None>()) {
            return if_none;
        }
        const std::int64_t given = to_integer(part, "a slice's bound");
        return std::clamp(given < 0 ? given + length : given, least, greatest);
    };
    const std::int64_t start = bound(parts[0], step > 0 ? least : greatest);
    const std::int64_t stop = bound(parts[1], step > 0 ? greatest : least);
    return {start, Range{start, stop, step}.length(), step};
}

Selection select(const Array& array, const Value& index, Access access) {
    std::vector<Entry> entries;
    for (const Value& part : index.is<Tuple>() ? std::span(*index.items()) : std::span(&index, 1)) {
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
    if (!session().traces().empty() && (is_element || access == Access::write)) {
        keep_positions_on_the_device(entries);
    }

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
            const Scalar position = to_integer_scalar(*entry.value, "an index");
            shift = advance(shift, checked_position(position, layout.shape[axis]),
                            layout.strides[axis]);
            layout = layout.at(axis, 0);
        } else if (entry.kind == EntryKind::slice) {
            const SliceBounds bounds = bounds_of(*entry.value->as<Slice>(), layout.shape[axis]);
            layout = layout.sliced(axis++, bounds.start, bounds.count, bounds.step);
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
    return {array.viewed(std::move(layout)).shifted(shift), std::move(pickers), picked_axis,
            is_element};
}

}  // namespace gantry::lang::library
