/* The entry header of Gantry's plugin ABI: C99, and valid as C++.
 *
 * A plugin is one shared library that links nothing of the host, embeds a manifest
 * (GANTRY_MANIFEST) and exports one function (gantry_plugin_entry).
 *
 * Threads: the host makes one call at a time on a device, from any thread, except where a
 * function says otherwise. Different devices are used at the same time.
 * Order: a device runs launches and transfers in the order given, perhaps after the call returns.
 * Shutdown: the host releases everything through `close`, and never unloads the library. Do no
 * device work in static destructors. */
#ifndef GANTRY_PLUGIN_H
#define GANTRY_PLUGIN_H

#include "gantry/base.h"
#include "gantry/kernel.h"
#include "gantry/manifest.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Receives bytes that are valid only during the call. */
typedef struct gantry_sink {
    void* context;
    void(GANTRY_CALL* put)(void* context, const void* bytes, uint64_t size);
} gantry_sink;

/* What the host offers a plugin. It outlives every device opened with it, and its functions may
 * be called from any thread. */
typedef struct gantry_host {
    uint32_t size;
    uint32_t abi_version;
    void* context; /* The first argument of each function. */

    /* Finds a symbol in a library of the manifest, which is resolved and loaded first if need be.
     */
    gantry_status(GANTRY_CALL* library_symbol)(void* context, const char* library,
                                               const char* symbol, void** address,
                                               gantry_error* error);

    /* The disk cache for compiled code. The key holds all that the code depends on: source,
     * options, device, compiler and driver. `cache_read` calls `value` only if it has a sound
     * entry. Neither can fail. */
    void(GANTRY_CALL* cache_read)(void* context, const void* key, uint64_t key_size,
                                  const gantry_sink* value);
    void(GANTRY_CALL* cache_write)(void* context, const void* key, uint64_t key_size,
                                   const void* value, uint64_t value_size);

    /* Call before starting a driver, with the name that users know it by, such as its .icd file,
     * so that a crash or hang can be laid at its door. Returns 0 if that driver must be left out.
     */
    int32_t(GANTRY_CALL* starting_driver)(void* context, const char* driver);
} gantry_host;

enum { GANTRY_DEVICE_CPU = 0, GANTRY_DEVICE_GPU = 1, GANTRY_DEVICE_ACCELERATOR = 2 };

enum {
    GANTRY_FEATURE_FLOAT64 = 1,
    GANTRY_FEATURE_EXACT_MATH = 2, /* Runs kernels that lack GANTRY_KERNEL_FAST_MATH. */
    GANTRY_FEATURE_DISCRETE = 4,   /* Has memory of its own. */
    GANTRY_FEATURE_HOST_MEMORY = 8 /* Works on ordinary host pointers. */
};

typedef struct gantry_device_info {
    uint32_t size;
    uint32_t type;
    uint64_t features;
    uint64_t memory_bytes;
    uint64_t max_buffer_bytes;
    uint64_t max_arguments; /* Buffers and scalars of one launch, together; at least 32. */
    const char* name;
    /* These may be null. */
    const char* vendor;
    const char* driver;          /* Its version. */
    const char* uuid;            /* Lower-case hex, grouped 8-4-4-4-12. */
    const char* pci_address;     /* As in 0000:3b:00.0. */
    const char* unusable_reason; /* Why it cannot be opened, and the cure. */
} gantry_device_info;

typedef struct gantry_device_visitor {
    void* context;
    /* Once for each device, unusable ones too. The order gives the index for `open`. */
    void(GANTRY_CALL* device)(void* context, const gantry_device_info* info);
    /* A fact for `gantry doctor`, such as ("platform PoCL", "version", "OpenCL 3.0"). */
    void(GANTRY_CALL* fact)(void* context, const char* subject, const char* name,
                            const char* value);
    /* Something amiss that does not stop the other devices, and what to do about it. */
    void(GANTRY_CALL* problem)(void* context, const char* problem, const char* cure);
} gantry_device_visitor;

/* One of a selector's "options". A value that is not a string arrives as JSON text. */
typedef struct gantry_option {
    const char* name;
    const char* value;
} gantry_option;

/* The host zeroes it and sets `size`; the plugin fills in what applies. */
typedef struct gantry_program_info {
    uint32_t size;
    uint32_t reserved;
    /* If not 0, each launch gets one more buffer, after the others, of at least this size. */
    uint64_t workspace_bytes;
    /* For a stencil, the steps that one launch does: from 1 to the kernel's `repeats`. The host
     * launches it again on its own results, and compiles another kernel for any steps left. */
    uint64_t repeats;
} gantry_program_info;

typedef struct gantry_plugin {
    uint32_t size;
    uint32_t abi_version;

    /* The plugin's own pointer to `symbol`, as the system's loader bound it, from which the host
     * proves which file got loaded. Null if the plugin does not link that library. Any thread. */
    const void*(GANTRY_CALL* bound_address)(const char* library, const char* symbol);

    /* Starts the driver and lists the devices. With none, answers GANTRY_UNAVAILABLE and says
     * why. Any thread. */
    gantry_status(GANTRY_CALL* enumerate)(const gantry_host* host,
                                          const gantry_device_visitor* visitor,
                                          gantry_error* error);

    /* Follows an `enumerate`. An unknown option is GANTRY_INVALID. Any thread. */
    gantry_status(GANTRY_CALL* open)(const gantry_host* host, uint32_t index,
                                     const gantry_option* options, uint32_t option_count,
                                     gantry_device** device, gantry_error* error);

    /* Waits and closes. Buffers and programs have been released. */
    void(GANTRY_CALL* close)(gantry_device* device);

    /* The static table of an extension in gantry/ext/, or null. `device` is null when the host
     * asks a plugin that offers functions instead of devices. Any thread. */
    const void*(GANTRY_CALL* get_extension)(gantry_device* device, const char* name);

    /* `bytes` is never 0. Memory is aligned to 16 bytes at least. The host pools buffers, so this
     * may be slow. `release` may come while launches that use the buffer are still under way. */
    gantry_status(GANTRY_CALL* allocate)(gantry_device* device, uint64_t bytes,
                                         gantry_buffer** buffer, gantry_error* error);
    void(GANTRY_CALL* release)(gantry_device* device, gantry_buffer* buffer);

    /* Both are done with the host's memory when they return. */
    gantry_status(GANTRY_CALL* write)(gantry_device* device, gantry_buffer* buffer, uint64_t offset,
                                      const void* source, uint64_t bytes, gantry_error* error);
    gantry_status(GANTRY_CALL* read)(gantry_device* device, gantry_buffer* buffer, uint64_t offset,
                                     void* destination, uint64_t bytes, gantry_error* error);

    /* Several calls of `compile` may run at the same time on one device. */
    gantry_status(GANTRY_CALL* compile)(gantry_device* device, const gantry_kernel* kernel,
                                        gantry_program** program, gantry_program_info* info,
                                        gantry_error* error);
    /* For programs from `compile` and from extensions; their launches may still be under way. */
    void(GANTRY_CALL* unload)(gantry_device* device, gantry_program* program);
    gantry_status(GANTRY_CALL* launch)(gantry_device* device, gantry_program* program,
                                       gantry_buffer* const* buffers, const gantry_scalar* scalars,
                                       gantry_error* error);

    /* Returns when all work is complete. */
    gantry_status(GANTRY_CALL* wait)(gantry_device* device, gantry_error* error);
} gantry_plugin;

#define GANTRY_PLUGIN_ENTRY_NAME "gantry_plugin_entry"
typedef const gantry_plugin*(GANTRY_CALL* gantry_plugin_entry_function)(uint32_t host_abi_version);

/* The one export. Returns a static table, or null if it cannot serve this host. */
GANTRY_EXPORT const gantry_plugin* GANTRY_CALL gantry_plugin_entry(uint32_t host_abi_version);

#ifdef __cplusplus
}
#endif

#endif
