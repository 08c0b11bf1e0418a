// A function for CUDA devices, compiled ahead by nvcc. Each thread loops for as long as its own
// number needs, where whole-array code must step them all until the slowest is done.
#include <gantry/ext/functions.h>

#include <cstring>

GANTRY_MANIFEST(R"("name": "collatz", "functions": {
    "collatz_steps": {"device": "cuda", "args": ["starts: in int64[]", "steps: out int32[]"]}})");

namespace {

__global__ void count_steps(const int64_t* starts, int32_t* steps, int64_t count) {
    const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count) {
        int32_t taken = 0;
        for (int64_t n = starts[i]; n > 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) {
            ++taken;
        }
        steps[i] = taken;
    }
}

gantry_status GANTRY_CALL collatz_steps(const gantry_call* call, gantry_error* error) {
    const gantry_argument& starts = call->arguments[0];
    const gantry_argument& steps = call->arguments[1];
    if (starts.count != steps.count) {
        return gantry_fail(error, GANTRY_INVALID, "starts and steps must have the same size");
    }
    count_steps<<<starts.count / 256 + 1, 256, 0, static_cast<cudaStream_t>(call->stream)>>>(
        static_cast<const int64_t*>(starts.elements), static_cast<int32_t*>(steps.elements),
        starts.count);
    const cudaError_t code = cudaGetLastError();
    return code == cudaSuccess ? GANTRY_OK
                               : gantry_fail(error, GANTRY_FAILED, cudaGetErrorString(code));
}

gantry_function GANTRY_CALL find(const char* name) {
    return std::strcmp(name, "collatz_steps") == 0 ? collatz_steps : nullptr;
}

const void* GANTRY_CALL get_extension(gantry_device* /*device*/, const char* name) {
    static const gantry_ext_functions functions{sizeof functions, find};
    return std::strcmp(name, GANTRY_EXT_FUNCTIONS) == 0 ? &functions : nullptr;
}

}  // namespace

const gantry_plugin* GANTRY_CALL gantry_plugin_entry(uint32_t host_abi_version) {
    GANTRY_KEEP_MANIFEST();
    static gantry_plugin table{sizeof table, GANTRY_ABI_VERSION};
    table.get_extension = get_extension;
    return host_abi_version >> 16 == GANTRY_ABI_MAJOR ? &table : nullptr;
}
