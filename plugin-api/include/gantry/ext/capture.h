/* Records launches so that they can be repeated at less cost, as a CUDA graph does. Without it,
 * the host issues them again. */
#ifndef GANTRY_EXT_CAPTURE_H
#define GANTRY_EXT_CAPTURE_H

#include "gantry/plugin.h"

#define GANTRY_EXT_CAPTURE "gantry.capture/1"

typedef struct gantry_ext_capture {
    uint32_t size;
    /* Until `end`, the host only launches programs from `compile`, which are recorded, not run. */
    gantry_status(GANTRY_CALL* begin)(gantry_device* device, gantry_error* error);
    /* Launching `recording`, with no buffers and no scalars, repeats those launches. The host
     * does so only while their buffers and programs are alive. */
    gantry_status(GANTRY_CALL* end)(gantry_device* device, gantry_program** recording,
                                    gantry_error* error);
} gantry_ext_capture;

#endif
