/* Matrix products from a library. Without it, the host multiplies and reduces. */
#ifndef GANTRY_EXT_MATMUL_H
#define GANTRY_EXT_MATMUL_H

#include "gantry/plugin.h"

#define GANTRY_EXT_MATMUL "gantry.matmul/1"

/* Where an operand lies in its buffer, in elements. One of `row_stride` and `column_stride` is 1
 * and the other is at least the length of that unit-stride line. `batch_stride` may be 0. */
typedef struct gantry_matrix {
    int64_t offset;
    int64_t batch_stride;
    int64_t row_stride;
    int64_t column_stride;
} gantry_matrix;

/* product[batch, rows, columns] = left[batch, rows, depth] @ right[batch, depth, columns], at the
 * type's full precision. Buffers: left, right (perhaps the same one), product (C-ordered). */
typedef struct gantry_matmul {
    uint32_t size;
    uint32_t type; /* GANTRY_FLOAT32 or GANTRY_FLOAT64. */
    int64_t batch, rows, depth, columns;
    gantry_matrix left, right;
} gantry_matmul;

typedef struct gantry_ext_matmul {
    uint32_t size;
    gantry_status(GANTRY_CALL* prepare)(gantry_device* device, const gantry_matmul* matmul,
                                        gantry_program** program, gantry_program_info* info,
                                        gantry_error* error);
} gantry_ext_matmul;

#endif
