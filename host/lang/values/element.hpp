// Single numbers that the host holds, on which it computes without building a graph. Whatever
// gives false or nothing here has changed nothing, and is left to the general way.
#pragma once

#include "lang/values/value.hpp"

namespace gantry::lang {

// A NumPy scalar, or a Python number under the type that np.array would give it. Set one in place:
// copying a whole element just after its fields were written stalls the processor.
struct Element {
    gantry_scalar real{}, imaginary{};
    DType dtype = DType::boolean;
    bool is_python = false;

    [[nodiscard]] Number number() const { return number_from(dtype, real, imaginary); }
    [[nodiscard]] bool is_true() const {
        return dtype < DType::float32 ? real.u != 0
                                      : with_number(
                                            dtype, real, imaginary,
                                            [](auto value) { return value != decltype(value){}; });
    }

    void set_numpy(DType type, gantry_scalar real_part, gantry_scalar imaginary_part = {}) {
        real = real_part;
        imaginary = imaginary_part;
        dtype = type;
        is_python = false;
    }
    [[gnu::always_inline]] void set_python(const Number& number) {
        if (const auto* integer = std::get_if<std::int64_t>(&number)) {
            set_numpy(DType::int64, {.i = *integer});
        } else if (const auto* value = std::get_if<double>(&number)) {
            set_numpy(DType::float64, {.f64 = *value});
        } else if (const auto* boolean = std::get_if<bool>(&number)) {
            set_numpy(DType::boolean, {.u = *boolean ? 1U : 0U});
        } else if (const auto* large = std::get_if<std::uint64_t>(&number)) {
            set_numpy(DType::uint64, {.u = *large});
        } else {
            set_numpy(DType::complex128, {.f64 = std::get<std::complex<double>>(number).real()},
                      {.f64 = imaginary_of(number)});
        }
        is_python = true;
    }
};

// Waits for the device only while the session works on the host.
bool find_stored_scalar(const Array& scalar, Element& element);

[[gnu::always_inline]] inline bool find_element(const Value& value, Element& element) {
    if (const auto* scalar = value.as<Scalar>(); scalar != nullptr && !scalar->varies()) {
        element.set_python(scalar->read());
        return true;
    }
    const auto* array = value.as<Array>();
    if (array != nullptr && array->known()) {
        element.set_numpy(array->dtype(), *array->known());
        return true;
    }
    return array != nullptr && array->is_scalar() && find_stored_scalar(*array, element);
}

Value value_of(const Element& element);

// The same, but quicker where `value` is an element already.
inline void replace_with(Value& value, const Element& element) {
    auto* scalar = value.edit<Scalar>();
    auto* array = value.edit<Array>();
    if (scalar != nullptr && element.is_python) {
        with_number(element.dtype, element.real, element.imaginary,
                    [&](auto number) { scalar->set(number); });
    } else if (array != nullptr && array->known() && !element.is_python &&
               array->dtype() == element.dtype) {
        array->set_known(element.real);
    } else {
        value = value_of(element);
    }
}

// As np.asarray(element, dtype) converts.
bool convert_element(Element& element, DType dtype);

}  // namespace gantry::lang
