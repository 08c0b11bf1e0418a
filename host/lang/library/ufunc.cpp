#include "lang/library/ufunc.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "lang/library/calculator.hpp"
#include "lang/library/indexing.hpp"

namespace gantry::lang::library {
namespace {

DType smallest_float_for(const Operands& operands, DType promoted) {
    const auto is_weak = [](const Operand& operand) { return operand.weak() != nullptr; };
    if (!is_integer(promoted) && promoted != DType::boolean) {
        return promoted;
    }
    if (std::ranges::any_of(operands, is_weak)) {
        return float_type_for(promoted);
    }
    return promote(float_type_for(operands.front().dtype()),
                   float_type_for(operands.back().dtype()));
}

DType computing_type(const Ufunc& ufunc, const Operands& operands) {
    const DType promoted = result_type(operands);
    switch (ufunc.rule) {
        case Rule::numbers:
        case Rule::integers: return promoted == DType::boolean ? DType::int8 : promoted;
        case Rule::floats: return smallest_float_for(operands, promoted);
        case Rule::quotient: return inexact_type(promoted);
        case Rule::truths: return DType::boolean;
        default: return promoted;
    }
}

void require_supported(const Ufunc& ufunc, DType type) {
    const Rule rule = ufunc.rule;
    if ((rule == Rule::bits || rule == Rule::integers) && type >= DType::float32) {
        refuse(ufunc.name(), " takes integers or bools, not ", type,
               "; put comparisons in brackets, as in (a > 0) & (b > 0), or convert with .astype");
    }
    if ((rule == Rule::floats || rule == Rule::quotient) && type < DType::float32) {
        refuse(ufunc.name(), " cannot compute in ", type, "; convert its result with .astype");
    }
    if ((rule == Rule::not_bools || rule == Rule::numbers || rule == Rule::integers) &&
        type == DType::boolean) {
        refuse(ufunc.name(), " does not take bools; use ~ or ^, or convert with .astype(int)");
    }
    if (is_complex(type) && ufunc.complex_unary == nullptr && ufunc.complex_binary == nullptr) {
        refuse(ufunc.name(), " does not take complex numbers; use .real, .imag or np.abs");
    }
}

bool is_whole_operand(const Operand& operand) { return operand.dtype() < DType::float32; }

// Whether promotion would round an integer, or refuse a Python one for its size.
bool needs_exact_comparison(const Operands& operands, DType promoted) {
    const auto may_not_fit = [&](const Operand& operand) {
        const Scalar* weak = operand.weak();
        return weak != nullptr && weak->kind() == NumberKind::integer &&
               (weak->varies() || !can_hold(promoted, weak->read()));
    };
    return std::ranges::all_of(operands, is_whole_operand) &&
           (is_float(promoted) || std::ranges::any_of(operands, may_not_fit));
}

Term compare_integers(Ufunc::Binary compare, const Operands& operands) {
    const auto widened = [](const Operand& operand) {
        return operand.as(operand.dtype() == DType::uint64 ? DType::uint64 : DType::int64).re;
    };
    const Term a = widened(operands[0]);
    const Term b = widened(operands[1]);
    if (a.type() == b.type()) {
        return compare(a, b);
    }
    const Term zero = constant(DType::int64, 0);
    const bool is_a_signed = is_signed(a.type());
    return where((is_a_signed ? a : b) < 0, is_a_signed ? compare(a, zero) : compare(zero, b),
                 compare(a.cast(DType::uint64), b.cast(DType::uint64)));
}

void require_casts(const Ufunc& ufunc, const Operands& operands, DType dtype) {
    if (ufunc.rule == Rule::truths || ufunc.rule == Rule::comparison) {
        refuse(ufunc.name(), " always gives bools; remove 'dtype'");
    }
    for (const Operand& operand : operands) {
        const bool adapts = operand.weak() != nullptr && is_integer(operand.dtype());
        if (!adapts || !is_integer(dtype)) {
            require_cast_within_kind(operand.dtype(), dtype, ufunc.name());
        }
    }
}

Value finish_call(const Ufunc& ufunc, const Call& call, const Operands& operands) {
    Array result = ufunc.apply(operands, call.dtype()).array_or_scalar();
    if (call.has("dtype") && result.dtype() != call.dtype()) {
        refuse(call.function(), " cannot give ", *call.dtype(), " here; convert with .astype");
    }
    if (!call.has("out")) {
        if (call.given("where")) {
            refuse("'where' needs 'out', for the elements that it leaves alone; or use np.where");
        }
        return result;
    }
    const Array out = out_array(call);
    Array fitted = fitted_to(out, result, call.function());
    if (!call.given("where")) {
        return fitted;
    }
    const Array mask = to_array(call["where"]);
    require_cast_within_kind(mask.dtype(), DType::boolean, "'where'");
    return where(mask.read(), Parts::of(fitted), Parts::of(out)).array();
}

Value ufunc_outer(const Ufunc& ufunc, const Call& call) {
    const Array a = call.array("a");
    const Array b = call.array("b");
    graph::Layout layout = a.layout();
    for (int k = 0; k < b.rank(); ++k) {
        layout = layout.with_axis(layout.rank());
    }
    return finish_call(ufunc, call, {Value(a.viewed(layout)), Value(b)});
}

// The values are added as NumPy would add them one at a time, which takes the array's own type.
Value add_at_indices(const Call& call) {
    const auto* array = call["a"].as<Array>();
    if (array == nullptr || array->is_scalar()) {
        refuse("np.add.at changes an array, not ", call["a"].description());
    }
    const Operand values(call["b"]);
    require_cast_within_kind(result_type({call["a"], values}), array->dtype(), "np.add.at");
    add_at(*array, call["indices"], values.as(array->dtype()).array());
    return {};
}

// In the order of the operators, with "-" for one that has no ufunc.
std::vector<const Ufunc*> ufuncs_named(std::string_view names) {
    std::vector<const Ufunc*> found;
    for (const std::string_view name : words_of(names)) {
        found.push_back(name != "-" ? &ufunc_named(name) : nullptr);
    }
    return found;
}

Shortcut shortcut_of(const Ufunc& ufunc) {
    return [&ufunc](Element& first, std::span<const Element> rest) {
        return rest.size() == (ufunc.unary != nullptr ? 0 : 1) &&
               calculator().apply(ufunc, first, rest.empty() ? first : rest[0]);
    };
}

}  // namespace

Parts Ufunc::apply(const Operands& operands, std::optional<DType> dtype) const {
    if (dtype) {
        require_casts(*this, operands, *dtype);
    }
    const DType type = dtype ? *dtype : computing_type(*this, operands);
    require_supported(*this, type);
    if (rule == Rule::comparison && needs_exact_comparison(operands, type)) {
        return {compare_integers(binary, operands)};
    }
    const Parts a = operands[0].as(type);
    if (unary != nullptr) {
        return a.is_complex() ? complex_unary(a) : Parts{unary(a.re)};
    }
    const Parts b = operands[1].as(type);
    return a.is_complex() ? complex_binary(a, b) : Parts{binary(a.re, b.re)};
}

DType Ufunc::type_of_operand(const Operands& operands, std::size_t position) const {
    const Operand& operand = operands[position];
    const bool keeps_its_type =
        operand.weak() == nullptr || rule == Rule::truths ||
        (rule == Rule::comparison && std::ranges::all_of(operands, is_whole_operand));
    const DType type = computing_type(*this, operands);
    require_supported(*this, type);
    return keeps_its_type ? operand.dtype() : type;
}

const Ufunc& ufunc_named(std::string_view name) {
    static const auto by_name = [] {
        std::unordered_map<std::string_view, const Ufunc*> table;
        for (const Ufunc& ufunc : all_ufuncs()) {
            table[ufunc.name()] = &ufunc;
        }
        return table;
    }();
    return *by_name.at(name);
}

const Ufunc& ufunc_for(UnaryOperator op) {
    static const auto table = ufuncs_named("np.positive np.negative np.invert");
    return *table[static_cast<int>(op)];
}

const Ufunc& ufunc_for(BinaryOperator op) {
    static const auto table = ufuncs_named(
        "np.add np.subtract np.multiply np.divide np.floor_divide np.remainder np.power - "
        "np.bitwise_and np.bitwise_or np.bitwise_xor np.left_shift np.right_shift np.equal "
        "np.not_equal np.less np.less_equal np.greater np.greater_equal");
    return *table[static_cast<int>(op)];
}

Array ufunc(std::string_view name, const Value& a) {
    return ufunc_named(name).apply({a}).array_or_scalar();
}

Array ufunc(std::string_view name, const Value& a, const Value& b) {
    return ufunc_named(name).apply({a, b}).array_or_scalar();
}

Array fitted_to(const Array& out, const Array& result, std::string_view function) {
    require_cast_within_kind(result.dtype(), out.dtype(), function);
    if (result.shape() == out.shape()) {
        return result.dtype() == out.dtype() ? result : result.converted(out.dtype());
    }
    if (graph::broadcast_shapes(result.shape(), out.shape()) != out.shape()) {
        refuse("a result of shape ", shape_text(result.shape()),
               " does not fit in an array of shape ", shape_text(out.shape()),
               "; assign it to a new name");
    }
    return Parts::of(result, out.dtype())
        .map([&](const Term& part) { return part.broadcast(out.shape()); })
        .array();
}

void define_ufuncs(Registry& r) {
    for (const Ufunc& f : all_ufuncs()) {
        if (f.unary != nullptr) {
            r.function(
                f.paths, "x out? * where? dtype?",
                [&f](const Call& call) { return finish_call(f, call, {call[0]}); }, shortcut_of(f));
            continue;
        }
        r.function(
            f.paths, "x1 x2 out? * where? dtype?",
            [&f](const Call& call) { return finish_call(f, call, {call[0], call[1]}); },
            shortcut_of(f));
        r.function(std::string(f.name()) + ".outer", "a b * out? dtype?",
                   [&f](const Call& call) { return ufunc_outer(f, call); });
    }
    r.function("np.add.at", "a indices b", add_at_indices);
}

}  // namespace gantry::lang::library
