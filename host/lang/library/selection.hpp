// What an index picks from an array, by NumPy's rules.
#pragma once

#include "lang/values/value.hpp"

namespace gantry::lang::library {

// The items of a tuple, or else the index itself.
inline std::span<const Value> entries_in(const Value& index) {
    return index.is<Tuple>() ? std::span(*index.items()) : std::span(&index, 1);
}

// Negative positions count from the end. Refuses one that is out of range.
Scalar checked_position(const Scalar& position, std::int64_t length);

struct SliceBounds {
    Scalar start;  // A loop folds while a slice only moves.
    std::int64_t count, step;
};
SliceBounds bounds_of(const Slice& slice, std::int64_t length);

// An index array or a mask, and the axes of the view that it picks along.
struct Picker {
    graph::NodePtr node;
    int axis = 0;
    int array_axis = 0;  // The same axis in the array that was indexed.

    [[nodiscard]] bool is_mask() const { return node->type == DType::boolean; }
    [[nodiscard]] int axis_count() const { return is_mask() ? node->rank() : 1; }
};

struct Selection {
    Array view;  // With the slices, integers and new axes applied.
    std::vector<Picker> pickers;
    int picked_axis = 0;      // Where the pickers' axes go among the others.
    bool is_element = false;  // One integer for each axis, which gives a NumPy scalar.

    [[nodiscard]] bool is_one_mask() const { return pickers.size() == 1 && pickers[0].is_mask(); }
};

Selection select(const Array& array, const Value& index);

}  // namespace gantry::lang::library
