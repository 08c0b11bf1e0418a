/* Where a mask is true. Without it, the host scans the mask and scatters. */
#ifndef GANTRY_EXT_NONZERO_H
#define GANTRY_EXT_NONZERO_H

#include "gantry/plugin.h"

#define GANTRY_EXT_NONZERO "gantry.nonzero/1"

/* Writes the positions of the true elements in ascending order. The host has counted them, and
 * there is at least one. Buffers: the mask, the positions (int64). */
typedef struct gantry_nonzero {
    uint32_t size;
    uint32_t type; /* GANTRY_BOOL. */
    int64_t length;
} gantry_nonzero;

typedef struct gantry_ext_nonzero {
    uint32_t size;
    gantry_status(GANTRY_CALL* prepare)(gantry_device* device, const gantry_nonzero* nonzero,
                                        gantry_program** program, gantry_program_info* info,
                                        gantry_error* error);
} gantry_ext_nonzero;

#endif
