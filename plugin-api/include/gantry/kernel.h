/* The kernel form: an index space, and a flat single-assignment program of scalar instructions
 * that is evaluated at each point of it.
 *
 * The first `grid_rank` axes are the grid, whose points are independent. Any others are inner
 * axes, which GANTRY_OP_REDUCE combines. A plain kernel means this, in any order or grouping:
 *
 *     for each grid point:
 *         for sweep in 0 .. sweeps - 1:
 *             for each inner point:
 *                 evaluate the instructions with stage <= sweep, but store only if stage == sweep
 *                 feed each REDUCE with stage == sweep + 1
 *         evaluate the instructions that vary along no inner axis; store if stage == sweeps
 *
 * The host promises that:
 * - no extent is 0, and no load or enabled store leaves its buffer;
 * - stores come last in the code, and each has stage `sweeps - 1` if it varies along an inner
 *   axis and stage `sweeps` if not;
 * - buffers are distinct, and an element that is stored is loaded, if at all, only at the point
 *   that stores it. */
#ifndef GANTRY_KERNEL_H
#define GANTRY_KERNEL_H

#include "gantry/base.h"

#define GANTRY_MAX_AXES 12
#define GANTRY_NONE (-1)

/* A number that is either fixed when the kernel is compiled or given at each launch. */
typedef struct gantry_number {
    gantry_scalar value; /* If given at launch, only a typical value to choose a schedule by. */
    int64_t argument;    /* Its position among the launch's scalars, or GANTRY_NONE if fixed. */
} gantry_number;

/* At point i, the element offset + sum over k of strides[k] * ((i[k] + rolls[k]) mod extents[k]),
 * where 0 <= rolls[k] < extents[k]. Strides count elements and may be zero or negative. */
typedef struct gantry_view {
    uint64_t buffer; /* Its position among the launch's buffers. */
    gantry_number offset;
    gantry_number strides[GANTRY_MAX_AXES];
    gantry_number rolls[GANTRY_MAX_AXES];
} gantry_view;

typedef struct gantry_buffer_use {
    gantry_type type;
    uint8_t loaded;
    uint8_t stored;
    uint8_t huge; /* May hold 2^31 elements or more, so 32-bit offsets are not safe. */
} gantry_buffer_use;

/* Operands are a, b and c. Unless a line says otherwise they have the instruction's type.
 * Integers wrap. gantry/evaluate.h is the reference for the ops from CAST on. */
typedef uint8_t gantry_op;
enum {
    GANTRY_OP_CONSTANT = 0, /* The number `first`. */
    GANTRY_OP_INDEX = 1,    /* The position along axis `target`, as int32 or int64. */
    GANTRY_OP_INSIDE = 2,   /* bool: first <= the position along axis `target` < second. */
    GANTRY_OP_LOAD = 3,     /* From view `target`, moved by a (int32 or int64) elements if any. */
    /* Writes b to view `target`, moved by a if any, where the bool c, if any, holds. With a
     * `combine` of SUM or MAX it atomically combines b (32 or 64 bits; MAX only of integers) with
     * the element. Without one, no two points write different values to one element. */
    GANTRY_OP_STORE = 4,
    GANTRY_OP_REDUCE = 5, /* Combines a over all inner points; see gantry_combine. */

    /* Only in repeated kernels; see gantry_kernel.repeats. */
    GANTRY_OP_CARRY = 6, /* a in the first step, and then the previous step's b (a later value). */
    GANTRY_OP_STEP = 7,  /* int32: how many steps of this launch are done. */
    GANTRY_OP_SHIFT = 8, /* a at `first` (fixed, signed) points on along axis `target`, wrapping. */

    /* From a of any type. Floats truncate to integers; out of range they give any value. */
    GANTRY_OP_CAST = 16,
    GANTRY_OP_BITCAST = 17, /* From a of the same size. */
    GANTRY_OP_SELECT = 18,  /* b where the bool a holds, else c. */

    /* A bool, from a and b of any one type. */
    GANTRY_OP_EQUAL = 19,
    GANTRY_OP_NOT_EQUAL = 20,
    GANTRY_OP_LESS = 21,
    GANTRY_OP_LESS_EQUAL = 22,

    /* Integers and floats. */
    GANTRY_OP_ADD = 23,
    GANTRY_OP_SUBTRACT = 24,
    GANTRY_OP_MULTIPLY = 25,
    GANTRY_OP_DIVIDE = 26,    /* As in C. Never an integer by 0, or the least one by -1. */
    GANTRY_OP_REMAINDER = 27, /* As C's % and fmod, with the same promise. */
    GANTRY_OP_MINIMUM = 28,   /* a if a < b or a is NaN, else b. */
    GANTRY_OP_MAXIMUM = 29,   /* a if a > b or a is NaN, else b. */
    GANTRY_OP_NEGATE = 30,
    GANTRY_OP_ABS = 31,

    /* Integers and bools. */
    GANTRY_OP_AND = 32,
    GANTRY_OP_OR = 33,
    GANTRY_OP_XOR = 34,
    GANTRY_OP_NOT = 35,

    /* Integers. A shift count is at least 0 and less than the type's width. */
    GANTRY_OP_SHIFT_LEFT = 36,
    GANTRY_OP_SHIFT_RIGHT = 37,   /* Keeps the sign of a signed type. */
    GANTRY_OP_MULTIPLY_HIGH = 38, /* uint32 only: the upper half of the 64-bit product. */

    /* Floats, correctly rounded. */
    GANTRY_OP_SQRT = 39,
    GANTRY_OP_FLOOR = 40,
    GANTRY_OP_CEIL = 41,
    GANTRY_OP_TRUNC = 42,
    GANTRY_OP_RINT = 43,

    /* Floats, within 4 ulp, with the special values of C's functions of these names. */
    GANTRY_OP_EXP = 44,
    GANTRY_OP_EXPM1 = 45,
    GANTRY_OP_LOG = 46,
    GANTRY_OP_LOG1P = 47,
    GANTRY_OP_LOG2 = 48,
    GANTRY_OP_LOG10 = 49,
    GANTRY_OP_SIN = 50,
    GANTRY_OP_COS = 51,
    GANTRY_OP_TAN = 52,
    GANTRY_OP_ASIN = 53,
    GANTRY_OP_ACOS = 54,
    GANTRY_OP_ATAN = 55,
    GANTRY_OP_SINH = 56,
    GANTRY_OP_COSH = 57,
    GANTRY_OP_TANH = 58,
    GANTRY_OP_ASINH = 59,
    GANTRY_OP_ACOSH = 60,
    GANTRY_OP_ATANH = 61,
    GANTRY_OP_ERF = 62,
    GANTRY_OP_ERFC = 63,
    GANTRY_OP_POW = 64,
    GANTRY_OP_ATAN2 = 65,
    GANTRY_OP_HYPOT = 66,
    GANTRY_OP_COUNT = 67
};

/* Any grouping is allowed that repeats bit for bit on the device and keeps a float sum about as
 * accurate as a pairwise one. MIN and MAX give NaN if any value is NaN; on bools they are "all"
 * and "any". ARGMIN and ARGMAX give, as int64, the C-order position among the inner points of
 * the first NaN or else the first extreme. */
typedef uint8_t gantry_combine;
enum {
    GANTRY_COMBINE_NONE = 0,
    GANTRY_COMBINE_SUM = 1,
    GANTRY_COMBINE_PRODUCT = 2,
    GANTRY_COMBINE_MIN = 3,
    GANTRY_COMBINE_MAX = 4,
    GANTRY_COMBINE_ARGMIN = 5,
    GANTRY_COMBINE_ARGMAX = 6
};

typedef struct gantry_instruction {
    gantry_op op;
    gantry_type type; /* Of the result, or of the value stored. */
    gantry_combine combine;
    uint8_t stage;   /* How many sweeps must be over before it can be evaluated. */
    uint32_t varies; /* Bit k is set if the result or address may change along axis k. */
    int32_t a, b, c; /* Positions of earlier instructions, or GANTRY_NONE. */
    int32_t target;
    gantry_number first, second;
} gantry_instruction;

enum {
    /* Contraction and approximate functions are allowed. Without it, float + - * / and sqrt round
     * once each as IEEE 754 says, subnormals too. */
    GANTRY_KERNEL_FAST_MATH = 1,
    /* See gantry_kernel.repeats. Any plugin may answer GANTRY_UNSUPPORTED to such a kernel, also
     * because it would not pay: the host then launches plain kernels for each step. */
    GANTRY_KERNEL_REPEATED = 2,
    /* An extent or the number of points may reach 2^31. */
    GANTRY_KERNEL_HUGE = 4
};

typedef struct gantry_kernel {
    uint32_t size;
    uint32_t flags;
    uint32_t rank; /* May be 0. The grid's last axis is the one that stores run along, if any is. */
    uint32_t grid_rank;
    uint32_t sweeps; /* 0 exactly when there are no inner axes. */
    uint32_t buffer_count;
    uint32_t view_count;
    uint32_t instruction_count;
    uint64_t scalar_count;
    const gantry_number* extents;
    const gantry_buffer_use* buffers;
    const gantry_view* views;
    const gantry_instruction* instructions;

    /* A repeated kernel is a whole loop. It has no inner axes, and its stages mean: 0, the same
     * in every step; 1, evaluated in each of `repeats` steps, the whole grid in lockstep; 2, a
     * store of a CARRY's value after the last step.
     *
     * With a SHIFT it is a stencil: the rank is 1 to 3, extents and `repeats` are fixed, no view
     * is rolled, each CARRY starts from a C-ordered load and ends in a C-ordered store to another
     * buffer, and the plugin may do fewer steps than asked (gantry_program_info.repeats). */
    gantry_number repeats;
} gantry_kernel;

#endif
