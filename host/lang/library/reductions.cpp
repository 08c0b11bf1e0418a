#include "lang/library/reductions.hpp"

#include <utility>

#include "base/error.hpp"
#include "lang/library/complex_math.hpp"
#include "lang/library/dtypes.hpp"
#include "lang/library/real_math.hpp"

namespace gantry::lang::library {
namespace {

bool is_extreme(gantry_combine combine) {
    return combine == GANTRY_COMBINE_MIN || combine == GANTRY_COMBINE_MAX;
}

// NumPy lets a single number be reduced along its axis 0 or -1.
std::vector<int> axes_of(const Call& call, int rank) {
    const Value& axis = call["axis"];
    if (rank == 0 && call.has("axis") && !is_sequence(axis)) {
        checked_axis(to_integer(axis, "an axis"), 1);
        return {};
    }
    const bool defaults_to_first = call.function().ends_with(".reduce") && !call.given("axis");
    return defaults_to_first && rank > 0 ? std::vector{0} : to_axes(axis, rank);
}

[[noreturn]] void refuse_empty(const Call& call) {
    refuse(call.function(), " has no answer for an empty axis; test .size first");
}

Value reduce(const Call& call, gantry_combine combine, const Array& array, DType type) {
    const Axes axes(call, array);
    Parts result = axes.reduce(combine, masked(call, combine, Parts::of(array, type)));
    if (call.has("initial")) {
        const Parts initial = Parts::of(to_array(call["initial"], type)).map([&](const Term& part) {
            return part.reshape({}).broadcast(result.shape());
        });
        result = axes.count() == 0 ? initial : combined(combine, initial, result);
    }
    return axes.finish(result);
}

Value accumulated(const Call& call, gantry_combine combine) {
    const Array a = call.array("a");
    return reduce(call, combine, a, call.dtype().value_or(accumulator_type(a.dtype())));
}

Value extreme_of(const Call& call, gantry_combine combine) {
    const Array a = call.array("a");
    if (!call.has("initial") && call.given("where")) {
        refuse("'where' needs 'initial', for where it selects nothing");
    }
    if (!call.has("initial") && Axes(call, a).count() == 0) {
        refuse_empty(call);
    }
    return reduce(call, combine, a, a.dtype());
}

// A complex array's extreme is found first, and then where it is.
Term ranking(const Axes& axes, const Parts& values, gantry_combine& combine) {
    if (!values.is_complex()) {
        return values.re.type() == DType::boolean ? values.re.cast(DType::int32) : values.re;
    }
    const bool greatest = std::exchange(combine, GANTRY_COMBINE_ARGMAX) == GANTRY_COMBINE_ARGMAX;
    const Parts best = axes.reduce(greatest ? GANTRY_COMBINE_MAX : GANTRY_COMBINE_MIN, values);
    return (complex::equal(values, best) | complex::is_nan(values)).cast(DType::int32);
}

Value position_of_extreme(const Call& call, gantry_combine combine) {
    const Array a = call.array("a");
    if (is_sequence(call["axis"])) {
        refuse(call.function(), " takes one axis; reshape to merge several");
    }
    const Axes axes(call, a);
    if (axes.count() == 0) {
        refuse_empty(call);
    }
    const Term ranks = ranking(axes, Parts::of(a), combine);
    return axes.finish(axes.reduce(combine, {ranks}));
}

Value count_nonzero(const Call& call) {
    return reduce(call, GANTRY_COMBINE_SUM, call.array("a").converted(DType::boolean),
                  DType::int64);
}

}  // namespace

Axes::Axes(const Shape& shape, const std::vector<int>& axes, bool keep) {
    for (const int axis : axes) {
        bits_ |= 1U << axis;
        count_ *= shape[axis];
    }
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const bool is_reduced = (bits_ >> axis & 1U) != 0;
        if (!is_reduced || keep) {
            result_shape_.push_back(is_reduced ? 1 : shape[axis]);
        }
    }
}

Axes::Axes(const Call& call, const Array& array)
    : Axes(array.shape(), axes_of(call, array.rank()), call.flag("keepdims")) {}

Parts Axes::reduce(gantry_combine combine, const Parts& values) const {
    if (values.is_complex() && combine != GANTRY_COMBINE_SUM) {
        return reduce_in_pairs(combine, values);
    }
    if (values.re.type() == DType::boolean && !is_extreme(combine)) {
        combine = combine == GANTRY_COMBINE_SUM ? GANTRY_COMBINE_MAX : GANTRY_COMBINE_MIN;
    }
    return values.map([&](const Term& part) { return part.reduce_over(combine, bits_); });
}

// For what kernels cannot reduce, because it takes both parts at once.
Parts Axes::reduce_in_pairs(gantry_combine combine, Parts values) const {
    if (count_ == 0) {
        return {graph::reduce(GANTRY_COMBINE_PRODUCT, values.re, bits_),
                graph::reduce(GANTRY_COMBINE_SUM, values.im, bits_)};
    }
    for (int axis = values.re.rank() - 1; axis >= 0; --axis) {
        while ((bits_ >> axis & 1U) != 0 && values.shape()[axis] > 1) {
            const std::int64_t extent = values.shape()[axis];
            const auto every_other = [&](std::int64_t start, std::int64_t count) {
                return values.map(
                    [&](const Term& part) { return part.slice(axis, start, count, 2); });
            };
            const Parts pairs =
                combined(combine, every_other(0, extent / 2), every_other(1, extent / 2));
            values =
                extent % 2 == 0 ? pairs : concatenate({pairs, every_other(extent - 1, 1)}, axis);
        }
    }
    return values;
}

Array Axes::finish(const Parts& reduced) const {
    return reduced.map([&](const Term& part) { return part.reshape(result_shape_); })
        .array_or_scalar();
}

Parts masked(const Call& call, gantry_combine combine, const Parts& values) {
    if (!call.given("where")) {
        return values;
    }
    const Array mask = call.array("where");
    require_cast_within_kind(mask.dtype(), DType::boolean, "'where'");
    const Term identity = identity_of(combine, values.re.type());
    return where(Term(mask.read()).broadcast(values.shape()), values,
                 {identity, values.is_complex() ? identity.filled(0) : Term()});
}

Parts combined(gantry_combine combine, const Parts& a, const Parts& b) {
    const bool is_real = !a.is_complex();
    switch (combine) {
        case GANTRY_COMBINE_SUM: return is_real ? Parts{sum_of(a.re, b.re)} : a + b;
        case GANTRY_COMBINE_PRODUCT: return is_real ? Parts{product_of(a.re, b.re)} : a * b;
        case GANTRY_COMBINE_MIN:
            return is_real ? Parts{minimum(a.re, b.re)} : complex::minimum(a, b);
        default: return is_real ? Parts{maximum(a.re, b.re)} : complex::maximum(a, b);
    }
}

Term identity_of(gantry_combine combine, DType real_type) {
    if (is_extreme(combine)) {
        return extreme(real_type, combine == GANTRY_COMBINE_MIN);
    }
    return constant(real_type, combine == GANTRY_COMBINE_SUM ? 0 : 1);
}

void define_reductions(Registry& r) {
    const auto define = [&](const char* paths, const char* reduce_path, std::string_view signature,
                            Value (*function)(const Call&, gantry_combine),
                            gantry_combine combine) {
        const Body body = [=](const Call& call) { return function(call, combine); };
        r.function(paths, signature, body);
        r.function(reduce_path, "a axis? * out? keepdims? initial? where?", body);
    };
    const auto of_truths = [](const Call& call, gantry_combine combine) {
        return reduce(call, combine, call.array("a"), DType::boolean);
    };
    constexpr std::string_view sums = "a axis? dtype? out? keepdims? initial? where?";
    constexpr std::string_view extremes = "a axis? out? keepdims? initial? where?";
    constexpr std::string_view truths = "a axis? out? keepdims? * where?";
    define("np.sum array.sum", "np.add.reduce", sums, accumulated, GANTRY_COMBINE_SUM);
    define("np.prod array.prod", "np.multiply.reduce", sums, accumulated, GANTRY_COMBINE_PRODUCT);
    define("np.min np.amin array.min", "np.minimum.reduce", extremes, extreme_of,
           GANTRY_COMBINE_MIN);
    define("np.max np.amax array.max", "np.maximum.reduce", extremes, extreme_of,
           GANTRY_COMBINE_MAX);
    define("np.all array.all", "np.logical_and.reduce", truths, of_truths, GANTRY_COMBINE_MIN);
    define("np.any array.any", "np.logical_or.reduce", truths, of_truths, GANTRY_COMBINE_MAX);
    r.function("np.argmin array.argmin", "a axis? out? * keepdims?",
               [](const Call& call) { return position_of_extreme(call, GANTRY_COMBINE_ARGMIN); });
    r.function("np.argmax array.argmax", "a axis? out? * keepdims?",
               [](const Call& call) { return position_of_extreme(call, GANTRY_COMBINE_ARGMAX); });
    r.function("np.count_nonzero", "a axis? * keepdims?", count_nonzero);
}

}  // namespace gantry::lang::library
