/* A plugin that lists DEVICES and can compile nothing, so that every job moves on from them.
 * A test scripts it by defining the macros below. */
#include <stddef.h>
#include <string.h>

#include "gantry/plugin.h"

#ifndef BOUND
#define BOUND NULL
#endif
#ifndef ON_ENTRY
#define ON_ENTRY
#endif
#ifndef ON_ENUMERATE
#define ON_ENUMERATE
#endif
#ifndef ON_OPEN
#define ON_OPEN
#endif
#ifndef ON_COMPILE
#define ON_COMPILE
#endif
#ifndef ON_LAUNCH
#define ON_LAUNCH
#endif
#ifndef ON_WAIT
#define ON_WAIT
#endif

static const char manifest[] = GANTRY_MANIFEST_MARKER MANIFEST;

/* The room at the end of each struct stands for the members of a later minor version. */
static struct {
    gantry_device_info info;
    char later[32];
} devices[] = {DEVICES};

static const void* bound_address(const char* library, const char* symbol) { return BOUND; }

static gantry_status enumerate(const gantry_host* host, const gantry_device_visitor* visitor,
                               gantry_error* error) {
    ON_ENUMERATE;
    for (size_t i = 0; i < sizeof devices / sizeof *devices; ++i) {
        visitor->device(visitor->context, &devices[i].info);
    }
    return GANTRY_OK;
}

static gantry_status open_device(const gantry_host* host, uint32_t index,
                                 const gantry_option* options, uint32_t option_count,
                                 gantry_device** device, gantry_error* error) {
    ON_OPEN;
    *device = (gantry_device*)&devices[index];
    return GANTRY_OK;
}

static void close_device(gantry_device* device) {}

static gantry_status allocate(gantry_device* device, uint64_t bytes, gantry_buffer** buffer,
                              gantry_error* error) {
    *buffer = calloc(bytes, 1);
    return GANTRY_OK;
}

static void release(gantry_device* device, gantry_buffer* buffer) { free(buffer); }

static gantry_status write_buffer(gantry_device* device, gantry_buffer* buffer, uint64_t offset,
                                  const void* source, uint64_t bytes, gantry_error* error) {
    memcpy((char*)buffer + offset, source, bytes);
    return GANTRY_OK;
}

static gantry_status read_buffer(gantry_device* device, gantry_buffer* buffer, uint64_t offset,
                                 void* destination, uint64_t bytes, gantry_error* error) {
    memcpy(destination, (char*)buffer + offset, bytes);
    return GANTRY_OK;
}

static gantry_status compile(gantry_device* device, const gantry_kernel* kernel,
                             gantry_program** program, gantry_program_info* info,
                             gantry_error* error) {
    *program = (gantry_program*)device;
    ON_COMPILE;
    return gantry_fail(error, GANTRY_UNSUPPORTED, ((gantry_device_info*)device)->name);
}

static void unload(gantry_device* device, gantry_program* program) {}

static gantry_status launch(gantry_device* device, gantry_program* program,
                            gantry_buffer* const* buffers, const gantry_scalar* scalars,
                            gantry_error* error) {
    ON_LAUNCH;
    return GANTRY_OK;
}

static gantry_status wait_for(gantry_device* device, gantry_error* error) {
    ON_WAIT;
    return GANTRY_OK;
}

static struct {
    gantry_plugin table;
    char later[32];
} plugin = {{sizeof(gantry_plugin), GANTRY_ABI_VERSION, bound_address, enumerate, open_device,
             close_device, NULL, allocate, release, write_buffer, read_buffer, compile, unload,
             launch, wait_for}};

const gantry_plugin* gantry_plugin_entry(uint32_t host_abi_version) {
    const char* volatile kept = manifest;
    ON_ENTRY;
    return &plugin.table;
}
