#include "lang/values/scalar.hpp"

#include <cmath>

#include "gantry/evaluate.h"
#include "graph/build.hpp"
#include "lang/values/tape.hpp"

namespace gantry::lang {
namespace {

struct Typed {
    gantry_type type;
    gantry_scalar value;
};

Typed typed(const Number& number) {
    if (const auto* integer = std::get_if<std::int64_t>(&number)) {
        return {GANTRY_INT64, {.i = *integer}};
    }
    if (const auto* real = std::get_if<double>(&number)) {
        return {GANTRY_FLOAT64, {.f64 = *real}};
    }
    if (const auto* large = std::get_if<std::uint64_t>(&number)) {
        return {GANTRY_UINT64, {.u = *large}};
    }
    if (const auto* boolean = std::get_if<bool>(&number)) {
        return {GANTRY_INT64, {.i = *boolean ? 1 : 0}};
    }
    return {GANTRY_FLOAT64, {.f64 = std::get<std::complex<double>>(number).real()}};
}

Typed truncated(double real, DType type) {
    if (std::isnan(real) || real < -0x1p63 || real >= 0x1p64) {
        refuse("the number ", real, " cannot be converted to ", type);
    }
    const gantry_type whole = real < 0x1p63 ? GANTRY_INT64 : GANTRY_UINT64;
    return {whole, gantry_cast(whole, GANTRY_FLOAT64, {.f64 = real})};
}

Number imaginary(const Number& number, const Number& /*unused*/) { return imaginary_of(number); }

// Unsigned, since a product on the way to a result that fits may itself wrap.
template <typename Operation>
Number wrapping(const Number& a, const Number& b) {
    return static_cast<std::int64_t>(Operation{}(typed(a).value.u, typed(b).value.u));
}

}  // namespace

bool identical(const Number& a, const Number& b) {
    const auto imaginary_bits = [](const Number& number) {
        return typed(imaginary_of(number)).value.u;
    };
    return a.index() == b.index() && typed(a).value.u == typed(b).value.u &&
           imaginary_bits(a) == imaginary_bits(b);
}

gantry_scalar to_element(const Number& number, DType type) {
    Typed source = typed(number);
    if (is_float(type)) {
        // NumPy takes a Python integer through a double.
        return gantry_from_double(abi_type(type), gantry_to_double(source.type, source.value));
    }
    if (type == DType::boolean) {
        return gantry_cast(GANTRY_BOOL, source.type, source.value);
    }
    if (source.type == GANTRY_FLOAT64) {
        source = truncated(source.value.f64, type);
    }
    const gantry_scalar element = gantry_from_bits(abi_type(type), source.value.u);
    const bool negative = source.type == GANTRY_INT64 && source.value.i < 0;
    if (element.u != source.value.u || negative != (is_signed(type) && element.i < 0)) {
        refuse("the integer ", negative ? text(source.value.i) : text(source.value.u),
               " does not fit in ", type, "; convert the array to a wider type with astype");
    }
    return element;
}

Scalar Scalar::compute(NumberFunction function, const Scalar& a, const Scalar& b) {
    const Number result = function(a.number_, b.number_);
    if (a.tape_ == 0 && b.tape_ == 0) {
        return Scalar(result);
    }
    Tape* const of_a = Tape::holding(a);
    Tape* const of_b = Tape::holding(b);
    // Of two nested loops, the inner one's tape is the later.
    Tape* const tape = of_b == nullptr || (of_a != nullptr && a.tape_ > b.tape_) ? of_a : of_b;
    return tape != nullptr ? tape->record(function, a, b, result) : Scalar(result);
}

bool Scalar::is_on_open_tape() const { return Tape::holding(*this) != nullptr; }

void Scalar::pin() const {
    if (Tape* tape = Tape::holding(*this)) {
        tape->pin(*this);
    }
}

graph::NodePtr Scalar::node(DType type) const {
    const gantry_scalar element = to_element(number_, type);
    Tape* tape = Tape::holding(*this);
    return tape != nullptr ? tape->argument(*this, type, element)
                           : graph::constant_bits(type, element);
}

Scalar Scalar::imaginary_part() const {
    return kind() == NumberKind::complex ? compute(imaginary, *this) : Scalar(0.0);
}

Scalar advance(const Scalar& start, const Scalar& count, std::int64_t step) {
    const Scalar distance =
        step == 1 ? count : Scalar::compute(wrapping<std::multiplies<>>, count, Scalar(step));
    const bool from_zero = !start.varies() && std::get<std::int64_t>(start.read()) == 0;
    return from_zero ? distance : Scalar::compute(wrapping<std::plus<>>, start, distance);
}

}  // namespace gantry::lang
