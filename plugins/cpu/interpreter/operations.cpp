#include "interpreter/operations.hpp"

#include <atomic>

#include "core/kernel.hpp"
#include "gantry/evaluate.h"

namespace gantry::cpu {
namespace {

// Each instance has its op and types as constants, which reduces gantry_evaluate to a few
// machine instructions. Rarer cases share one general loop.
template <gantry_op Op, gantry_type Type, gantry_type From>
[[gnu::flatten]] bool apply_if_it_is(const Operation& operation, gantry_scalar* results,
                                     int count) {
    const auto [op, type, from, a, b, c] = operation;
    if (op != Op || type != Type || from != From) {
        return false;
    }

#pragma GCC unroll 4
    for (int lane = 0; lane < count; ++lane) {
        results[lane] = gantry_evaluate(Op, Type, From, a[lane], b[lane], c[lane]);
    }
    return true;
}

template <gantry_type Type, gantry_op... Ops>
bool apply_arithmetic(const Operation& operation, gantry_scalar* results, int count) {
    return (apply_if_it_is<Ops, Type, Type>(operation, results, count) || ...);
}

template <gantry_type Type, gantry_op... MoreOps>
bool apply_common(const Operation& operation, gantry_scalar* results, int count) {
    return operation.from == Type &&
           (apply_arithmetic<Type, GANTRY_OP_ADD, GANTRY_OP_SUBTRACT, GANTRY_OP_MULTIPLY,
                             MoreOps...>(operation, results, count) ||
            apply_if_it_is<GANTRY_OP_LESS, GANTRY_BOOL, Type>(operation, results, count));
}

bool apply_quickly(const Operation& operation, gantry_scalar* results, int count) {
    if (operation.op == GANTRY_OP_SELECT) {
        for (int lane = 0; lane < count; ++lane) {
            // Without a branch, which would often be mispredicted.
            const std::uint64_t mask = 0 - operation.a[lane].u;
            results[lane].u = (operation.b[lane].u & mask) | (operation.c[lane].u & ~mask);
        }
        return true;
    }
    return apply_common<GANTRY_FLOAT32, GANTRY_OP_DIVIDE, GANTRY_OP_SQRT, GANTRY_OP_MAXIMUM>(
               operation, results, count) ||
           apply_common<GANTRY_FLOAT64, GANTRY_OP_DIVIDE, GANTRY_OP_SQRT, GANTRY_OP_MAXIMUM>(
               operation, results, count) ||
           apply_common<GANTRY_INT64>(operation, results, count) ||
           apply_common<GANTRY_UINT32, GANTRY_OP_XOR, GANTRY_OP_MULTIPLY_HIGH>(operation, results,
                                                                               count) ||
           apply_if_it_is<GANTRY_OP_CAST, GANTRY_FLOAT32, GANTRY_BOOL>(operation, results, count) ||
           apply_if_it_is<GANTRY_OP_CAST, GANTRY_INT64, GANTRY_BOOL>(operation, results, count) ||
           apply_arithmetic<GANTRY_BOOL, GANTRY_OP_AND, GANTRY_OP_OR>(operation, results, count);
}

template <gantry_type Type>
void load_each_of(const std::byte* elements, const std::int64_t* offsets, gantry_scalar* results,
                  int count) {
#pragma GCC unroll 4
    for (int lane = 0; lane < count; ++lane) {
        results[lane] = gantry_load(Type, elements, offsets[lane]);
    }
}

template <typename Bits>
void update_atomically(gantry_op op, gantry_type type, std::byte* element, gantry_scalar value) {
    const std::atomic_ref<Bits> target(*reinterpret_cast<Bits*>(element));
    const auto combined = [&](Bits bits) {
        return static_cast<Bits>(
            gantry_evaluate(op, type, type, gantry_from_bits(type, bits), value, value).u);
    };
    Bits seen = target.load(std::memory_order_relaxed);
    while (combined(seen) != seen &&
           !target.compare_exchange_weak(seen, combined(seen), std::memory_order_relaxed)) {
    }
}

}  // namespace

void apply(const Operation& operation, gantry_scalar* results, int count) {
    if (apply_quickly(operation, results, count)) {
        return;
    }
    const auto [op, type, from, a, b, c] = operation;
    for (int lane = 0; lane < count; ++lane) {
        results[lane] = gantry_evaluate(op, type, from, a[lane], b[lane], c[lane]);
    }
}

void load_each(gantry_type type, const std::byte* elements, const std::int64_t* offsets,
               gantry_scalar* results, int count) {
    if (type == GANTRY_FLOAT32) {
        load_each_of<GANTRY_FLOAT32>(elements, offsets, results, count);
    } else if (gantry_type_bytes(type) == 8) {
        load_each_of<GANTRY_UINT64>(elements, offsets, results, count);
    } else {
        for (int lane = 0; lane < count; ++lane) {
            results[lane] = gantry_load(type, elements, offsets[lane]);
        }
    }
}

void combine_atomically(gantry_combine combine, gantry_type type, std::byte* element,
                        gantry_scalar value) {
    if (gantry_type_bytes(type) == 4) {
        update_atomically<std::uint32_t>(combining_op(combine, type), type, element, value);
    } else {
        update_atomically<std::uint64_t>(combining_op(combine, type), type, element, value);
    }
}

bool Accumulator::is_float_sum() const {
    return combine_ == GANTRY_COMBINE_SUM && gantry_type_is_float(type_) != 0;
}

void Accumulator::feed(const gantry_scalar* values, int count, std::int64_t position) {
    if (is_float_sum()) {
        long double sum = 0;
        for (int lane = 0; lane < count; ++lane) {
            sum += gantry_to_double(type_, values[lane]);
        }
        sum_ += sum;
        return;
    }
    for (int lane = 0; lane < count; ++lane) {
        take(values[lane], position + lane);
    }
}

void Accumulator::merge(const Accumulator& later) {
    sum_ += later.sum_;
    if (later.position_ != GANTRY_NONE) {
        take(later.value_, later.position_);
    }
}

void Accumulator::take(gantry_scalar value, std::int64_t position) {
    if (position_ != GANTRY_NONE && !finds_position(combine_)) {
        value_ = gantry_evaluate(combining_op(combine_, type_), type_, type_, value_, value, value);
        return;
    }
    const auto is_nan = [&](gantry_scalar x) { return gantry_equal(type_, x, x) == 0; };
    const bool is_better =
        (combine_ == GANTRY_COMBINE_ARGMIN ? gantry_less(type_, value, value_)
                                           : gantry_less(type_, value_, value)) != 0;
    if (position_ == GANTRY_NONE || is_better || (is_nan(value) && !is_nan(value_))) {
        value_ = value;
        position_ = position;
    }
}

gantry_scalar Accumulator::result() const {
    if (is_float_sum()) {
        return gantry_from_double(type_, static_cast<double>(sum_));
    }
    return finds_position(combine_) ? gantry_scalar{.i = position_} : value_;
}

}  // namespace gantry::cpu
