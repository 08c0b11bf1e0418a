// Types as values, and NumPy's rules for choosing the type of a result.
#pragma once

#include "lang/library/registry.hpp"
#include "lang/library/term.hpp"

namespace gantry::lang::library {

// A scalar type such as np.float32 or int, which converts when it is called.
class ScalarType : public Function {
public:
    ScalarType(std::string path, DType dtype, std::string_view signature, Body body,
               Shortcut shortcut)
        : Function(std::move(path), signature, std::move(body), std::move(shortcut)),
          dtype_(dtype) {}

    [[nodiscard]] DType dtype() const { return dtype_; }
    [[nodiscard]] std::string description() const override { return "the type " + path(); }

private:
    DType dtype_;
};

// What `a.dtype` gives.
class DTypeObject : public Object {
public:
    explicit DTypeObject(DType dtype) : dtype_(dtype) {}

    [[nodiscard]] DType dtype() const { return dtype_; }
    [[nodiscard]] std::string description() const override { return "a dtype"; }
    Value attribute(const std::string& name) override;

private:
    DType dtype_;
};

Value dtype_value(DType dtype);
DType to_dtype(const Value& value);

// An operand of arithmetic. A Python number is weak: it takes the type of the array that it meets.
class Operand {
public:
    Operand(const Value& value);

    // Null for an array.
    [[nodiscard]] const Scalar* weak() const { return value_.as<Scalar>(); }
    // As np.array would make it.
    [[nodiscard]] DType dtype() const;
    [[nodiscard]] Parts as(DType dtype) const;

private:
    Value value_;
};

using Operands = std::vector<Operand>;

DType result_type(const Operands& operands);
// The type that a function such as np.sin computes in.
DType float_type_for(DType dtype);
// float64, unless it is a float or complex type already.
DType inexact_type(DType dtype);
// The type that sums and products are kept in.
DType accumulator_type(DType dtype);
DType complex_type(DType dtype);
DType integer_type(bool is_signed, std::int64_t bytes);

// NumPy's "same_kind" rule.
bool casts_within_kind(DType from, DType to);
void require_cast_within_kind(DType from, DType to, std::string_view function);
bool can_hold(DType integer_type, const Number& integer);
// The least and the greatest value, which for floats are infinite.
Term extreme(DType type, bool greatest);

// The array that was given as `out`.
Array out_array(const Call& call);

}  // namespace gantry::lang::library
