/* Compiles the user's own kernels: a job's "kernels" key. */
#ifndef GANTRY_EXT_SOURCE_H
#define GANTRY_EXT_SOURCE_H

#include "gantry/plugin.h"

#define GANTRY_EXT_SOURCE "gantry.source/1"

typedef struct gantry_parameter {
    const char* name;
    uint32_t type; /* A gantry_type: of the number, or of the array's elements. */
    uint32_t is_array;
} gantry_parameter;

/* Buffers: the arrays, in order; one may be given twice. Scalars: the numbers, in order, and then
 * the number of blocks along x, y and z, each at least 1. */
typedef struct gantry_source {
    uint32_t size;
    uint32_t flags;   /* GANTRY_KERNEL_FAST_MATH or 0. */
    const char* text; /* With #define and #line directives in front of the user's file. */
    const char* entry;
    const gantry_parameter* parameters;
    uint64_t parameter_count;
    int64_t block[3];     /* Threads along x, y and z. */
    int64_t shared_bytes; /* Memory that the threads of a block share, sized at launch. */
} gantry_source;

typedef struct gantry_ext_source {
    uint32_t size;
    const char* language; /* The key that names the file in a job, such as "cuda". */
    /* Answers GANTRY_COMPILE_FAILED also if the entry does not take these parameters. */
    gantry_status(GANTRY_CALL* prepare)(gantry_device* device, const gantry_source* source,
                                        gantry_program** program, gantry_program_info* info,
                                        gantry_error* error);
} gantry_ext_source;

#endif
