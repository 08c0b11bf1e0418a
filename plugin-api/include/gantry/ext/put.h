/* Assignment through an index array that may repeat. Without it, the host first finds the last
 * use of each position, with atomic maxima. */
#ifndef GANTRY_EXT_PUT_H
#define GANTRY_EXT_PUT_H

#include "gantry/plugin.h"

#define GANTRY_EXT_PUT "gantry.put/1"

/* target[positions[k]] = values[k], for k from 0 up to `count` in turn. Buffers: positions (int64,
 * within the target), values, target. */
typedef struct gantry_put {
    uint32_t size;
    uint32_t type; /* Any. */
    int64_t count;
} gantry_put;

typedef struct gantry_ext_put {
    uint32_t size;
    gantry_status(GANTRY_CALL* prepare)(gantry_device* device, const gantry_put* put,
                                        gantry_program** program, gantry_program_info* info,
                                        gantry_error* error);
} gantry_ext_put;

#endif
