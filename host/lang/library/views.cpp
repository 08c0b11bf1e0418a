// Functions that show an array's elements under another shape or order.
#include "lang/library/views.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "lang/library/registry.hpp"
#include "lang/library/term.hpp"

namespace gantry::lang::library {
namespace {

Array permuted(const Array& array, const std::vector<int>& order) {
    return array.viewed(array.layout().permuted(order));
}

std::vector<int> every_axis(const Array& array) { return to_axes(None{}, array.rank()); }

// A method takes its shape or axes either as one sequence or as separate numbers.
Value spread_argument(const Call& call) {
    return call.rest().size() == 1 ? call.rest()[0] : Value::tuple(call.rest());
}

Shape resolved_shape(const Value& written, const Array& array) {
    const Shape asked = to_integers(written, "an extent");
    Shape shape = asked;
    if (const auto unknown = std::ranges::find(shape, -1); unknown != shape.end()) {
        *unknown = 1;
        if (std::ranges::count(shape, -1) > 0) {
            refuse("only one extent can be -1");
        }
        const std::int64_t known = element_count(shape);
        *unknown = known > 0 ? array.size() / known : -1;
    }
    if (std::ranges::count(shape, -1) > 0 || element_count(shape) != array.size()) {
        refuse("an array of shape ", shape_text(array.shape()), " cannot be reshaped to ",
               shape_text(asked), "; the number of elements must stay the same");
    }
    return shape;
}

bool in_fortran_order(const Call& call) { return call.choice("order", {"C", "F"}) == "F"; }

Value reshape(const Call& call, const Value& written) {
    const Array array = call.array("a");
    Shape shape = resolved_shape(written, array);
    if (!in_fortran_order(call)) {
        return reshaped(array, shape);
    }
    std::ranges::reverse(shape);
    return transposed(reshaped(transposed(array), shape));
}

Array in_reading_order(const Call& call) {
    return in_fortran_order(call) ? transposed(call.array("a")) : call.array("a");
}

// Unlike reshape, it copies whatever is not contiguous.
Value ravel(const Call& call) {
    const Array array = in_reading_order(call);
    return flattened(is_contiguous(array) ? array : array.copy());
}

Value transpose(const Call& call, const Value& axes) {
    const Array array = call.array("a");
    if (axes.is<None>()) {
        return array.rank() == 0 ? to_array(call[0]) : transposed(array);
    }
    const std::vector<int> order = to_axes(axes, array.rank());
    if (std::ssize(order) != array.rank()) {
        refuse("name each of the array's ", array.rank(), " axes once");
    }
    return permuted(array, order);
}

Array with_axes_swapped(const Array& array, std::int64_t first, std::int64_t second) {
    std::vector<int> order = every_axis(array);
    std::swap(order[checked_axis(first, array.rank())], order[checked_axis(second, array.rank())]);
    return permuted(array, order);
}

Value move_axes(const Call& call) {
    const Array array = call.array("a");
    const std::vector<int> sources = to_axes(call["source"], array.rank());
    const std::vector<int> destinations = to_axes(call["destination"], array.rank());
    if (sources.size() != destinations.size()) {
        refuse("give one destination for each source axis");
    }
    std::vector<int> order(array.rank(), -1);
    for (std::size_t k = 0; k < sources.size(); ++k) {
        order[destinations[k]] = sources[k];
    }
    for (const int axis : every_axis(array)) {
        if (std::ranges::count(sources, axis) == 0) {
            *std::ranges::find(order, -1) = axis;
        }
    }
    return permuted(array, order);
}

Value squeeze(const Call& call) {
    const Array array = call.array("a");
    std::vector<int> axes = to_axes(call["axis"], array.rank());
    std::ranges::sort(axes, std::greater());
    graph::Layout layout = array.layout();
    for (const int axis : axes) {
        if (layout.shape[axis] == 1) {
            layout = layout.at(axis, 0);
        } else if (call.has("axis")) {
            refuse("axis ", axis, " has extent ", layout.shape[axis],
                   ", so it cannot be squeezed out");
        }
    }
    return array.viewed(layout);
}

Value expand_dims(const Call& call) {
    const Array array = call.array("a");
    const auto added = static_cast<int>(to_integers(call["axis"], "an axis").size());
    std::vector<int> axes = to_axes(call["axis"], array.rank() + added);
    std::ranges::sort(axes);
    graph::Layout layout = array.layout();
    for (const int axis : axes) {
        layout = layout.with_axis(axis);
    }
    return array.viewed(layout);
}

Value broadcast_to(const Call& call) {
    const Array array = call.array("array");
    return array.viewed(array.layout().broadcast_to(to_shape(call["shape"]))).read_only();
}

Array flipped(const Array& array, const Value& axes) {
    graph::Layout layout = array.layout();
    for (const int axis : to_axes(axes, array.rank())) {
        const std::int64_t extent = layout.shape[axis];
        layout = extent > 0 ? layout.sliced(axis, extent - 1, extent, -1) : layout;
    }
    return array.rank() == 0 ? array.as_scalar() : array.viewed(layout);
}

// The diagonal that starts `offset` columns to the right, as the last axis.
graph::Layout diagonal_of(const graph::Layout& matrices, std::int64_t offset) {
    const std::int64_t row =
        std::min(std::max<std::int64_t>(offset, -matrices.shape[0]), std::int64_t{0});
    const std::int64_t column = std::clamp<std::int64_t>(offset, 0, matrices.shape[1]);
    graph::Layout line = matrices;
    line.offset += column * matrices.strides[1] - row * matrices.strides[0];
    line.shape.erase(line.shape.begin(), line.shape.begin() + 2);
    line.strides.erase(line.strides.begin(), line.strides.begin() + 2);
    line.shape.push_back(std::min(matrices.shape[0] + row, matrices.shape[1] - column));
    line.strides.push_back(matrices.strides[0] + matrices.strides[1]);
    return line;
}

Value diag(const Call& call) {
    const Array v = call.array("v");
    const std::int64_t offset = call.integer("k");
    if (v.rank() == 2) {
        return diagonal(v, offset);
    }
    if (v.rank() != 1) {
        refuse("np.diag takes a vector or a matrix, not ", Value(v).description());
    }
    const std::int64_t side = v.size() + element_count({offset < 0 ? -offset : offset});
    const auto placed = [&](const Term& part) {
        const Term zeros = constant(part.type(), 0, {side, side});
        return graph::update(zeros, diagonal_of(zeros.layout(), offset), part);
    };
    return Parts::of(v).map(placed).array();
}

Value triangle(const Call& call, bool is_upper) {
    const Array m = call.array("m");
    const std::int64_t columns = m.shape()[checked_axis(-1, m.rank())];
    const std::int64_t rows = m.shape()[std::max(m.rank() - 2, 0)];
    const Term edge = iota(rows).with_axis(1) + std::clamp(call.integer("k"), -rows, columns);
    const Term kept = is_upper ? iota(columns) >= edge : iota(columns) <= edge;
    return Parts::of(m).map([&](const Term& part) { return where(kept, part, 0); }).array();
}

}  // namespace

bool is_contiguous(const Array& array) {
    const auto line = array.layout().reshaped({array.size()});
    return array.size() <= 1 || (line && line->strides[0] == 1);
}

Array reshaped(const Array& array, const Shape& shape) {
    if (const auto layout = array.layout().reshaped(shape)) {
        return array.viewed(*layout);
    }
    return Parts::of(array).map([&](const Term& part) { return part.reshape(shape); }).array();
}

Array with_rank(const Array& array, std::int64_t least_rank) {
    graph::Layout layout = array.layout();
    while (layout.rank() < std::min<std::int64_t>(least_rank, max_dimensions + 1)) {
        layout = layout.with_axis(0);
    }
    return array.viewed(layout);
}

Array transposed(const Array& array) {
    std::vector<int> order = every_axis(array);
    std::ranges::reverse(order);
    return permuted(array, order);
}

Array diagonal(const Array& array, std::int64_t offset) {
    checked_axis(1, array.rank());
    return array.viewed(diagonal_of(array.layout(), offset)).read_only();
}

void define_views(Registry& r) {
    r.function("np.reshape", "a shape order?",
               [](const Call& c) { return reshape(c, c["shape"]); });
    r.function("array.reshape", "a ... order?",
               [](const Call& c) { return reshape(c, spread_argument(c)); });
    r.function("np.ravel array.ravel", "a order?", ravel);
    r.function("array.flatten", "a order?",
               [](const Call& c) { return flattened(in_reading_order(c).copy()); });
    r.function("np.transpose np.permute_dims", "a axes?",
               [](const Call& c) { return transpose(c, c["axes"]); });
    r.function("array.transpose", "a ...", [](const Call& c) {
        return transpose(c, c.rest().empty() ? Value() : spread_argument(c));
    });
    r.function("np.matrix_transpose", "x",
               [](const Call& c) { return with_axes_swapped(c.array("x"), -1, -2); });
    r.function("np.swapaxes array.swapaxes", "a axis1 axis2", [](const Call& c) {
        return with_axes_swapped(c.array("a"), to_integer(c[1], "axis1"),
                                 to_integer(c[2], "axis2"));
    });
    r.function("np.moveaxis", "a source destination", move_axes);
    r.function("np.squeeze array.squeeze", "a axis?", squeeze);
    r.function("np.expand_dims", "a axis", expand_dims);
    r.function("np.broadcast_to", "array shape", broadcast_to);
    r.function("np.flip", "m axis?",
               [](const Call& c) { return flipped(c.array("m"), c["axis"]); });
    r.function("np.flipud", "m",
               [](const Call& c) { return flipped(c.array("m"), Value::integer(0)); });
    r.function("np.fliplr", "m",
               [](const Call& c) { return flipped(c.array("m"), Value::integer(1)); });
    r.function("np.diagonal array.diagonal", "a offset?",
               [](const Call& c) { return diagonal(c.array("a"), c.integer("offset")); });
    r.function("np.diag", "v k?", diag);
    r.function("np.triu", "m k?", [](const Call& c) { return triangle(c, true); });
    r.function("np.tril", "m k?", [](const Call& c) { return triangle(c, false); });
}

}  // namespace gantry::lang::library
