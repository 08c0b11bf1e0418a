/* Sorting from a library. Without it, the host builds a sort from plain kernels. */
#ifndef GANTRY_EXT_SORT_H
#define GANTRY_EXT_SORT_H

#include "gantry/plugin.h"

#define GANTRY_EXT_SORT "gantry.sort/1"

/* Sorts each row of a C-ordered [rows, length] array, stably and in ascending order. NaN comes
 * last, and -0.0 equals 0.0. Buffers: keys, result. */
typedef struct gantry_sort {
    uint32_t size;
    uint32_t type; /* Any of 32 or 64 bits. */
    int64_t rows, length;
    uint64_t positions; /* If 1, the result is each key's old place in its row, as int64. */
} gantry_sort;

typedef struct gantry_ext_sort {
    uint32_t size;
    gantry_status(GANTRY_CALL* prepare)(gantry_device* device, const gantry_sort* sort,
                                        gantry_program** program, gantry_program_info* info,
                                        gantry_error* error);
} gantry_ext_sort;

#endif
