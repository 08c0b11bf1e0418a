/* Shows what a kernel is compiled to, for `gantry check --emit`. */
#ifndef GANTRY_EXT_LISTING_H
#define GANTRY_EXT_LISTING_H

#include "gantry/plugin.h"

#define GANTRY_EXT_LISTING "gantry.listing/1"

typedef struct gantry_ext_listing {
    uint32_t size;
    /* Puts the generated source or assembly into `text`, in one or more pieces. */
    gantry_status(GANTRY_CALL* list)(gantry_device* device, const gantry_kernel* kernel,
                                     const gantry_sink* text, gantry_error* error);
} gantry_ext_listing;

#endif
