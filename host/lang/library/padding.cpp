// np.pad.
#include "base/error.hpp"
#include "lang/library/real_math.hpp"
#include "lang/library/registry.hpp"

namespace gantry::lang::library {
namespace {

// NumPy takes one number, one pair, or a pair for each axis.
Parts pair_for_each_axis(const Array& written, int rank) {
    return Parts::of(written).map([&](const Term& part) { return part.broadcast({rank, 2}); });
}

// For a border that is wider than the array, and so repeats it.
Term periodic_sources(std::string_view mode, std::int64_t extent, std::int64_t first,
                      std::int64_t count) {
    const std::int64_t period = mode == "wrap"      ? extent
                                : mode == "reflect" ? 2 * extent - 2
                                                    : 2 * extent;
    const Term phase = (iota(count) + (first % period + period)) % period;
    return where(phase < extent, phase, period - (mode == "reflect" ? 0 : 1) - phase);
}

Term border(const Term& inner, int axis, std::string_view mode, std::int64_t width, bool is_after) {
    const std::int64_t extent = inner.shape()[axis];
    if (mode == "edge" || extent == 1) {
        return inner.at(axis, is_after ? extent - 1 : 0).with_axis(axis, width);
    }
    const std::int64_t skipped = mode == "reflect" ? 1 : 0;
    if (width > extent - skipped) {
        return inner.take(axis, periodic_sources(mode, extent, is_after ? extent : -width, width));
    }
    if (mode == "wrap") {
        return inner.slice(axis, is_after ? 0 : extent - width, width);
    }
    return inner.slice(axis, is_after ? extent - 1 - skipped : width - 1 + skipped, width, -1);
}

// Where the array lies within the padded one, and the shape of that.
std::pair<graph::Layout, Shape> placement(const Shape& inner, const Shape& widths) {
    Shape shape = inner;
    for (std::size_t side = 0; side < widths.size(); ++side) {
        shape[side / 2] += widths[side];
    }
    graph::Layout middle = graph::Layout::c_order(shape);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        middle = middle.sliced(static_cast<int>(axis), widths[2 * axis], inner[axis]);
    }
    return {middle, shape};
}

// The borders are written one axis after another, so that later axes fill the corners.
Term padded(const Term& inner, std::string_view mode, const Shape& widths, const Term& fills) {
    auto [done, shape] = placement(inner.shape(), widths);
    if (mode == "constant" && fills.node()->kind == graph::Kind::constant) {
        return graph::update(graph::constant_bits(inner.type(), fills.node()->value, shape), done,
                             inner);
    }
    Term result = graph::update(graph::uninitialised(inner.type(), shape), done, inner);
    for (int axis = 0; axis < inner.rank(); ++axis) {
        const graph::Layout middle = done;
        const std::size_t before = std::size_t{2} * axis;
        done.offset -= widths[before] * done.strides[axis];
        done.shape[axis] = result.shape()[axis];
        for (const int is_after : {0, 1}) {
            const std::int64_t width = widths[before + is_after];
            if (width == 0) {
                continue;
            }
            // Reading the latest value lets each border be written in place.
            const Term so_far = axis == 0 ? inner : result.view(middle);
            const graph::Layout side =
                done.sliced(axis, is_after * (done.shape[axis] - width), width);
            result = graph::update(result, side,
                                   mode == "constant"
                                       ? fills.at(0, axis).at(0, is_after).broadcast(side.shape)
                                       : border(so_far, axis, mode, width, is_after == 1));
        }
    }
    return result;
}

Value pad(const Call& call) {
    const Array array = call.array("array");
    const std::string_view mode =
        call.choice("mode", {"constant", "edge", "wrap", "reflect", "symmetric"});
    if (mode != "constant" && call.given("constant_values")) {
        refuse("'constant_values' goes only with mode=\"constant\"; remove one");
    }
    const Term written = pair_for_each_axis(call.array("pad_width"), array.rank()).re;
    const Shape widths = to_integers(Array(written.flat()), "a width");
    for (std::size_t k = 0; k < widths.size(); ++k) {
        if (element_count({widths[k]}) > 0 && mode != "constant" && array.shape()[k / 2] == 0) {
            refuse("an empty axis can be padded only with mode=\"constant\"");
        }
    }
    const Value fill = call.given("constant_values") ? call["constant_values"] : Value::integer(0);
    const Parts fills = pair_for_each_axis(to_array(fill, array.dtype()), array.rank());
    const Parts inner = Parts::of(array);
    return Array(padded(inner.re, mode, widths, fills.re),
                 inner.is_complex() ? padded(inner.im, mode, widths, fills.im) : Term());
}

}  // namespace

void define_padding(Registry& r) {
    r.function("np.pad", "array pad_width mode? * constant_values?", pad);
}

}  // namespace gantry::lang::library
