// Elementwise functions that are not ufuncs.
#include <cmath>
#include <limits>
#include <numbers>

#include "base/error.hpp"
#include "lang/library/library.hpp"
#include "lang/library/real_math.hpp"
#include "lang/library/ufunc.hpp"

namespace gantry::lang::library {
namespace {

Value choose(const Call& call) {
    if (!call.given("x") && !call.given("y")) {
        return library::call(*registry().find("np.nonzero"), {{call["condition"]}});
    }
    const Operands choices{call["x"], call["y"]};
    const DType type = result_type(choices);
    const Term condition = Operand(call["condition"]).as(DType::boolean).re;
    return where(condition, choices[0].as(type), choices[1].as(type)).array();
}

// A Python integer beyond the array's type clips nothing on its side.
bool clips(const Value& bound, DType type, bool is_upper) {
    const auto* scalar = bound.as<Scalar>();
    if (scalar == nullptr || scalar->kind() != NumberKind::integer || !is_integer(type) ||
        (scalar->varies() && type == DType::int64)) {
        return !bound.is<None>();
    }
    return can_hold(type, scalar->read()) || (to_real(bound, "a bound") > 0) != is_upper;
}

Value clip(const Call& call) {
    const Array a = call.array("a");
    Operands all{Value(a)};
    std::vector<std::string_view> steps;
    for (const bool is_upper : {false, true}) {
        const Value& bound = is_upper ? call.either("a_max", "max") : call.either("a_min", "min");
        if (clips(bound, a.dtype(), is_upper)) {
            all.emplace_back(bound);
            steps.emplace_back(is_upper ? "np.minimum" : "np.maximum");
        }
    }
    const DType type = result_type(all);
    Array result = Parts::of(a, type).array_or_scalar();
    for (std::size_t k = 0; k < steps.size(); ++k) {
        result = ufunc(steps[k], result, all[k + 1].as(type).array());
    }
    return call.has("out") ? fitted_to(out_array(call), result, "np.clip") : result;
}

Value round(const Call& call) {
    const Array a = call.array("a");
    const std::int64_t decimals = call.integer("decimals");
    if (is_integer(a.dtype()) && decimals >= 0) {
        return Parts::of(a).array_or_scalar();
    }
    if (decimals == 0) {
        return ufunc("np.rint", a);
    }
    if (a.dtype() == DType::boolean) {
        refuse("np.round cannot round bools to decimals; convert with .astype(float)");
    }
    const double scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
    const Parts rounded = Parts::of(a, inexact_type(a.dtype())).map([&](const Term& x) {
        return decimals > 0 ? rint(x * scale) / scale : rint(x / scale) * scale;
    });
    return rounded.array_or_scalar().converted(a.dtype());
}

Value angle(const Call& call) {
    const Array z = call.array("z");
    const Array radians = is_complex(z.dtype())
                              ? ufunc("np.arctan2", z.imaginary_part(), z.real_part())
                              : ufunc("np.arctan2", Value::integer(0), z);
    return call.flag("deg") ? ufunc("np.multiply", radians, Value::real(180 / std::numbers::pi))
                            : radians;
}

Value nan_to_num(const Call& call) {
    const Array x = call.array("x");
    const DType type = real_type(x.dtype());
    const double most = type == DType::float32 ? std::numeric_limits<float>::max()
                                               : std::numeric_limits<double>::max();
    const auto stand_in = [&](std::string_view name, double fallback) {
        return call.has(name) ? to_array(call[name], type).read() : constant(type, fallback).node();
    };
    const auto cleaned = [&](const Term& part) {
        const Term infinite = where(part > 0, stand_in("posinf", most), stand_in("neginf", -most));
        return where(is_nan(part), stand_in("nan", 0), where(is_infinite(part), infinite, part));
    };
    return (is_float(type) ? Parts::of(x).map(cleaned) : Parts::of(x)).array_or_scalar();
}

Array is_close(const Call& call) {
    const auto tolerance = [&](std::string_view name, double fallback) {
        return call.given(name) ? call[name] : Value::real(fallback);
    };
    const Value& a = call["a"];
    const Value b =
        binary(BinaryOperator::multiply, call["b"].is<Scalar>() ? call["b"] : to_array(call["b"]),
               Value::real(1));
    const Value size = library::call(*builtin("abs"), {{b}});
    const Value allowed = binary(BinaryOperator::add, tolerance("atol", 1e-8),
                                 binary(BinaryOperator::multiply, tolerance("rtol", 1e-5), size));
    const Array gap = ufunc("np.abs", ufunc("np.subtract", a, b));
    Term close =
        (Term(ufunc("np.less_equal", gap, allowed).read()) & ufunc("np.isfinite", b).read()) |
        ufunc("np.equal", a, b).read();
    if (call.flag("equal_nan")) {
        close = close | (Term(ufunc("np.isnan", a).read()) & ufunc("np.isnan", b).read());
    }
    return Array::or_scalar(close);
}

Value all_true(const Array& bools) {
    return Value::boolean(truth(Array(Term(bools.read()).reduce_all(GANTRY_COMBINE_MIN))));
}

Value array_equal(const Call& call) {
    const Array a = call.array("a1");
    const Array b = call.array("a2");
    return a.shape() == b.shape() ? all_true(ufunc("np.equal", a, b)) : Value::boolean(false);
}

Value part_of(const Call& call, const std::string& name) {
    return attribute(call[0].is<Scalar>() ? call[0] : to_array(call[0]), name);
}

}  // namespace

void define_elementwise(Registry& r) {
    r.function("np.where", "condition x? y?", choose);
    r.function("np.clip array.clip", "a a_min? a_max? out? * min? max?", clip);
    r.function("np.round np.around array.round", "a decimals? out?", round);
    r.function("np.real", "val", [](const Call& call) { return part_of(call, "real"); });
    r.function("np.imag", "val", [](const Call& call) { return part_of(call, "imag"); });
    r.function("np.angle", "z deg?", angle);
    r.function("np.nan_to_num", "x * nan? posinf? neginf?", nan_to_num);
    r.function("np.isclose", "a b rtol? atol? equal_nan?", is_close);
    r.function("np.allclose", "a b rtol? atol? equal_nan?",
               [](const Call& call) { return all_true(is_close(call)); });
    r.function("np.array_equal", "a1 a2", array_equal);
}

}  // namespace gantry::lang::library
