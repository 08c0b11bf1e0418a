#pragma once

#include <optional>

#include "base/shape.hpp"

namespace gantry::graph {

// A strided window into the C-ordered elements of an array.
struct Layout {
    Shape shape;
    Strides strides;
    std::int64_t offset = 0;

    static Layout c_order(Shape shape);

    bool operator==(const Layout&) const = default;
    [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }
    [[nodiscard]] bool is_c_order() const;

    // Axis k of the result is axis order[k] of this one.
    [[nodiscard]] Layout permuted(const std::vector<int>& order) const;
    // `count` elements of one axis, which must all exist.
    [[nodiscard]] Layout sliced(int axis, std::int64_t start, std::int64_t count,
                                std::int64_t step = 1) const;
    // Drops an axis by fixing its position.
    [[nodiscard]] Layout at(int axis, std::int64_t position) const;
    // Inserts an axis along which the elements repeat.
    [[nodiscard]] Layout with_axis(int axis, std::int64_t extent = 1) const;
    // Refuses a shape that NumPy would not broadcast to.
    [[nodiscard]] Layout broadcast_to(const Shape& target) const;
    // The same elements under a shape of the same size; nothing if that takes a copy.
    [[nodiscard]] std::optional<Layout> reshaped(const Shape& target) const;
};

// Refuses shapes that NumPy would not broadcast together.
Shape broadcast_shapes(const Shape& a, const Shape& b);

// A window into an array, told by that array's dimensions instead of flat positions.
struct Coordinates {
    Shape origin;                // Of the window's first element.
    std::vector<Strides> steps;  // steps[axis][dimension]: the move for one step along an axis.
    Shape least, greatest;       // The bounding box.
};

// Nothing if an axis of the window runs over the end of one dimension into the next.
std::optional<Coordinates> coordinates_of(const Layout& window, const Shape& array);

// `outer` is a window into an array that is itself the window `inner`. Gives the direct window.
std::optional<Layout> compose(const Layout& outer, const Layout& inner);

// True only if two windows into one array surely share no element.
bool are_disjoint(const Layout& a, const Layout& b, const Shape& array);

// Whether the window holds each of `size` elements exactly once.
bool covers_once(const Layout& window, std::int64_t size);

}  // namespace gantry::graph
