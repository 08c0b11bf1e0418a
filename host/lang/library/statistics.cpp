// Functions built on sums: means, spreads and norms.
#include <cmath>

#include "base/error.hpp"
#include "lang/library/joining.hpp"
#include "lang/library/products.hpp"
#include "lang/library/real_math.hpp"
#include "lang/library/reductions.hpp"
#include "lang/library/ufunc.hpp"
#include "lang/library/views.hpp"
#include "lang/values/session.hpp"

namespace gantry::lang::library {
namespace {

// The total of what `where` selects, over its count less `lost`. NumPy divides in double precision,
// which matters once a float32 cannot hold the count.
Parts mean_of(const Call& call, const Axes& axes, const Parts& values, double lost = 0) {
    const Parts ones{constant(DType::int64, 1, values.shape())};
    const Term count =
        call.given("where")
            ? axes.reduce(GANTRY_COMBINE_SUM, masked(call, GANTRY_COMBINE_SUM, ones)).re.node()
            : graph::integer_constant(DType::int64, axes.count());
    const Term divisor = maximum(count.cast(DType::float64) - lost, 0);
    const auto known = divisor.known();
    const bool fits_float32 = known && static_cast<float>(*known) == *known;
    return axes.reduce(GANTRY_COMBINE_SUM, masked(call, GANTRY_COMBINE_SUM, values))
        .map([&](const Term& total) {
            return fits_float32 ? total / *known
                                : (total.cast(DType::float64) / divisor).cast(total.type());
        });
}

DType averaging_type(const Call& call, const Array& array) {
    const DType type = call.dtype().value_or(inexact_type(array.dtype()));
    if (type < DType::float32) {
        refuse(call.function(), " cannot compute in ", type, "; convert its result with .astype");
    }
    return type;
}

Term squared_size(const Parts& z) {
    return z.is_complex() ? z.re * z.re + z.im * z.im : z.re * z.re;
}

Value mean(const Call& call) {
    const Array a = call.array("a");
    const Axes axes(call, a);
    return axes.finish(mean_of(call, axes, Parts::of(a, averaging_type(call, a))));
}

Array variance(const Call& call) {
    const Array a = call.array("a");
    const Axes axes(call, a);
    const DType type = averaging_type(call, a);
    if (is_complex(type) != is_complex(a.dtype()) || (is_complex(type) && call.has("dtype"))) {
        refuse(call.function(), " cannot give ", type, " here; convert with .astype instead");
    }
    const Parts values = Parts::of(a, type);
    const Value& lost = call.either("ddof", "correction");
    const Parts squares{squared_size(values - mean_of(call, axes, values))};
    return axes.finish(mean_of(call, axes, squares, lost.is<None>() ? 0 : to_real(lost, "ddof")));
}

Value average(const Call& call) {
    if (!call.has("weights")) {
        return mean(call);
    }
    const Array a = call.array("a");
    Array weights = call.array("weights");
    if (weights.shape() != a.shape()) {
        Shape line(a.rank(), 1);
        if (!call.has("axis") || weights.shape() != Shape{a.shape()[call.axis("axis", a.rank())]}) {
            refuse("the weights must have the array's shape, or be a vector along 'axis'");
        }
        line[call.axis("axis", a.rank())] = weights.size();
        weights = reshaped(weights, line);
    }
    const DType type = promote(inexact_type(a.dtype()), weights.dtype());
    const Axes axes(call, a);
    const Parts shares = Parts::of(weights, type);
    const Parts total =
        axes.reduce(GANTRY_COMBINE_SUM,
                    shares.map([&](const Term& part) { return part.broadcast(a.shape()); }));
    session().fail_if_any(~is_nonzero(total), "the weights add up to zero");
    return ufunc("np.divide",
                 axes.finish(axes.reduce(GANTRY_COMBINE_SUM, Parts::of(a, type) * shares)),
                 axes.finish(total));
}

Value peak_to_peak(const Call& call) {
    const Array a = call.array("a");
    const Axes axes(call, a);
    if (axes.count() == 0) {
        refuse("np.ptp has no answer for an empty axis; test .size first");
    }
    return ufunc("np.subtract", axes.finish(axes.reduce(GANTRY_COMBINE_MAX, Parts::of(a))),
                 axes.finish(axes.reduce(GANTRY_COMBINE_MIN, Parts::of(a))));
}

Term extreme_size(const Axes& axes, const Term& sizes, bool greatest) {
    if (axes.count() == 0 && !greatest) {
        refuse("this norm has no answer for an empty axis; test .size first");
    }
    return axes.reduce(greatest ? GANTRY_COMBINE_MAX : GANTRY_COMBINE_MIN, {sizes}).re;
}

Term vector_norm(const Axes& axes, const Term& sizes, double order) {
    const auto total = [&](const Term& terms) {
        return axes.reduce(GANTRY_COMBINE_SUM, {terms}).re;
    };
    if (std::isinf(order)) {
        return extreme_size(axes, sizes, order > 0);
    }
    if (order == 0) {
        return total((sizes != 0).cast(sizes.type()));
    }
    return power(total(power(sizes, Term(order).like(sizes))), Term(1 / order).like(sizes));
}

Term matrix_norm(const Term& sizes, const std::vector<int>& axes, double order) {
    if (!std::isinf(order) && std::abs(order) != 1) {
        refuse("of a matrix, np.linalg.norm supports ord=\"fro\", 1, -1, np.inf and -np.inf");
    }
    const int summed = std::isinf(order) ? 1 : 0;
    const Term totals = graph::reduce(GANTRY_COMBINE_SUM, sizes, 1U << axes[summed]);
    return extreme_size(Axes(totals.shape(), {axes[1 - summed]}, true), totals, order > 0);
}

Value norm(const Call& call) {
    const Array x = call.array("x").converted(inexact_type(call.array("x").dtype()));
    const std::vector<int> along = to_axes(call["axis"], x.rank());
    const Axes axes(call, x);
    if ((call.has("ord") || call.has("axis")) && along.size() != 1 && along.size() != 2) {
        refuse("np.linalg.norm works along one axis or two; name them with 'axis'");
    }
    const bool is_named = call["ord"].is<std::string>();
    if (is_named && (call.choice("ord", {"fro"}), along.size() != 2)) {
        refuse("ord=\"fro\" is for matrices; remove it");
    }
    const double order = call.has("ord") && !is_named ? to_real(call["ord"], "ord") : 2;
    if (!call.has("ord") || is_named || (order == 2 && along.size() == 1)) {
        return axes.finish(
            {sqrt(axes.reduce(GANTRY_COMBINE_SUM, {squared_size(Parts::of(x))}).re)});
    }
    const Term sizes = ufunc("np.abs", x).read();
    return axes.finish(
        {along.size() == 1 ? vector_norm(axes, sizes, order) : matrix_norm(sizes, along, order)});
}

// One row for each variable.
Array variables_of(const Call& call) {
    std::vector<Array> blocks;
    for (const std::string_view name : {"m", "y"}) {
        if (name == "y" && !call.has(name)) {
            continue;
        }
        const Array given = call.array(name);
        if (given.rank() > 2) {
            refuse("np.cov takes vectors or matrices, not ", Value(given).description());
        }
        const Array block = with_rank(given, 2);
        const bool is_vector = name == "m" ? given.rank() == 1 : block.shape()[0] == 1;
        blocks.push_back(call.flag("rowvar", true) || is_vector ? block : transposed(block));
    }
    const Array all = blocks.size() == 2 ? concatenated(blocks, 0) : blocks[0];
    return all.converted(call.dtype().value_or(promote(all.dtype(), DType::float64)));
}

Value covariance(const Call& call) {
    const Array variables = variables_of(call);
    const Parts values = Parts::of(variables, averaging_type(call, variables));
    const Parts centred = values - mean_of(call, Axes(variables.shape(), {1}, true), values);
    const std::int64_t freedom =
        variables.shape()[1] - call.integer("ddof", call.flag("bias") ? 0 : 1);
    const double scale = 1 / static_cast<double>(std::max<std::int64_t>(freedom, 0));
    const Array products = matmul(centred.array(), transposed(conjugate(centred).array()));
    const Array result = (Parts::of(products) * Parts{scale}).array();
    return result.size() == 1 ? reshaped(result, {}) : result;
}

}  // namespace

void define_statistics(Registry& r) {
    constexpr std::string_view spread = "a axis? dtype? out? ddof? keepdims? * where? correction?";
    r.function("np.mean array.mean", "a axis? dtype? out? keepdims? * where?", mean);
    r.function("np.var array.var", spread, variance);
    r.function("np.std array.std", spread,
               [](const Call& c) { return ufunc("np.sqrt", variance(c)); });
    r.function("np.average", "a axis? weights? * keepdims?", average);
    r.function("np.ptp", "a axis? out? keepdims?", peak_to_peak);
    r.function("np.linalg.norm", "x ord? axis? keepdims?", norm);
    r.function("np.cov", "m y? rowvar? bias? ddof? * dtype?", covariance);
}

}  // namespace gantry::lang::library
