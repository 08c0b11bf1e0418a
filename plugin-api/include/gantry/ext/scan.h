/* Running sums, products and extremes. Without it, the host builds them from plain kernels. */
#ifndef GANTRY_EXT_SCAN_H
#define GANTRY_EXT_SCAN_H

#include "gantry/plugin.h"

#define GANTRY_EXT_SCAN "gantry.scan/1"

/* An inclusive scan along the middle axis of a C-ordered [outer, length, inner] array, which
 * repeats bit for bit. Buffers: input, result. */
typedef struct gantry_scan {
    uint32_t size;
    uint32_t type;    /* Any of 32 or 64 bits. */
    uint64_t combine; /* GANTRY_COMBINE_SUM, PRODUCT, MIN or MAX. */
    int64_t outer, length, inner;
} gantry_scan;

typedef struct gantry_ext_scan {
    uint32_t size;
    gantry_status(GANTRY_CALL* prepare)(gantry_device* device, const gantry_scan* scan,
                                        gantry_program** program, gantry_program_info* info,
                                        gantry_error* error);
} gantry_ext_scan;

#endif
