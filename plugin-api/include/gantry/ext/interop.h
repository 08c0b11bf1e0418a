/* Buffers as raw addresses, to share memory with the caller without a copy. */
#ifndef GANTRY_EXT_INTEROP_H
#define GANTRY_EXT_INTEROP_H

#include "gantry/plugin.h"

#define GANTRY_EXT_INTEROP "gantry.interop/1"

typedef struct gantry_ext_interop {
    uint32_t size;
    /* A buffer over the caller's memory on this device, aligned to 16 bytes. `release` leaves
     * that memory alone. */
    gantry_status(GANTRY_CALL* wrap)(gantry_device* device, void* address, uint64_t bytes,
                                     gantry_buffer** buffer, gantry_error* error);
    /* In OpenCL, where buffers have no address, a cl_mem stands for it. */
    void*(GANTRY_CALL* address)(gantry_device* device, gantry_buffer* buffer);
    /* The queue that the device's work runs on, such as a cudaStream_t, made ready for use by the
     * calling thread; null if it has none. */
    void*(GANTRY_CALL* stream)(gantry_device* device);
} gantry_ext_interop;

#endif
