#include "lang/values/element.hpp"

#include <cmath>

#include "gantry/evaluate.h"
#include "graph/build.hpp"
#include "lang/values/tape.hpp"

namespace gantry::lang {

bool find_stored_scalar(const Array& scalar, Element& element) {
    const auto element_in = [&](Storage& part) -> std::optional<gantry_scalar> {
        if (part.shape().empty()) {
            return part.scalar_on_host();
        }
        return part.use_element_on_host()
                   ? std::optional(part.host_element(scalar.first_position()))
                   : std::nullopt;
    };
    const auto real = element_in(*scalar.storage());
    const StoragePtr& second = scalar.imaginary_storage();
    const auto imaginary = second ? element_in(*second) : gantry_scalar{};
    if (real && imaginary) {
        element.set_numpy(scalar.dtype(), *real, *imaginary);
    }
    return real && imaginary;
}

Value value_of(const Element& element) {
    if (element.is_python) {
        return Scalar(element.number());
    }
    if (!is_complex(element.dtype)) {
        return Array(element.dtype, element.real);
    }
    const DType part = real_type(element.dtype);
    return Array::or_scalar(graph::constant_bits(part, element.real),
                            graph::constant_bits(part, element.imaginary));
}

bool convert_element(Element& element, DType dtype) {
    const DType from = real_type(element.dtype);
    const DType part = real_type(dtype);
    const auto cast = [&](gantry_scalar value) {
        return gantry_cast(abi_type(part), abi_type(from), value);
    };
    // Only the graph knows what NumPy makes of a float that is out of an integer's range.
    const bool may_be_out_of_range =
        is_float(from) && is_integer(part) &&
        !std::isless(std::abs(gantry_to_double(abi_type(from), element.real)), 0x1p31);
    if (may_be_out_of_range || (is_complex(element.dtype) && !is_complex(dtype))) {
        return false;
    }
    element.set_numpy(dtype,
                      element.is_python ? to_element(element.number(), part) : cast(element.real),
                      is_complex(element.dtype) ? cast(element.imaginary) : gantry_scalar{});
    return true;
}

}  // namespace gantry::lang
