// np.random. Each element is a function of the seed, the number of the call and its own position,
// so that a draw fuses with its users and is the same on every device.
#include <array>
#include <map>
#include <numbers>
#include <utility>

#include "graph/formula.hpp"
#include "lang/library/dtypes.hpp"
#include "lang/library/library.hpp"
#include "lang/library/numbers.hpp"
#include "lang/library/real_math.hpp"
#include "lang/values/entropy.hpp"
#include "lang/values/session.hpp"
#include "lang/values/tape.hpp"

namespace gantry::lang::library {
namespace {

using Words = std::array<Term, 4>;

Term low_word(const Term& wide) { return wide.cast(DType::uint32); }
Term high_word(const Term& wide) { return low_word(wide >> 32); }
Term joined_words(const Term& high, const Term& low) {
    return high.cast(DType::uint64) << 32 | low.cast(DType::uint64);
}

// Philox4x32-10, from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3".
Words philox(Words counter, const Term& key) {
    const auto word = [](double value) { return constant(DType::uint32, value); };
    const Term multipliers[] = {word(0xD2511F53), word(0xCD9E8D57)};
    const Term key_steps[] = {word(0x9E3779B9), word(0xBB67AE85)};
    Term keys[] = {low_word(key), high_word(key)};
    for (int round = 0; round < 10; ++round) {
        const auto high_product = binary_op<GANTRY_OP_MULTIPLY_HIGH>;
        counter = {high_product(counter[2], multipliers[1]) ^ counter[1] ^ keys[0],
                   counter[2] * multipliers[1],
                   high_product(counter[0], multipliers[0]) ^ counter[3] ^ keys[1],
                   counter[0] * multipliers[0]};
        keys[0] = keys[0] + key_steps[0];
        keys[1] = keys[1] + key_steps[1];
    }
    return counter;
}

Words words_of_call(const Shape& shape, const Term& call, const Term& seed) {
    const std::int64_t count = element_count(shape);
    const Term position = iota(count).reshape(shape);
    return philox(
        {low_word(position), count > UINT32_MAX ? high_word(position) : constant(DType::uint32, 0),
         low_word(call), high_word(call)},
        seed);
}

// From 0 up to but not including 1. No step rounds, and none needs a 64-bit integer.
Term unit_interval(const Term& high, const Term& low, DType type) {
    const auto fraction = [&](const Term& word, int bits) {
        return (word >> (32 - bits)).cast(DType::int32).cast(type) * std::ldexp(1.0, -bits);
    };
    return type == DType::float32 ? fraction(high, 24)
                                  : fraction(high, 27) + fraction(low, 26) * 0x1p-27;
}

// The upper half of the product of two uint64 numbers.
Term high_product(const Term& a, const Term& b) {
    const auto low = [](const Term& wide) { return wide & 0xFFFFFFFF; };
    const Term first = (a >> 32) * low(b) + (low(a) * low(b) >> 32);
    const Term second = low(a) * (b >> 32) + low(first);
    return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

// From 0 to `greatest`, by scaling a fraction that has 32 bits or more to spare.
Term up_to(const Words& words, const Term& greatest) {
    const Term count = greatest + 1;
    if (greatest.known().value_or(INFINITY) < 0xFFFFFFFF) {
        const auto high = binary_op<GANTRY_OP_MULTIPLY_HIGH>;
        const Term below = words[0] * low_word(count);
        const Term carries = below + high(words[1], low_word(count)) < below;
        return (high(words[0], low_word(count)) + carries.cast(DType::uint32)).cast(DType::uint64);
    }
    const Term upper = joined_words(words[0], words[1]);
    const Term below = upper * count;
    const Term carries = below + high_product(joined_words(words[2], words[3]), count) < below;
    return where(count == 0, upper, high_product(upper, count) + carries.cast(DType::uint64));
}

using Formula = std::optional<graph::Formula>;

// Each is made when it is first needed.
struct SingleDraws {
    Formula words;
    std::map<DType, Formula> uniform, normal;
};

class Generator : public Object, public std::enable_shared_from_this<Generator> {
public:
    // A loop that is being traced would not carry these counters.
    Generator() { abandon_any_traces(); }

    [[nodiscard]] std::string description() const override { return "a random generator"; }
    Value attribute(const std::string& name) override {
        return registry().method(shared_from_this(), "Generator", name);
    }

    void seed(const Value& seed) {
        if (seed.is<None>()) {
            abandon_any_traces();
            *seed_ = Scalar(entropy());
        } else if (seed.is<Scalar>() && seed.as<Scalar>()->exceeds_int64()) {
            *seed_ = *seed.as<Scalar>();
        } else {
            *seed_ = to_integer_scalar(seed, "a seed");
        }
        if (truth(binary(BinaryOperator::less, *seed_, Value::integer(0)))) {
            refuse("a seed cannot be negative");
        }
        *calls_ = Scalar(std::int64_t{0});
        has_entropy_ = seed.is<None>();
    }

    Words draw(const Shape& shape) {
        const graph::Nodes words = next_draw(
            shape, formulas_.words, [](const Words& all) { return graph::Nodes(all.begin(), all.end()); });
        return {words[0], words[1], words[2], words[3]};
    }

    Term uniform(const Shape& shape, DType type) {
        return next_float(shape, formulas_.uniform[type], [type](const Words& words) {
            return unit_interval(words[0], words[1], type);
        });
    }

    // By the method of Box and Muller.
    Term normal(const Shape& shape, DType type) {
        return next_float(shape, formulas_.normal[type], [type](const Words& words) {
            const Term radius = sqrt(-2 * log(1 - unit_interval(words[0], words[1], type)));
            return radius * cos(unit_interval(words[2], words[3], type) * (2 * std::numbers::pi));
        });
    }

private:
    // Unlike Session's own, it leaves a run without loops free to be replayed.
    static void abandon_any_traces() {
        if (!session().traces().empty()) {
            session().abandon_traces();
        }
    }

    [[nodiscard]] Term key_for(std::int64_t count) const {
        if (has_entropy_) {
            if (count > 1 && session().traces().empty()) {
                return graph::from_device(DType::uint64, {},
                                          entropy_on(session().backend().device()));
            }
            session().forbid_replay();
        }
        return graph::unfolded(seed_->node(DType::uint64));
    }

    // What `make` makes of the words of the next draw. A single draw is worked out on the host.
    template <typename Make>
    graph::Nodes next_draw(const Shape& shape, Formula& formula, const Make& make) {
        const Scalar call = std::exchange(*calls_, advance(*calls_, Scalar(std::int64_t{1})));
        if (!shape.empty() || !session().traces().empty()) {
            return make(
                words_of_call(shape, call.node(DType::int64), key_for(element_count(shape))));
        }
        if (has_entropy_) {
            session().forbid_replay();
        }
        if (!formula) {
            const graph::Nodes inputs{graph::Formula::make_input(DType::int64),
                                      graph::Formula::make_input(DType::uint64)};
            formula.emplace(inputs, make(words_of_call({}, inputs[0], inputs[1])));
        }
        formula->set_input(0, to_element(call.read(), DType::int64));
        formula->set_input(1, to_element(seed_->read(), DType::uint64));
        formula->evaluate();
        return formula->outputs_as_constants();
    }

    // A single one becomes a Python number, so no loop around it can fold.
    template <typename Make>
    Term next_float(const Shape& shape, Formula& formula, const Make& make) {
        if (shape.empty()) {
            abandon_any_traces();
        }
        return next_draw(shape, formula,
                         [&](const Words& words) { return graph::Nodes{make(words)}; })[0];
    }

    SingleDraws& formulas_ = session().state<SingleDraws>();
    Counter seed_ = session().make_counter();
    Counter calls_ = session().make_counter();
    bool has_entropy_ = false;
};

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

Value random(const Call& call) {
    return drawn(call, generator_of(call).uniform(shape_of(call), float_type_of(call)));
}

Value standard_normal(const Call& call) {
    return drawn(call, generator_of(call).normal(shape_of(call), float_type_of(call)));
}

Value uniform(const Call& call) {
    const Term low = parameter(call, "low", 0);
    const Term width = parameter(call, "high", 1) - low;
    session().fail_if_any(~is_finite(width), "the range of a uniform draw must be finite");
    return drawn(call, low + width * generator_of(call).uniform(shape_of(call, width.shape()),
                                                                DType::float64));
}

Value normal(const Call& call) {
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
    session().fail_if_any(to_array(binary(BinaryOperator::not_equal, held, value)).read(),
                          text("a bound of these random integers does not fit in ", type));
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
    const Words words = generator_of(call).draw(shape_of(call, greatest.shape()));
    const Term values = (low.cast(DType::uint64) + up_to(words, greatest)).cast(type);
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
