#include "lang/library/dtypes.hpp"

#include <cmath>
#include <limits>

#include "base/error.hpp"
#include "lang/values/element.hpp"

namespace gantry::lang::library {
namespace {

NumberKind kind_of_dtype(DType dtype) {
    if (is_complex(dtype)) {
        return NumberKind::complex;
    }
    if (is_float(dtype)) {
        return NumberKind::real;
    }
    return dtype == DType::boolean ? NumberKind::boolean : NumberKind::integer;
}

// NumPy's letter for the kind of a type.
char kind_letter(DType dtype) {
    return is_unsigned(dtype) ? 'u' : "bifc"[static_cast<int>(kind_of_dtype(dtype))];
}

std::optional<DType> dtype_spelled(std::string_view word) {
    constexpr std::pair<std::string_view, DType> other_names[] = {
        {"int", DType::int64},          {"float", DType::float64},
        {"double", DType::float64},     {"single", DType::float32},
        {"complex", DType::complex128}, {"f", DType::float32},
        {"d", DType::float64},          {"i", DType::int32}};
    for (const auto& [name, dtype] : other_names) {
        if (word == name) {
            return dtype;
        }
    }
    if (const auto named = dtype_named(word)) {
        return named;
    }
    word.remove_prefix(word.starts_with('<') ? 1 : 0);
    for (const DType dtype : all_dtypes) {
        if (word == text(kind_letter(dtype), byte_size(dtype))) {
            return dtype;
        }
    }
    return std::nullopt;
}

std::uint64_t greatest_integer(DType type) {
    return std::numeric_limits<std::uint64_t>::max() >>
           (64 - 8 * byte_size(type) + (is_signed(type) ? 1 : 0));
}

std::int64_t least_integer(DType type) {
    return is_signed(type) ? static_cast<std::int64_t>(~greatest_integer(type)) : 0;
}

// What np.finfo and np.iinfo give.
class Limits : public Object {
public:
    explicit Limits(DType type) : type_(type) {}

    [[nodiscard]] std::string description() const override { return "a type's limits"; }
    Value attribute(const std::string& name) override {
        if (name == "bits") {
            return Value::integer(8 * byte_size(type_));
        }
        if (is_float(type_)) {
            const double value =
                type_ == DType::float32 ? float_limit<float>(name) : float_limit<double>(name);
            return Array::or_scalar(constant(type_, value));
        }
        if (name != "min" && name != "max") {
            refuse("np.iinfo has only min, max and bits");
        }
        if (name == "min") {
            return Value::integer(least_integer(type_));
        }
        const std::uint64_t greatest = greatest_integer(type_);
        return type_ == DType::uint64 ? Value(Scalar(greatest))
                                      : Value::integer(static_cast<std::int64_t>(greatest));
    }

private:
    template <typename Float>
    static double float_limit(const std::string& name) {
        using limits = std::numeric_limits<Float>;
        if (name == "eps") {
            return limits::epsilon();
        }
        if (name == "tiny" || name == "smallest_normal") {
            return limits::min();
        }
        if (name != "min" && name != "max") {
            refuse("np.finfo has only eps, tiny, smallest_normal, min, max and bits");
        }
        return name == "max" ? limits::max() : limits::lowest();
    }

    DType type_;
};

Value limits_of(const Call& call) {
    const DType type = real_type(to_dtype(call["dtype"]));
    if (call.function() == "np.finfo" ? !is_float(type) : !is_integer(type)) {
        refuse("np.finfo is for floats and np.iinfo for integers, but this is ", type);
    }
    return std::make_shared<Limits>(type);
}

void define_scalar_type(Registry& r, DType dtype) {
    const std::string path = text("np.", dtype);
    const auto body = [dtype](const Call& call) {
        const Array array =
            to_array(call.given("value") ? call["value"] : Value::integer(0), dtype);
        return array.rank() == 0 ? Parts::of(array).array_or_scalar() : array;
    };
    const auto shortcut = [dtype](Element& value, std::span<const Element> rest) {
        return rest.empty() && convert_element(value, dtype);
    };
    r.value(path, std::make_shared<ScalarType>(path, dtype, "value?", body, shortcut));
}

}  // namespace

Value DTypeObject::attribute(const std::string& name) {
    if (name == "itemsize") {
        return Value::integer(byte_size(dtype_));
    }
    if (name == "type") {
        return *registry().find(text("np.", dtype_));
    }
    if (name != "name" && name != "kind") {
        refuse("a dtype has only name, kind, itemsize and type");
    }
    return name == "name" ? text(dtype_) : text(kind_letter(dtype_));
}

Value dtype_value(DType dtype) {
    static const Values all = [] {
        Values values;
        for (const DType each : all_dtypes) {
            values.emplace_back(std::make_shared<DTypeObject>(each));
        }
        return values;
    }();
    return all[static_cast<int>(dtype)];
}

DType to_dtype(const Value& value) {
    if (const auto* type = value.as_object<ScalarType>()) {
        return type->dtype();
    }
    if (const auto* object = value.as_object<DTypeObject>()) {
        return object->dtype();
    }
    const auto* word = value.as<std::string>();
    const auto dtype = word != nullptr ? dtype_spelled(*word) : std::nullopt;
    if (!dtype) {
        refuse(word != nullptr ? text('"', *word, '"') : value.description(),
               " is not a supported dtype; use bool, int8 to int64, uint8 to uint64, float32, "
               "float64, complex64 or complex128");
    }
    return *dtype;
}

Operand::Operand(const Value& value) : value_(value.is<Scalar>() ? value : to_array(value)) {}

DType Operand::dtype() const {
    return weak() != nullptr ? default_dtype(*weak()) : value_.as<Array>()->dtype();
}

Parts Operand::as(DType dtype) const {
    if (weak() == nullptr) {
        return Parts::of(*value_.as<Array>(), dtype);
    }
    if (is_complex(dtype)) {
        return {weak()->node(real_type(dtype)), weak()->imaginary_part().node(real_type(dtype))};
    }
    if (weak()->kind() == NumberKind::complex) {
        return Parts::of(to_array(value_), dtype);
    }
    return {weak()->node(dtype)};
}

DType result_type(const Operands& operands) {
    std::optional<DType> strong;
    const Scalar* widest_weak = nullptr;
    for (const Operand& operand : operands) {
        if (operand.weak() == nullptr) {
            strong = promote(strong.value_or(DType::boolean), operand.dtype());
        } else if (widest_weak == nullptr || operand.weak()->kind() > widest_weak->kind()) {
            widest_weak = operand.weak();
        }
    }
    if (strong && (widest_weak == nullptr || widest_weak->kind() <= kind_of_dtype(*strong))) {
        return *strong;
    }
    if (widest_weak->kind() == NumberKind::integer && operands.size() > 1) {
        return DType::int64;
    }
    return strong == DType::float32 ? DType::complex64 : default_dtype(*widest_weak);
}

DType float_type_for(DType dtype) { return promote(dtype, DType::float32); }

DType inexact_type(DType dtype) { return dtype >= DType::float32 ? dtype : DType::float64; }

DType accumulator_type(DType dtype) {
    return dtype >= DType::float32 ? dtype : integer_type(!is_unsigned(dtype), 8);
}

DType complex_type(DType dtype) { return promote(inexact_type(dtype), DType::complex64); }

DType integer_type(bool is_signed, std::int64_t bytes) {
    const int steps = bytes == 8 ? 3 : static_cast<int>(bytes / 2);
    return static_cast<DType>(static_cast<int>(is_signed ? DType::int8 : DType::uint8) + steps);
}

bool casts_within_kind(DType from, DType to) {
    constexpr std::string_view order = "buifc";
    return order.find(kind_letter(from)) <= order.find(kind_letter(to));
}

void require_cast_within_kind(DType from, DType to, std::string_view function) {
    if (!casts_within_kind(from, to)) {
        refuse(function, " would turn ", from, " into ", to,
               "; convert with .astype, or assign the result to a new name");
    }
}

bool can_hold(DType integer_type, const Number& integer) {
    if (const auto* value = std::get_if<std::int64_t>(&integer)) {
        return *value < 0 ? *value >= least_integer(integer_type)
                          : static_cast<std::uint64_t>(*value) <= greatest_integer(integer_type);
    }
    return std::holds_alternative<bool>(integer) || integer_type == DType::uint64;
}

Term extreme(DType type, bool greatest) {
    if (is_integer(type)) {
        return graph::integer_constant(type, greatest
                                                 ? static_cast<std::int64_t>(greatest_integer(type))
                                                 : least_integer(type));
    }
    if (type == DType::boolean) {
        return constant(type, greatest ? 1 : 0);
    }
    return constant(type, greatest ? INFINITY : -INFINITY);
}

Array out_array(const Call& call) {
    const Values* items = call["out"].items();
    const auto* out =
        (items != nullptr && items->size() == 1 ? items->front() : call["out"]).as<Array>();
    if (out == nullptr || out->is_scalar()) {
        refuse("'out' must be an array, not ", call["out"].description());
    }
    return *out;
}

void define_dtypes(Registry& r) {
    for (const DType dtype : all_dtypes) {
        define_scalar_type(r, dtype);
    }
    for (const auto& [paths, type] : {std::pair{"np.bool_", "np.bool"},
                                      {"np.intp np.int_", "np.int64"},
                                      {"np.uintp np.uint", "np.uint64"},
                                      {"np.single", "np.float32"},
                                      {"np.double", "np.float64"},
                                      {"np.cdouble", "np.complex128"}}) {
        r.value(paths, Value(*r.find(type)));
    }
    r.function("np.dtype", "dtype", [](const Call& c) { return dtype_value(to_dtype(c[0])); });
    r.function("np.finfo", "dtype", limits_of);
    r.function("np.iinfo", "dtype", limits_of);
}

}  // namespace gantry::lang::library
