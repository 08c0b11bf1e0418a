// The functions of np.random, and the methods of a generator.
#include <cmath>

#include "lang/library/dtypes.hpp"
#include "lang/library/generator.hpp"
#include "lang/library/library.hpp"
#include "lang/library/numbers.hpp"
#include "lang/library/real_math.hpp"
#include "lang/values/element.hpp"

namespace gantry::lang::library {
namespace {

struct GlobalGenerator {
    GlobalGenerator() { generator->seed(None{}); }
    std::shared_ptr<Generator> generator = std::make_shared<Generator>();
};

Generator& generator_of(const Call& call) {
    return call.given("self") ? *call["self"].as_object<Generator>()
                              : *session().state<GlobalGenerator>().generator;
}

// What the parameters broadcast to, unless a size is given.
Shape shape_of(const Call& call, const Shape& parameters = {}) {
    if (!call.rest().empty()) {
        return to_shape(Value::tuple(call.rest()));
    }
    if (call.has("out")) {
        return call.has("size") ? to_shape(call["size"]) : out_array(call).shape();
    }
    return call.has("size")
               ? graph::Layout::c_order(parameters).broadcast_to(to_shape(call["size"])).shape
               : parameters;
}

// Without a size, NumPy gives a Python number.
Value drawn(const Call& call, const Term& values) {
    const bool is_number = values.rank() == 0 && !call.has("size") && !call.has("out");
    return is_number ? Value(to_scalar(Array::or_scalar(values))) : Array(values);
}

DType float_type_of(const Call& call) {
    const DType type = call.dtype().value_or(DType::float64);
    if (!is_float(type)) {
        refuse(call.function(), " draws float32 or float64; convert the result with .astype");
    }
    return type;
}

Term parameter(const Call& call, std::string_view name, double fallback) {
    const Array value = to_array(call.given(name) ? call[name] : Value::real(fallback));
    require_cast_within_kind(value.dtype(), DType::float64, call.function());
    return value.converted(DType::float64).read();
}

// The parameter of a single draw, if it is a finite float64 on the host.
std::optional<double> plain_parameter(const Call& call, std::string_view name, double fallback) {
    Element element;
    element.set_python(fallback);
    const bool is_plain =
        !call.has("size") && (!call.given(name) || find_element(call[name], element)) &&
        convert_element(element, DType::float64) && std::isfinite(element.real.f64);
    return is_plain ? std::optional(element.real.f64) : std::nullopt;
}

Value random(const Call& call) {
    return drawn(call, generator_of(call).uniform(shape_of(call), float_type_of(call)));
}

Value standard_normal(const Call& call) {
    return drawn(call, generator_of(call).normal(shape_of(call), float_type_of(call)));
}

Value uniform(const Call& call) {
    const auto from = plain_parameter(call, "low", 0);
    if (const auto to = plain_parameter(call, "high", 1);
        from && to && std::isfinite(*to - *from)) {
        return Value::real(
            *from + ((*to - *from) * *generator_of(call).uniform({}, DType::float64).known()));
    }
    const Term low = parameter(call, "low", 0);
    const Term width = parameter(call, "high", 1) - low;
    session().fail_if_any(~is_finite(width), "the range of a uniform draw must be finite");
    return drawn(call, low + width * generator_of(call).uniform(shape_of(call, width.shape()),
                                                                DType::float64));
}

Value normal(const Call& call) {
    const auto mean = plain_parameter(call, "loc", 0);
    if (const auto spread = plain_parameter(call, "scale", 1); mean && spread >= 0) {
        return Value::real(*mean +
                           (*spread * *generator_of(call).normal({}, DType::float64).known()));
    }
    const Term centre = parameter(call, "loc", 0);
    const Term scale = parameter(call, "scale", 1);
    session().fail_if_any(scale < 0, "the scale of a normal draw cannot be negative");
    const Shape shape = shape_of(call, graph::broadcast_shapes(centre.shape(), scale.shape()));
    return drawn(call, centre + scale * generator_of(call).normal(shape, DType::float64));
}

// A bound of the draw, which the type must hold.
Term bound_in(const Value& bound, DType type) {
    const Value value = bound.is<Scalar>() ? Value(Scalar::compute(number_int, *bound.as<Scalar>()))
                                           : to_array(bound);
    require_cast_within_kind(Operand(value).dtype(), DType::int64, "a bound of random integers");
    const Array held =
        to_array(value, type == DType::boolean ? DType::uint8 : type).converted(type);
    session().fail_if_any(
        to_array(binary(BinaryOperator::not_equal, held, value)).read(),
        std::string("a bound of these random integers does not fit in ").append(name_of(type)));
    return Term(held.read()).cast(is_signed(type) ? DType::int64 : DType::uint64);
}

Value integers(const Call& call) {
    const DType type = call.dtype().value_or(DType::int64);
    if (type >= DType::float32) {
        refuse(call.function(), " draws integers or bools; convert the result with .astype");
    }
    const Value& end = call.has("high") ? call["high"] : call["low"];
    const Term low = bound_in(call.has("high") ? call["low"] : Value::integer(0), type);
    const Term high =
        bound_in(binary(BinaryOperator::subtract, end.is<Scalar>() ? end : to_array(end),
                        Value::integer(call.flag("endpoint") ? 0 : 1)),
                 type);
    session().fail_if_any(high < low,
                          "there is no integer between these bounds; 'high' must be above 'low'");
    const Term greatest = (high - low).cast(DType::uint64);
    const Term steps = generator_of(call).up_to(shape_of(call, greatest.shape()), greatest);
    const Term values = (low.cast(DType::uint64) + steps).cast(type);
    const bool gives_numpy_scalar = call.given("self") || call["dtype"].is<ObjectPtr>();
    return gives_numpy_scalar && !call.has("size") ? Array::or_scalar(values) : drawn(call, values);
}

Value default_rng(const Call& call) {
    if (call["seed"].as_object<Generator>() != nullptr) {
        return call["seed"];
    }
    auto generator = std::make_shared<Generator>();
    generator->seed(call["seed"]);
    return generator;
}

}  // namespace

void define_random(Registry& r) {
    r.function("np.random.default_rng", "seed?", default_rng);
    r.function("Generator.random", "self size? dtype? out?", random);
    r.function("Generator.standard_normal", "self size? dtype? out?", standard_normal);
    r.function("Generator.uniform", "self low? high? size?", uniform);
    r.function("Generator.normal", "self loc? scale? size?", normal);
    r.function("Generator.integers", "self low high? size? dtype? endpoint?", integers);

    r.function("np.random.seed", "seed?", [](const Call& call) {
        generator_of(call).seed(call["seed"]);
        return Value();
    });
    r.function("np.random.rand", "...", random);
    r.function("np.random.randn", "...", standard_normal);
    r.function("np.random.random", "size?", random);
    r.function("np.random.standard_normal", "size?", standard_normal);
    r.function("np.random.uniform", "low? high? size?", uniform);
    r.function("np.random.normal", "loc? scale? size?", normal);
    r.function("np.random.randint", "low high? size? dtype?", integers);
}

}  // namespace gantry::lang::library
