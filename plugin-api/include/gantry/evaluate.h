/* The reference meaning of each scalar op of gantry/kernel.h. It is optional and header-only.
 * Link the C math library to use it. */
#ifndef GANTRY_EVALUATE_H
#define GANTRY_EVALUATE_H

#include <math.h>
#include <string.h>

#include "gantry/kernel.h"

/* The low bits of `bits` as a value of `type`. */
static inline gantry_scalar gantry_from_bits(gantry_type type, uint64_t bits) {
    const uint32_t unused = 64 - (8 * gantry_type_bytes(type));
    gantry_scalar result;
    result.u = bits << unused;
    if (gantry_type_is_signed(type)) {
        result.i >>= unused;
    } else {
        result.u >>= unused;
    }
    return result;
}

static inline gantry_scalar gantry_from_double(gantry_type type, double value) {
    gantry_scalar result = {0};
    if (type == GANTRY_FLOAT32) {
        result.f32 = (float)value;
    } else {
        result.f64 = value;
    }
    return result;
}

static inline double gantry_to_double(gantry_type type, gantry_scalar value) {
    if (gantry_type_is_float(type)) {
        return type == GANTRY_FLOAT32 ? (double)value.f32 : value.f64;
    }
    return gantry_type_is_signed(type) ? (double)value.i : (double)value.u;
}

static inline gantry_scalar gantry_load(gantry_type type, const void* elements, int64_t index) {
    const int64_t bytes = gantry_type_bytes(type);
    uint64_t bits = 0;
    memcpy(&bits, (const char*)elements + (index * bytes), (size_t)bytes);
    return gantry_from_bits(type, bits);
}

static inline void gantry_store(gantry_type type, void* elements, int64_t index,
                                gantry_scalar value) {
    const int64_t bytes = gantry_type_bytes(type);
    memcpy((char*)elements + (index * bytes), &value, (size_t)bytes);
}

static inline gantry_scalar gantry_cast(gantry_type to, gantry_type from, gantry_scalar value) {
    const double real = gantry_to_double(from, value);
    gantry_scalar result = {0};
    if (to == GANTRY_BOOL) {
        result.u = real != 0;
    } else if (to == GANTRY_FLOAT32 && !gantry_type_is_float(from)) {
        /* Going through a double would round twice. */
        result.f32 = gantry_type_is_signed(from) ? (float)value.i : (float)value.u;
    } else if (gantry_type_is_float(to)) {
        result = gantry_from_double(to, real);
    } else if (!gantry_type_is_float(from)) {
        result = gantry_from_bits(to, value.u);
    } else if (real >= -0x1p63 && real < 0x1p64) {
        result = gantry_from_bits(to, real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real);
    }
    return result;
}

static inline int gantry_less(gantry_type type, gantry_scalar a, gantry_scalar b) {
    if (gantry_type_is_float(type)) {
        return gantry_to_double(type, a) < gantry_to_double(type, b);
    }
    return gantry_type_is_signed(type) ? a.i < b.i : a.u < b.u;
}

static inline int gantry_equal(gantry_type type, gantry_scalar a, gantry_scalar b) {
    return gantry_type_is_float(type) ? gantry_to_double(type, a) == gantry_to_double(type, b)
                                      : a.u == b.u;
}

/* A double has over twice the digits of a float32, so rounding its + - * / and sqrt to float32
 * gives the correctly rounded result. */
static inline double gantry_evaluate_float(gantry_op op, double a, double b) {
    switch (op) {
        case GANTRY_OP_ADD: return a + b;
        case GANTRY_OP_SUBTRACT: return a - b;
        case GANTRY_OP_MULTIPLY: return a * b;
        case GANTRY_OP_DIVIDE: return a / b;
        case GANTRY_OP_REMAINDER: return fmod(a, b);
        case GANTRY_OP_NEGATE: return -a;
        case GANTRY_OP_ABS: return fabs(a);
        case GANTRY_OP_SQRT: return sqrt(a);
        case GANTRY_OP_FLOOR: return floor(a);
        case GANTRY_OP_CEIL: return ceil(a);
        case GANTRY_OP_TRUNC: return trunc(a);
        case GANTRY_OP_RINT: return rint(a);
        case GANTRY_OP_EXP: return exp(a);
        case GANTRY_OP_EXPM1: return expm1(a);
        case GANTRY_OP_LOG: return log(a);
        case GANTRY_OP_LOG1P: return log1p(a);
        case GANTRY_OP_LOG2: return log2(a);
        case GANTRY_OP_LOG10: return log10(a);
        case GANTRY_OP_SIN: return sin(a);
        case GANTRY_OP_COS: return cos(a);
        case GANTRY_OP_TAN: return tan(a);
        case GANTRY_OP_ASIN: return asin(a);
        case GANTRY_OP_ACOS: return acos(a);
        case GANTRY_OP_ATAN: return atan(a);
        case GANTRY_OP_SINH: return sinh(a);
        case GANTRY_OP_COSH: return cosh(a);
        case GANTRY_OP_TANH: return tanh(a);
        case GANTRY_OP_ASINH: return asinh(a);
        case GANTRY_OP_ACOSH: return acosh(a);
        case GANTRY_OP_ATANH: return atanh(a);
        case GANTRY_OP_ERF: return erf(a);
        case GANTRY_OP_ERFC: return erfc(a);
        case GANTRY_OP_POW: return pow(a, b);
        case GANTRY_OP_ATAN2: return atan2(a, b);
        default: return hypot(a, b);
    }
}

static inline uint64_t gantry_evaluate_integer(gantry_op op, gantry_type type, gantry_scalar a,
                                               gantry_scalar b) {
    const int is_signed = gantry_type_is_signed(type);
    switch (op) {
        case GANTRY_OP_ADD: return a.u + b.u;
        case GANTRY_OP_SUBTRACT: return a.u - b.u;
        case GANTRY_OP_MULTIPLY: return a.u * b.u;
        case GANTRY_OP_DIVIDE: return is_signed ? (uint64_t)(a.i / b.i) : a.u / b.u;
        case GANTRY_OP_REMAINDER: return is_signed ? (uint64_t)(a.i % b.i) : a.u % b.u;
        case GANTRY_OP_NEGATE: return 0 - a.u;
        case GANTRY_OP_ABS: return is_signed && a.i < 0 ? 0 - a.u : a.u;
        case GANTRY_OP_AND: return a.u & b.u;
        case GANTRY_OP_OR: return a.u | b.u;
        case GANTRY_OP_XOR: return a.u ^ b.u;
        case GANTRY_OP_NOT: return type == GANTRY_BOOL ? a.u ^ 1 : ~a.u;
        case GANTRY_OP_SHIFT_LEFT: return a.u << b.u;
        case GANTRY_OP_SHIFT_RIGHT: return is_signed ? (uint64_t)(a.i >> b.u) : a.u >> b.u;
        default: return (a.u * b.u) >> 32;
    }
}

/* Any op from GANTRY_OP_CAST on. `from` is the type of `a`; unused operands may hold anything. */
static inline gantry_scalar gantry_evaluate(gantry_op op, gantry_type type, gantry_type from,
                                            gantry_scalar a, gantry_scalar b, gantry_scalar c) {
    switch (op) {
        case GANTRY_OP_CAST: return gantry_cast(type, from, a);
        case GANTRY_OP_BITCAST: return gantry_from_bits(type, a.u);
        case GANTRY_OP_SELECT: return a.u != 0 ? b : c;
        case GANTRY_OP_EQUAL: return gantry_from_bits(type, gantry_equal(from, a, b) != 0);
        case GANTRY_OP_NOT_EQUAL: return gantry_from_bits(type, gantry_equal(from, a, b) == 0);
        case GANTRY_OP_LESS: return gantry_from_bits(type, gantry_less(from, a, b) != 0);
        case GANTRY_OP_LESS_EQUAL:
            return gantry_from_bits(type, gantry_less(from, a, b) || gantry_equal(from, a, b));
        case GANTRY_OP_MINIMUM: return gantry_less(type, a, b) || !gantry_equal(type, a, a) ? a : b;
        case GANTRY_OP_MAXIMUM: return gantry_less(type, b, a) || !gantry_equal(type, a, a) ? a : b;
        default: break;
    }
    if (gantry_type_is_float(type)) {
        return gantry_from_double(
            type, gantry_evaluate_float(op, gantry_to_double(type, a), gantry_to_double(type, b)));
    }
    return gantry_from_bits(type, gantry_evaluate_integer(op, type, a, b));
}

#endif
