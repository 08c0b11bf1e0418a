// Attributes, and the methods that are not also functions of NumPy.
#include <algorithm>

#include "lang/library/dtypes.hpp"
#include "lang/library/library.hpp"
#include "lang/library/numbers.hpp"
#include "lang/library/real_math.hpp"
#include "lang/library/sequences.hpp"
#include "lang/printing/number_text.hpp"
#include "lang/values/session.hpp"

namespace gantry::lang::library {
namespace {

Value shape_tuple(const Shape& shape) {
    Values extents;
    for (const std::int64_t extent : shape) {
        extents.push_back(Value::integer(extent));
    }
    return Value::tuple(std::move(extents));
}

Value array_part(const Array& array, bool is_real) {
    Array part = is_real ? array.real_part() : array.imaginary_part();
    return array.is_scalar() ? Array::or_scalar(part.read()) : part;
}

Value array_attribute(const Array& array, const std::string& name) {
    if (name == "shape") {
        return shape_tuple(array.shape());
    }
    if (name == "size" || name == "ndim") {
        return Value::integer(name == "size" ? array.size() : array.rank());
    }
    if (name == "itemsize" || name == "nbytes") {
        return Value::integer(byte_size(array.dtype()) * (name == "nbytes" ? array.size() : 1));
    }
    if (name == "dtype") {
        return dtype_value(array.dtype());
    }
    if (name == "real" || name == "imag") {
        return array_part(array, name == "real");
    }
    if (name == "T" || name == "mT") {
        return call(*registry().find(name == "T" ? "np.transpose" : "np.matrix_transpose"),
                    {{array}});
    }
    return registry().method(array, "array", name);
}

Number real_part(const Number& number, const Number& unused) {
    return kind_of(number) == NumberKind::complex
               ? complex_value(number).real()
               : number_function(UnaryOperator::plus)(number, unused);
}

Number imaginary_part(const Number& number, const Number& /*unused*/) {
    return kind_of(number) < NumberKind::real ? Number(std::int64_t{0})
                                              : Number(complex_value(number).imag());
}

Number conjugated(const Number& number, const Number& unused) {
    return kind_of(number) == NumberKind::complex ? std::conj(complex_value(number))
                                                  : real_part(number, unused);
}

Value nested_lists(const HostArray& array, std::size_t axis, std::int64_t& next) {
    if (axis == array.shape.size()) {
        return Scalar(element_at(array, next++));
    }
    Values items;
    for (std::int64_t k = 0; k < array.shape[axis]; ++k) {
        items.push_back(nested_lists(array, axis + 1, next));
    }
    return List(std::move(items));
}

Value to_list(const Call& call) {
    const Array array = call.array("a");
    double items = 1;
    for (const std::int64_t extent : array.shape()) {
        items *= static_cast<double>(extent);
        require_short(items);
    }
    // The numbers may steer the program, so a forecast must stop here rather than see zeros.
    if (!session().backend().has_data() && array.size() > 0) {
        session().element(is_nonzero(Parts::of(array)).reduce_all(GANTRY_COMBINE_MAX));
    }
    std::int64_t next = 0;
    return nested_lists(to_host(array), 0, next);
}

Value fill(const Call& call) {
    const Array array = call.array("a");
    if (is_sequence(call["value"])) {
        refuse("fill takes one number; write a[...] = values");
    }
    array.assign(to_array(call["value"], array.dtype()));
    return {};
}

// Unlike np.conjugate, it gives a real array back as it is.
Value conjugate_method(const Call& call) {
    const Array& array = *call[0].as<Array>();
    return is_complex(array.dtype()) ? conjugate(Parts::of(array)).array_or_scalar() : array;
}

const List& list_of(const Call& call) {
    if (!call[0].is<List>()) {
        refuse(call.function(), " is a method of a list, not of ", call[0].description());
    }
    return *call[0].as<List>();
}

Value pop(const Call& call) {
    const std::int64_t index = call.integer("index", -1);
    Values& items = list_of(call).edit();
    if (index < -std::ssize(items) || index >= std::ssize(items)) {
        refuse("index ", index, " is out of range for a list of ", items.size(), " items");
    }
    const auto place = (index < 0 ? items.end() : items.begin()) + index;
    Value item = std::move(*place);
    items.erase(place);
    return item;
}

}  // namespace

Value attribute(const Value& object, const std::string& name) {
    if (const auto* array = object.as<Array>()) {
        return array_attribute(*array, name);
    }
    if (const auto* other = object.as<ObjectPtr>()) {
        return (*other)->attribute(name);
    }
    if (const auto* scalar = object.as<Scalar>(); scalar && (name == "real" || name == "imag")) {
        return Scalar::compute(name == "real" ? real_part : imaginary_part, *scalar);
    }
    const std::string_view type = object.is<List>()          ? "list"
                                  : object.is<std::string>() ? "str"
                                  : object.is<Scalar>()      ? "number"
                                                             : "other";
    return registry().method(object, type, name);
}

void set_attribute(const Value& object, const std::string& name, const Value& value) {
    const auto* array = object.as<Array>();
    if (array == nullptr || array->is_scalar() || (name != "real" && name != "imag")) {
        refuse(
            "'.", name, "' cannot be assigned to; ",
            name == "shape" ? "write a = a.reshape(...)" : "only an array's .real and .imag can");
    }
    if (name == "imag" && !is_complex(array->dtype())) {
        refuse("a real array has no imaginary part to set; convert with .astype(complex)");
    }
    const Array part = name == "real" ? array->real_part() : array->imaginary_part();
    part.assign(to_array(value, part.dtype()));
}

void define_methods(Registry& r) {
    for (const std::string name : {"shape", "ndim", "size"}) {
        r.function("np." + name, "a",
                   [name](const Call& call) { return array_attribute(call.array("a"), name); });
    }
    r.function("array.item", "a", [](const Call& call) { return to_scalar(call[0]); });
    r.function("array.tolist", "a", to_list);
    r.function("array.fill", "a value", fill);
    r.function("array.conj array.conjugate", "a", conjugate_method);
    r.function("number.conjugate", "x",
               [](const Call& call) { return Scalar::compute(conjugated, to_scalar(call[0])); });
    r.function("list.append", "list item", [](const Call& call) {
        list_of(call).append(call["item"]);
        return Value();
    });
    r.function("list.extend", "list items", [](const Call& call) {
        extend(list_of(call), call["items"]);
        return Value();
    });
    r.function("list.pop", "list index?", pop);
    r.function("list.copy", "list", [](const Call& call) { return List(list_of(call).items()); });
}

}  // namespace gantry::lang::library
