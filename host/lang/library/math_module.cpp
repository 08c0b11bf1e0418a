// Python's `math`, and the constants that NumPy shares with it.
#include <cmath>
#include <limits>
#include <numbers>

#include "lang/library/numbers.hpp"
#include "lang/library/registry.hpp"

namespace gantry::lang::library {
namespace {

// Python raises an error where C gives NaN or infinity.
Number checked(double result, double a, double b) {
    if ((std::isnan(result) && !std::isnan(a) && !std::isnan(b)) ||
        (std::isinf(result) && std::isfinite(a) && std::isfinite(b))) {
        refuse("math has no finite result for this; NumPy's function would give nan or inf");
    }
    return result;
}

template <double (*function)(double)>
Number of_one(const Number& a, const Number& /*unused*/) {
    return checked(function(real_value(a)), real_value(a), 0);
}

template <double (*function)(double, double)>
Number of_two(const Number& a, const Number& b) {
    return checked(function(real_value(a), real_value(b)), real_value(a), real_value(b));
}

template <double (*function)(double)>
Number to_whole(const Number& a, const Number& unused) {
    return number_int(kind_of(a) == NumberKind::real ? function(real_value(a)) : a, unused);
}

template <int wanted>
Number is_classified(const Number& a, const Number& /*unused*/) {
    return std::fpclassify(real_value(a)) == wanted;
}

Number is_finite(const Number& a, const Number& /*unused*/) { return std::isfinite(real_value(a)); }

std::uint64_t natural(const Number& a) {
    if (kind_of(a) > NumberKind::integer || real_value(a) < 0) {
        refuse("this function takes an integer that is not negative");
    }
    const Number whole = number_int(a, {});
    const auto* large = std::get_if<std::uint64_t>(&whole);
    return large != nullptr ? *large : std::get<std::int64_t>(whole);
}

Number factorial(const Number& a, const Number& /*unused*/) {
    Number product = std::int64_t{1};
    for (std::uint64_t factor = 2; factor <= natural(a); ++factor) {
        product = number_function(BinaryOperator::multiply)(product, factor);
    }
    return product;
}

Number integer_root(const Number& a, const Number& /*unused*/) {
    const std::uint64_t square = natural(a);
    auto root = static_cast<std::uint64_t>(std::sqrt(static_cast<double>(square))) + 1;
    while (root > 0 && root > square / root) {
        --root;
    }
    return static_cast<std::int64_t>(root);
}

double radians(double x) { return x * (std::numbers::pi / 180); }
double degrees(double x) { return x * (180 / std::numbers::pi); }

constexpr std::pair<std::string_view, NumberFunction> functions_of_one[] = {
    {"math.sqrt", of_one<std::sqrt>},      {"math.cbrt", of_one<std::cbrt>},
    {"math.exp", of_one<std::exp>},        {"math.exp2", of_one<std::exp2>},
    {"math.expm1", of_one<std::expm1>},    {"math.log2", of_one<std::log2>},
    {"math.log10", of_one<std::log10>},    {"math.log1p", of_one<std::log1p>},
    {"math.sin", of_one<std::sin>},        {"math.cos", of_one<std::cos>},
    {"math.tan", of_one<std::tan>},        {"math.asin", of_one<std::asin>},
    {"math.acos", of_one<std::acos>},      {"math.atan", of_one<std::atan>},
    {"math.sinh", of_one<std::sinh>},      {"math.cosh", of_one<std::cosh>},
    {"math.tanh", of_one<std::tanh>},      {"math.asinh", of_one<std::asinh>},
    {"math.acosh", of_one<std::acosh>},    {"math.atanh", of_one<std::atanh>},
    {"math.erf", of_one<std::erf>},        {"math.erfc", of_one<std::erfc>},
    {"math.gamma", of_one<std::tgamma>},   {"math.lgamma", of_one<std::lgamma>},
    {"math.fabs", of_one<std::fabs>},      {"math.radians", of_one<radians>},
    {"math.degrees", of_one<degrees>},     {"math.floor", to_whole<std::floor>},
    {"math.ceil", to_whole<std::ceil>},    {"math.trunc", number_int},
    {"math.isnan", is_classified<FP_NAN>}, {"math.isinf", is_classified<FP_INFINITE>},
    {"math.isfinite", is_finite},          {"math.factorial", factorial},
    {"math.isqrt", integer_root},
};

constexpr std::pair<std::string_view, NumberFunction> functions_of_two[] = {
    {"math.pow", of_two<std::pow>},     {"math.atan2", of_two<std::atan2>},
    {"math.hypot", of_two<std::hypot>}, {"math.copysign", of_two<std::copysign>},
    {"math.fmod", of_two<std::fmod>},
};

Scalar argument(const Call& call, int position) {
    const auto* array = call[position].as<Array>();
    if (array != nullptr && array->rank() > 0) {
        refuse(call.function(), " takes one number, not an array; use NumPy's function");
    }
    return to_scalar(call[position]);
}

Value logarithm(const Call& call) {
    const auto log_of = [&](int at) {
        return Scalar::compute(of_one<std::log>, argument(call, at));
    };
    if (!call.given("base")) {
        return log_of(0);
    }
    return Scalar::compute(number_function(BinaryOperator::divide), log_of(0), log_of(1));
}

}  // namespace

void define_math(Registry& r) {
    r.value("math.pi np.pi", Value::real(std::numbers::pi));
    r.value("math.e np.e", Value::real(std::numbers::e));
    r.value("math.tau", Value::real(2 * std::numbers::pi));
    r.value("math.inf np.inf", Value::real(std::numeric_limits<double>::infinity()));
    r.value("math.nan np.nan", Value::real(std::numeric_limits<double>::quiet_NaN()));
    r.value("np.euler_gamma", Value::real(std::numbers::egamma));
    for (const auto& [path, function] : functions_of_one) {
        r.function(
            path, "x",
            [f = function](const Call& call) { return Scalar::compute(f, argument(call, 0)); },
            shortcut_to(function));
    }
    for (const auto& [path, function] : functions_of_two) {
        r.function(
            path, "x y",
            [f = function](const Call& call) {
                return Scalar::compute(f, argument(call, 0), argument(call, 1));
            },
            shortcut_to(function, 2));
    }
    r.function("math.log", "x base?", logarithm, shortcut_to(of_one<std::log>));
}

}  // namespace gantry::lang::library
