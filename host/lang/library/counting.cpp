// Functions that find where elements fall: nonzero, bincount, histogram and interp.
#include <cmath>

#include "base/error.hpp"
#include "lang/library/creation.hpp"
#include "lang/library/library.hpp"
#include "lang/library/real_math.hpp"
#include "lang/library/sorting.hpp"
#include "lang/library/ufunc.hpp"
#include "lang/values/session.hpp"

namespace gantry::lang::library {
namespace {

Term flat_nonzero(const Array& array) { return true_positions(is_nonzero(Parts::of(array))); }

std::vector<Parts> coordinates_of(const Term& flat, const Shape& shape) {
    if (shape.empty()) {
        refuse("a single number has no positions; wrap it with np.atleast_1d");
    }
    const Strides strides = c_order_strides(shape);
    std::vector<Parts> coordinates;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const Term steps = strides[axis] > 1 ? flat / strides[axis] : flat;
        coordinates.push_back({axis > 0 && shape[axis] > 0 ? steps % shape[axis] : steps});
    }
    return coordinates;
}

Value tuple_of(const std::vector<Parts>& coordinates) {
    Values arrays;
    for (const Parts& coordinate : coordinates) {
        arrays.emplace_back(coordinate.array_or_scalar());
    }
    return Value::tuple(std::move(arrays));
}

std::vector<Parts> nonzero(const Call& call) {
    const Array a = call.array("a");
    return coordinates_of(flat_nonzero(a), a.shape());
}

Value unravel_index(const Call& call) {
    const Array indices = call.array("indices");
    const Shape shape = to_shape(call["shape"]);
    require_cast_within_kind(indices.dtype(), DType::int64, call.function());
    const Term flat = indices.converted(DType::int64).read();
    session().fail_if_any((flat < 0) | (flat >= element_count(shape)),
                          "an index is out of range for the shape " + shape_text(shape));
    return tuple_of(coordinates_of(flat, shape));
}

// Adds each weight to its bin, where `counted` holds.
Term totals_by_bin(std::int64_t count, const Term& bins, const Term& weights, const Term& counted) {
    const Term amounts = byte_size(weights.type()) < 4 ? weights.cast(DType::int32) : weights;
    return Term(graph::scatter(constant(amounts.type(), 0, {count}), bins.cast(DType::int64),
                               amounts, GANTRY_COMBINE_SUM, counted))
        .cast(weights.type());
}

Array weights_for(const Call& call, const Array& values) {
    Array weights = call.array("weights");
    if (weights.shape() != values.shape()) {
        refuse("the weights have shape ", shape_text(weights.shape()), ", but the values ",
               shape_text(values.shape()));
    }
    return weights;
}

Value bincount(const Call& call) {
    const Array x = call.array("x");
    if (x.rank() != 1 || (x.dtype() >= DType::float32 && x.size() > 0)) {
        refuse("np.bincount takes a vector of integers; use .ravel() and .astype(int)");
    }
    const Term bins = x.converted(DType::int64).read();
    Term weights = constant(DType::int64, 1);
    if (call.has("weights")) {
        const Array given = weights_for(call, x);
        require_cast_within_kind(given.dtype(), DType::float64, call.function());
        weights = x.size() > 0 ? Term(given.converted(DType::float64).read()) : weights;
    }
    std::int64_t count = element_count({call.integer("minlength")});
    if (x.size() > 0) {
        // As unsigned numbers, negative ones are the greatest, so one reduction finds both.
        const std::int64_t greatest =
            session().element(bins.cast(DType::uint64).reduce_all(GANTRY_COMBINE_MAX)).i;
        if (greatest < 0) {
            refuse("np.bincount takes no negative numbers; subtract the least one first");
        }
        count = std::max(count, element_count({greatest}) + 1);
    }
    return Array(totals_by_bin(count, bins, weights, {}));
}

std::pair<Value, Value> outer_edges(const Call& call, const Array& a) {
    if (call.has("range")) {
        const Values ends = unpack(call["range"]);
        if (ends.size() != 2) {
            refuse("'range' must be a pair, (low, high)");
        }
        return {ends[0], ends[1]};
    }
    if (a.size() == 0) {
        return {Value::integer(0), Value::integer(1)};
    }
    const Term values = a.read();
    return {Array::or_scalar(values.reduce_all(GANTRY_COMBINE_MIN)),
            Array::or_scalar(values.reduce_all(GANTRY_COMBINE_MAX))};
}

Term even_edges(const Call& call, const Array& a) {
    if (call["bins"].is<std::string>() || call.integer("bins", 10) < 1) {
        refuse("'bins' must be a positive count, or the edges");
    }
    const auto [low, high] = outer_edges(call, a);
    const DType type = result_type({low, high, Value::real(1)});
    const Term first = Operand(low).as(type).re;
    const Term last = Operand(high).as(type).re;
    session().fail_if_any(~(is_finite(first) & is_finite(last) & (first <= last)),
                          "the histogram's range is not finite and rising; give range=(low, high)");
    const Term margin = where(first == last, 0.5, constant(type, 0));
    const Array edges = evenly_spaced(Array(first - margin), Array(last + margin),
                                      element_count({call.integer("bins", 10)}) + 1, true);
    return edges.converted(inexact_type(result_type({low, high, Value(a)}))).read();
}

// Guesses each bin by scaling, and corrects it against the edges themselves.
Term even_bins(const Term& values, const Term& edges) {
    const std::int64_t count = edges.size() - 1;
    const Term first = edges.at(0, 0);
    const Term scaled = (values - first) / (edges.at(0, count) - first) * count;
    const Term guess = minimum(
        where((scaled > 0) & (scaled < 2 * count), scaled, 0).cast(DType::int64), count - 1);
    return guess - (values < edges.gather(guess)).cast(DType::int64) +
           (values >= edges.gather(guess + 1)).cast(DType::int64);
}

Value histogram(const Call& call) {
    const Array given = call.array("a");
    require_cast_within_kind(given.dtype(), DType::float64, call.function());
    const Array a = given.dtype() == DType::boolean ? given.converted(DType::uint8) : given;
    const bool has_edges = is_sequence(call["bins"]);
    const Term edges = has_edges ? Term(call.array("bins").read()) : even_edges(call, a);
    if (edges.rank() != 1 || edges.size() < 2 || (has_edges && call.has("range"))) {
        refuse("'bins' must be a count, or a vector of two edges or more without a 'range'");
    }
    const std::int64_t count = edges.size() - 1;
    const Term lower = edges.slice(0, 0, count);
    const Term upper = edges.slice(0, 1, count);
    session().fail_if_any(has_edges ? lower > upper : lower >= upper,
                          "the histogram's edges do not rise; use fewer bins, or sort the edges");
    const DType type = promote(a.dtype(), edges.type());
    const Term values = Term(a.read()).cast(type);
    const Term limits = edges.cast(type);
    const Term bins =
        has_edges ? insertion_points({limits}, {values}, true) - 1 : even_bins(values, limits);
    const Term counted = (values >= limits.at(0, 0)) & (values <= limits.at(0, count));
    const Array weights =
        call.has("weights") ? weights_for(call, a) : Array(constant(DType::int64, 1));
    const Parts totals = Parts::of(weights).map([&](const Term& part) {
        return totals_by_bin(count, maximum(minimum(bins, count - 1), 0), part, counted);
    });
    Array result = totals.array();
    if (call.flag("density")) {
        const Parts sum =
            Parts::of(result, accumulator_type(result.dtype())).map([](const Term& part) {
                return part.reduce_all(GANTRY_COMBINE_SUM);
            });
        const Array widths((upper - lower).cast(DType::float64));
        result = ufunc("np.divide", ufunc("np.divide", result, widths), sum.array());
    }
    return Value::tuple({result, has_edges ? call.array("bins") : Array(edges)});
}

// `below` is the last point that is not beyond x, or -1.
Term interpolated(const Term& x, const Term& below, const Term& xs, const Term& ys,
                  const Term& left, const Term& right) {
    const std::int64_t last = xs.size() - 1;
    const Term from = maximum(below, 0);
    const Term to = minimum(below + 1, last);
    const Term x0 = xs.gather(from);
    const Term x1 = xs.gather(to);
    const Term y0 = ys.gather(from);
    const Term y1 = ys.gather(to);
    const Term slope = (y1 - y0) / (x1 - x0);
    // As in NumPy, an infinite end is approached from the other side.
    const Term forward = slope * (x - x0) + y0;
    const Term backward = slope * (x - x1) + y1;
    const Term between =
        where(is_nan(forward), where(is_nan(backward) & (y0 == y1), y0, backward), forward);
    const Term inside = where(x == x0, y0, where(below == last, right, between));
    return where(is_nan(x), last > 0 ? x : y0, where(below < 0, left, inside));
}

Value interp(const Call& call) {
    const Array xp = call.array("xp");
    const Array fp = call.array("fp");
    if (xp.rank() != 1 || xp.size() == 0 || fp.shape() != xp.shape()) {
        refuse("'xp' and 'fp' must be vectors of one length that are not empty");
    }
    const auto reals = [&](const Array& array) {
        require_cast_within_kind(array.dtype(), DType::float64, call.function());
        return Parts::of(array, DType::float64);
    };
    const Parts x = reals(call.array("x"));
    const Parts xs = reals(xp);
    const DType type = promote(fp.dtype(), DType::float64);
    const Parts ys = Parts::of(fp, type);
    const auto beyond = [&](std::string_view name, std::int64_t end) {
        return call.has(name) ? Parts::of(to_array(call[name], type)).map([](const Term& part) {
            return part.reshape({});
        })
                              : ys.map([&](const Term& part) { return part.at(0, end); });
    };
    const Parts left = beyond("left", 0);
    const Parts right = beyond("right", xp.size() - 1);
    const Term below = insertion_points(xs, x, true) - 1;
    return Array::or_scalar(
        interpolated(x.re, below, xs.re, ys.re, left.re, right.re),
        ys.is_complex() ? interpolated(x.re, below, xs.re, ys.im, left.im, right.im) : Term());
}

}  // namespace

void define_counting(Registry& r) {
    r.function("np.nonzero array.nonzero", "a", [](const Call& c) { return tuple_of(nonzero(c)); });
    r.function("np.argwhere", "a", [](const Call& c) { return stack(nonzero(c), 1).array(); });
    r.function("np.flatnonzero", "a",
               [](const Call& c) { return Array(flat_nonzero(c.array("a"))); });
    r.function("np.unravel_index", "indices shape", unravel_index);
    r.function("np.bincount", "x weights? minlength?", bincount);
    r.function("np.histogram", "a bins? range? density? weights?", histogram);
    r.function("np.interp", "x xp fp left? right?", interp);
}

}  // namespace gantry::lang::library
