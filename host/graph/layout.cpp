#include "graph/layout.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "base/error.hpp"

namespace gantry::graph {
namespace {

Shape unflatten(std::int64_t position, const Shape& array) {
    Shape coordinates(array.size());
    for (std::size_t dimension = array.size(); dimension-- > 0;) {
        coordinates[dimension] = position % array[dimension];
        position /= array[dimension];
    }
    return coordinates;
}

std::int64_t dot(const Shape& coordinates, const Strides& strides) {
    std::int64_t sum = 0;
    for (std::size_t dimension = 0; dimension < strides.size(); ++dimension) {
        sum += coordinates[dimension] * strides[dimension];
    }
    return sum;
}

std::pair<std::int64_t, std::int64_t> span_of(const Layout& window) {
    std::pair span{window.offset, window.offset};
    for (int axis = 0; axis < window.rank(); ++axis) {
        const std::int64_t reach = window.strides[axis] * (window.shape[axis] - 1);
        (reach < 0 ? span.first : span.second) += reach;
    }
    return span;
}

}  // namespace

Layout Layout::c_order(Shape shape) {
    Strides strides = c_order_strides(shape);
    return {std::move(shape), std::move(strides)};
}

bool Layout::is_c_order() const {
    std::int64_t expected = 1;
    for (int axis = rank(); axis-- > 0;) {
        if (shape[axis] != 1 && strides[axis] != expected) {
            return false;
        }
        expected *= shape[axis];
    }
    return true;
}

Layout Layout::permuted(const std::vector<int>& order) const {
    Layout result{{}, {}, offset};
    for (const int axis : order) {
        result.shape.push_back(shape[axis]);
        result.strides.push_back(strides[axis]);
    }
    return result;
}

Layout Layout::sliced(int axis, std::int64_t start, std::int64_t count, std::int64_t step) const {
    Layout result = *this;
    result.shape[axis] = count;
    if (count > 0) {
        result.offset += start * strides[axis];
    }
    if (count > 1) {
        result.strides[axis] *= step;
    }
    return result;
}

Layout Layout::at(int axis, std::int64_t position) const {
    Layout result = *this;
    result.offset += position * strides[axis];
    result.shape.erase(result.shape.begin() + axis);
    result.strides.erase(result.strides.begin() + axis);
    return result;
}

Layout Layout::with_axis(int axis, std::int64_t extent) const {
    Layout result = *this;
    result.shape.insert(result.shape.begin() + axis, extent);
    result.strides.insert(result.strides.begin() + axis, 0);
    return result;
}

Layout Layout::broadcast_to(const Shape& target) const {
    const int added = static_cast<int>(target.size()) - rank();
    Layout result{target, Strides(target.size()), offset};
    for (int axis = 0; axis < rank(); ++axis) {
        if (added < 0 || (shape[axis] != 1 && shape[axis] != target[added + axis])) {
            refuse("an array of shape ", shape_text(shape), " cannot be broadcast to ",
                   shape_text(target));
        }
        result.strides[added + axis] = shape[axis] == 1 ? 0 : strides[axis];
    }
    return result;
}

std::optional<Layout> Layout::reshaped(const Shape& target) const {
    Layout result = c_order(target);
    if (is_c_order() || element_count(target) == 0) {
        result.offset = offset;
        return result;
    }
    // Neighbouring axes that step evenly act as one, which any reshape may then split.
    Layout merged{{}, {}, offset};
    for (int axis = 0; axis < rank(); ++axis) {
        if (shape[axis] == 1) {
            continue;
        }
        if (merged.rank() > 0 && merged.strides.back() == strides[axis] * shape[axis]) {
            merged.shape.back() *= shape[axis];
            merged.strides.back() = strides[axis];
        } else {
            merged.shape.push_back(shape[axis]);
            merged.strides.push_back(strides[axis]);
        }
    }
    return compose(result, merged);
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
    Shape result = a.size() >= b.size() ? a : b;
    const Shape& shorter = a.size() >= b.size() ? b : a;
    auto extent = result.end() - static_cast<std::ptrdiff_t>(shorter.size());
    for (const std::int64_t other : shorter) {
        if (*extent == 1) {
            *extent = other;
        } else if (other != 1 && other != *extent) {
            refuse("arrays of shapes ", shape_text(a), " and ", shape_text(b),
                   " cannot be broadcast together");
        }
        ++extent;
    }
    return result;
}

std::optional<Coordinates> coordinates_of(const Layout& window, const Shape& array) {
    Coordinates result{unflatten(window.offset, array)};
    result.least = result.greatest = result.origin;
    result.steps.reserve(window.rank());
    for (int axis = 0; axis < window.rank(); ++axis) {
        const std::int64_t stride = window.shape[axis] > 1 ? window.strides[axis] : 0;
        Strides step = unflatten(window.offset + stride, array);
        for (std::size_t dimension = 0; dimension < array.size(); ++dimension) {
            step[dimension] -= result.origin[dimension];
            const std::int64_t reach = step[dimension] * (window.shape[axis] - 1);
            (reach < 0 ? result.least : result.greatest)[dimension] += reach;
            if (result.least[dimension] < 0 || result.greatest[dimension] >= array[dimension]) {
                return std::nullopt;
            }
        }
        result.steps.push_back(std::move(step));
    }
    return result;
}

std::optional<Layout> compose(const Layout& outer, const Layout& inner) {
    if (inner.is_c_order()) {
        return Layout{outer.shape, outer.strides, outer.offset + inner.offset};
    }
    const auto coordinates = coordinates_of(outer, inner.shape);
    if (!coordinates) {
        return std::nullopt;
    }
    Layout result{outer.shape, {}, inner.offset + dot(coordinates->origin, inner.strides)};
    result.strides.reserve(outer.rank());
    for (const Strides& step : coordinates->steps) {
        result.strides.push_back(dot(step, inner.strides));
    }
    return result;
}

bool are_disjoint(const Layout& a, const Layout& b, const Shape& array) {
    const auto [a_first, a_last] = span_of(a);
    const auto [b_first, b_last] = span_of(b);
    if (a_last < b_first || b_last < a_first) {
        return true;
    }
    const auto in_a = coordinates_of(a, array);
    const auto in_b = coordinates_of(b, array);
    for (std::size_t dimension = 0; in_a && in_b && dimension < array.size(); ++dimension) {
        // Two windows may also interleave, as the red and black points of a grid do.
        std::int64_t spacing = 0;
        for (const Coordinates* each : {&*in_a, &*in_b}) {
            for (const Strides& step : each->steps) {
                spacing = std::gcd(spacing, step[dimension]);
            }
        }
        if ((spacing > 1 && (in_a->origin[dimension] - in_b->origin[dimension]) % spacing != 0) ||
            in_a->greatest[dimension] < in_b->least[dimension] ||
            in_b->greatest[dimension] < in_a->least[dimension]) {
            return true;
        }
    }
    return false;
}

bool covers_once(const Layout& window, std::int64_t size) {
    std::vector<std::pair<std::int64_t, std::int64_t>> axes;
    for (int axis = 0; axis < window.rank(); ++axis) {
        if (window.shape[axis] != 1) {
            axes.emplace_back(std::abs(window.strides[axis]), window.shape[axis]);
        }
    }
    std::ranges::sort(axes);
    std::int64_t covered = 1;
    for (const auto& [stride, extent] : axes) {
        if (stride != covered) {
            return false;
        }
        covered *= extent;
    }
    return covered == size;
}

}  // namespace gantry::graph
