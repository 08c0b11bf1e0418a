/* A plugin that offers functions instead of devices: precompiled code that programs call by name.
 * Its manifest lists each one, with the plugin whose devices it runs on and its arguments:
 *
 *     "functions": {"scale": {"device": "cuda", "args": ["a: float32", "x: inout float32[]"]}}
 *
 * Its table needs only `get_extension`, which the host calls with a null device. */
#ifndef GANTRY_EXT_FUNCTIONS_H
#define GANTRY_EXT_FUNCTIONS_H

#include "gantry/plugin.h"

#define GANTRY_EXT_FUNCTIONS "gantry.functions/1"

typedef struct gantry_argument {
    gantry_scalar number;
    void* elements; /* Of an array, C-ordered: its address as gantry/ext/interop.h gives it. */
    int64_t count;  /* Of an array's elements. May be 0. */
} gantry_argument;

typedef struct gantry_call {
    uint32_t size;
    uint32_t argument_count;
    const gantry_argument* arguments; /* In the manifest's order. */
    /* A cudaStream_t, whose device is current, or a cl_command_queue; null on the CPU. Work may
     * be left on it. */
    void* stream;
} gantry_call;

/* May be called from several threads at once, for different devices. A failure ends the run. */
typedef gantry_status(GANTRY_CALL* gantry_function)(const gantry_call* call, gantry_error* error);

typedef struct gantry_ext_functions {
    uint32_t size;
    /* Null if it has no function of that name. */
    gantry_function(GANTRY_CALL* find)(const char* name);
} gantry_ext_functions;

#endif
