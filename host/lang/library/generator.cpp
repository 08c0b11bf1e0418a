#include "lang/library/generator.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <utility>

#include "graph/formula.hpp"
#include "lang/library/library.hpp"
#include "lang/library/real_math.hpp"
#include "lang/library/registry.hpp"
#include "lang/values/entropy.hpp"
#include "lang/values/tape.hpp"

namespace gantry::lang::library {
namespace {

using Words = std::array<Term, 4>;

Term low_word(const Term& wide) { return wide.cast(DType::uint32); }
Term high_word(const Term& wide) { return low_word(wide >> 32); }
Term joined_words(const Term& high, const Term& low) {
    return high.cast(DType::uint64) << 32 | low.cast(DType::uint64);
}

Term high_half(const Term& a, const Term& b) { return Term::apply(GANTRY_OP_MULTIPLY_HIGH, a, b); }
std::uint32_t high_half(std::uint32_t a, std::uint32_t b) { return (std::uint64_t{a} * b) >> 32; }

// Philox4x32-10, from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3".
template <typename Word, typename Constant>
std::array<Word, 4> philox(std::array<Word, 4> counter, std::array<Word, 2> keys,
                           const Constant& word) {
    const Word multipliers[] = {word(0xD2511F53), word(0xCD9E8D57)};
    const Word key_steps[] = {word(0x9E3779B9), word(0xBB67AE85)};
    for (int round = 0; round < 10; ++round) {
        counter = {high_half(counter[2], multipliers[1]) ^ counter[1] ^ keys[0],
                   counter[2] * multipliers[1],
                   high_half(counter[0], multipliers[0]) ^ counter[3] ^ keys[1],
                   counter[0] * multipliers[0]};
        keys = {keys[0] + key_steps[0], keys[1] + key_steps[1]};
    }
    return counter;
}

Term constant_word(std::uint32_t value) { return constant(DType::uint32, value); }

// From 0 up to but not including 1. No step rounds, and none needs a 64-bit integer.
Term unit_interval(const Term& high, const Term& low, DType type) {
    const auto fraction = [&](const Term& word, int bits) {
        return (word >> (32 - bits)).cast(DType::int32).cast(type) * std::ldexp(1.0, -bits);
    };
    return type == DType::float32 ? fraction(high, 24)
                                  : fraction(high, 27) + fraction(low, 26) * 0x1p-27;
}

Term uniform_from(const Words& words, DType type) {
    return unit_interval(words[0], words[1], type);
}

// By the method of Box and Muller.
Term normal_from(const Words& words, DType type) {
    const Term radius = sqrt(-2 * log(1 - unit_interval(words[0], words[1], type)));
    return radius * cos(unit_interval(words[2], words[3], type) * (2 * std::numbers::pi));
}

// The upper half of the product of two uint64 numbers.
Term high_product(const Term& a, const Term& b) {
    const auto low = [](const Term& wide) { return wide & 0xFFFFFFFF; };
    const Term first = (a >> 32) * low(b) + (low(a) * low(b) >> 32);
    const Term second = low(a) * (b >> 32) + low(first);
    return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

// From 0 to `greatest`, by scaling a fraction that has 32 bits or more to spare.
Term integers_from(const Words& words, const Term& greatest) {
    const Term count = greatest + 1;
    if (greatest.known().value_or(INFINITY) < 0xFFFFFFFF) {
        const Term below = words[0] * low_word(count);
        const Term carries = below + high_half(words[1], low_word(count)) < below;
        return (high_half(words[0], low_word(count)) + carries.cast(DType::uint32))
            .cast(DType::uint64);
    }
    const Term upper = joined_words(words[0], words[1]);
    const Term below = upper * count;
    const Term carries = below + high_product(joined_words(words[2], words[3]), count) < below;
    return where(count == 0, upper, high_product(upper, count) + carries.cast(DType::uint64));
}

// For single draws, by the function that makes them of words and by their type.
using DrawFormulas = std::map<std::pair<std::uintptr_t, DType>, std::optional<graph::Formula>>;

// Unlike Session's own, it leaves a run without loops free to be replayed.
void abandon_any_traces() {
    if (!session().traces().empty()) {
        session().abandon_traces();
    }
}

}  // namespace

// A loop that is being traced would not carry its counters.
Generator::Generator() { abandon_any_traces(); }

Value Generator::attribute(const std::string& name) {
    return registry().method(shared_from_this(), "Generator", name);
}

void Generator::seed(const Value& seed) {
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

Term Generator::uniform(const Shape& shape, DType type) {
    return next_floats(shape, type, uniform_from);
}

Term Generator::normal(const Shape& shape, DType type) {
    return next_floats(shape, type, normal_from);
}

Term Generator::up_to(const Shape& shape, const Term& greatest) {
    return integers_from(next_words(shape), greatest);
}

Scalar Generator::next_call() {
    return std::exchange(*calls_, advance(*calls_, Scalar(std::int64_t{1})));
}

Term Generator::key_for(std::int64_t count) const {
    if (has_entropy_) {
        if (count > 1 && session().traces().empty()) {
            return graph::from_device(DType::uint64, {}, entropy_on(session().backend().device()));
        }
        session().forbid_replay();
    }
    return graph::unfolded(seed_->node(DType::uint64));
}

Words Generator::next_words(const Shape& shape) {
    if (shape.empty() && session().traces().empty()) {
        Words words;
        std::ranges::transform(next_words_on_host(), words.begin(), constant_word);
        return words;
    }
    const std::int64_t count = element_count(shape);
    const Term position = iota(count).reshape(shape);
    const Term call = next_call().node(DType::int64);
    const Term key = key_for(count);
    return philox<Term>(
        {low_word(position), count > UINT32_MAX ? high_word(position) : constant_word(0),
         low_word(call), high_word(call)},
        {low_word(key), high_word(key)}, constant_word);
}

std::array<std::uint32_t, 4> Generator::next_words_on_host() {
    if (has_entropy_) {
        session().forbid_replay();
    }
    const auto word = [](std::uint64_t bits) { return static_cast<std::uint32_t>(bits); };
    const std::uint64_t call = to_element(next_call().read(), DType::uint64).u;
    const std::uint64_t key = to_element(seed_->read(), DType::uint64).u;
    return philox<std::uint32_t>({0, 0, word(call), word(call >> 32)}, {word(key), word(key >> 32)},
                                 word);
}

Term Generator::next_floats(const Shape& shape, DType type, Term (*make)(const Words&, DType)) {
    if (!shape.empty()) {
        return make(next_words(shape), type);
    }
    abandon_any_traces();
    auto& formula = session().state<DrawFormulas>()[{reinterpret_cast<std::uintptr_t>(make), type}];
    if (!formula) {
        Words inputs;
        std::ranges::generate(inputs, [] { return graph::Formula::make_input(DType::uint32); });
        formula.emplace(graph::Nodes(inputs.begin(), inputs.end()),
                        graph::Nodes{make(inputs, type)});
    }
    std::size_t input = 0;
    for (const std::uint32_t word : next_words_on_host()) {
        formula->set_input(input++, {.u = word});
    }
    formula->evaluate();
    return graph::constant_bits(type, formula->output(0));
}

}  // namespace gantry::lang::library
