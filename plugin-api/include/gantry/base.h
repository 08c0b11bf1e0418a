/* Conventions and small types shared by every header of the plugin ABI.
 *
 * - Text is UTF-8 and ends in a zero byte.
 * - A pointer passed to a function is valid only during the call, unless the function says so.
 * - No exception, allocation or C++ type crosses the boundary.
 * - A struct that starts with `size` only ever grows at its end. The writer sets `size` to the
 *   sizeof that it was compiled with; the reader treats fields beyond it as zero and ignores
 *   fields that it does not know. */
#ifndef GANTRY_BASE_H
#define GANTRY_BASE_H

#include <stdint.h>

/* A plugin serves any host of the same major version. */
#define GANTRY_ABI_MAJOR 1
#define GANTRY_ABI_MINOR 0
#define GANTRY_ABI_VERSION (((uint32_t)GANTRY_ABI_MAJOR << 16) | GANTRY_ABI_MINOR)

#ifdef _WIN32
#define GANTRY_CALL __cdecl
#define GANTRY_EXPORT __declspec(dllexport)
#else
#define GANTRY_CALL
#define GANTRY_EXPORT __attribute__((visibility("default")))
#endif

typedef int32_t gantry_status;
enum {
    GANTRY_OK = 0,
    GANTRY_UNSUPPORTED = 1,    /* The host tries another way, or another device. */
    GANTRY_OUT_OF_MEMORY = 2,  /* The host frees what it can, then tries another device. */
    GANTRY_COMPILE_FAILED = 3, /* The message holds the compiler's log. */
    GANTRY_DEVICE_LOST = 4,    /* Every later call repeats this first error. */
    GANTRY_UNAVAILABLE = 5,    /* No driver, no device, or a library is missing. */
    GANTRY_INVALID = 6,        /* The caller broke a rule of the ABI. */
    GANTRY_FAILED = 7
};

/* The caller's buffer for the cause of a failure and, where there is one, its cure. */
typedef struct gantry_error {
    char* message;
    uint64_t capacity; /* In bytes, with the final zero; at least 1. */
} gantry_error;

/* Copies as much of `message` as fits and returns `status`. */
static inline gantry_status gantry_fail(gantry_error* error, gantry_status status,
                                        const char* message) {
    uint64_t length = 0;
    for (; length + 1 < error->capacity && message[length] != 0; ++length) {
        error->message[length] = message[length];
    }
    error->message[length] = 0;
    return status;
}

/* Element types. A bool is one byte that holds 0 or 1. The host splits complex numbers. */
typedef uint8_t gantry_type;
enum {
    GANTRY_BOOL = 0,
    GANTRY_INT8 = 1,
    GANTRY_INT16 = 2,
    GANTRY_INT32 = 3,
    GANTRY_INT64 = 4,
    GANTRY_UINT8 = 5,
    GANTRY_UINT16 = 6,
    GANTRY_UINT32 = 7,
    GANTRY_UINT64 = 8,
    GANTRY_FLOAT32 = 9,
    GANTRY_FLOAT64 = 10,
    GANTRY_TYPE_COUNT = 11
};

static inline uint32_t gantry_type_bytes(gantry_type type) {
    static const uint8_t bytes[GANTRY_TYPE_COUNT] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8};
    return bytes[type];
}

static inline int gantry_type_is_float(gantry_type type) {
    return type == GANTRY_FLOAT32 || type == GANTRY_FLOAT64;
}

static inline int gantry_type_is_signed(gantry_type type) {
    return type >= GANTRY_INT8 && type <= GANTRY_INT64;
}

/* One value of any type. Signed integers are sign-extended to `i`; bools and unsigned integers
 * are zero-extended to `u`; a float32 lies in the low four bytes, above which all is zero. */
typedef union gantry_scalar {
    int64_t i;
    uint64_t u;
    float f32;
    double f64;
} gantry_scalar;

/* Handles that each plugin defines as it likes. */
typedef struct gantry_device gantry_device;
typedef struct gantry_buffer gantry_buffer;
typedef struct gantry_program gantry_program;

#endif
