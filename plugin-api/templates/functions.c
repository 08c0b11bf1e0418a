/* A Gantry plugin that offers one function for the CPU. A program calls it by name:
 *
 *     saxpy(2.0, x, y)
 *
 * For a GPU, write "cuda" or "opencl" as its "device" and queue the work on call->stream.
 * gantry/ext/functions.h has the rules. */
#include <gantry/ext/functions.h>
#include <string.h>

GANTRY_MANIFEST(
    "\"name\": \"@NAME@\", \"functions\": {"
    "    \"saxpy\": {\"device\": \"cpu\","
    "              \"args\": [\"a: float32\", \"x: in float32[]\", \"y: inout float32[]\"]}}");

/* The host has checked the arguments' types, but only the function knows what sizes it needs. */
static gantry_status GANTRY_CALL saxpy(const gantry_call* call, gantry_error* error) {
    const float a = call->arguments[0].number.f32;
    const float* x = call->arguments[1].elements;
    float* y = call->arguments[2].elements;
    const int64_t count = call->arguments[1].count;
    if (call->arguments[2].count != count) {
        return gantry_fail(error, GANTRY_INVALID, "x and y must have the same size");
    }
    for (int64_t i = 0; i < count; ++i) {
        y[i] += a * x[i];
    }
    return GANTRY_OK;
}

static gantry_function GANTRY_CALL find(const char* name) {
    return strcmp(name, "saxpy") == 0 ? saxpy : NULL;
}

static const void* GANTRY_CALL get_extension(gantry_device* device, const char* name) {
    static const gantry_ext_functions functions = {sizeof functions, find};
    (void)device;
    return strcmp(name, GANTRY_EXT_FUNCTIONS) == 0 ? &functions : NULL;
}

const gantry_plugin* GANTRY_CALL gantry_plugin_entry(uint32_t host_abi_version) {
    static const gantry_plugin table = {
        .size = sizeof table,
        .abi_version = GANTRY_ABI_VERSION,
        .get_extension = get_extension,
    };
    GANTRY_KEEP_MANIFEST();
    return host_abi_version >> 16 == GANTRY_ABI_MAJOR ? &table : NULL;
}
