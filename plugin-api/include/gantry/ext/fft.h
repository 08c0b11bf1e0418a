/* Fourier transforms from a library. Without it, the host builds them from plain kernels. */
#ifndef GANTRY_EXT_FFT_H
#define GANTRY_EXT_FFT_H

#include "gantry/plugin.h"

#define GANTRY_EXT_FFT "gantry.fft/1"

enum {
    GANTRY_FFT_FORWARD = 0,      /* Complex to complex, with exp(-i...). */
    GANTRY_FFT_INVERSE = 1,      /* Complex to complex, with exp(+i...). */
    GANTRY_FFT_REAL_FORWARD = 2, /* Real to complex; the last axis becomes length / 2 + 1. */
    /* The reverse, which may overwrite its input. It reads as zero the imaginary parts that a
     * real signal cannot have, as NumPy does. */
    GANTRY_FFT_REAL_INVERSE = 3
};

/* Unscaled transforms over the last `rank` axes of a C-ordered [batch, lengths...] array. Complex
 * numbers are interleaved pairs. Buffers: input, output. */
typedef struct gantry_fft {
    uint32_t size;
    uint32_t type; /* GANTRY_FLOAT32 or GANTRY_FLOAT64. */
    uint32_t kind;
    uint32_t rank; /* 1 to 3. */
    int64_t batch;
    int64_t lengths[3]; /* Of the real side, if there is one. */
} gantry_fft;

typedef struct gantry_ext_fft {
    uint32_t size;
    gantry_status(GANTRY_CALL* prepare)(gantry_device* device, const gantry_fft* fft,
                                        gantry_program** program, gantry_program_info* info,
                                        gantry_error* error);
} gantry_ext_fft;

#endif
