// CUDA's errors as exceptions, and its libraries as the host finds them.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <string_view>

#include "backend/owned.hpp"
#include "gantry/plugin.hpp"

namespace gantry::cuda {

using backend::Owned;
using plugin::Failure;

// Each throws unless `code` is success. `doing` completes "failed to ...".
void check(cudaError_t code, std::string_view doing);
void check(CUresult code, std::string_view doing);

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;

// A library of the manifest that the plugin does not link. The first symbol loads it.
struct Library {
    const gantry_host& host;
    const char* name;
    gantry_status if_missing = GANTRY_UNAVAILABLE;

    [[nodiscard]] void* symbol(const char* function) const;
};

// In a struct with a Library `library`, a member that is called as the function itself is.
#define GANTRY_IMPORT(function)                                               \
    decltype(&::function) function = /* NOLINT(bugprone-macro-parentheses) */ \
        reinterpret_cast<decltype(&::function)>(library.symbol(GANTRY_QUOTE(function)))

// What cudart lacks before 12.8: loading and launching code that was compiled at run time.
struct Driver {
    Library library;
    GANTRY_IMPORT(cuCtxGetCurrent);
    GANTRY_IMPORT(cuCtxSetCurrent);
    GANTRY_IMPORT(cuModuleLoadData);
    GANTRY_IMPORT(cuModuleUnload);
    GANTRY_IMPORT(cuModuleGetFunction);
    GANTRY_IMPORT(cuFuncGetAttribute);
    GANTRY_IMPORT(cuFuncSetAttribute);
    GANTRY_IMPORT(cuLaunchKernelEx);
};

}  // namespace gantry::cuda
