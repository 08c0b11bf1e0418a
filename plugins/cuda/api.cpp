#include "api.hpp"

namespace gantry::cuda {
namespace {

gantry_status status_of(cudaError_t code) {
    switch (code) {
        case cudaErrorMemoryAllocation: return GANTRY_OUT_OF_MEMORY;
        case cudaErrorDevicesUnavailable:
        case cudaErrorSystemNotReady: return GANTRY_UNAVAILABLE;
        case cudaErrorNoKernelImageForDevice:
        case cudaErrorUnsupportedPtxVersion:
        case cudaErrorJitCompilerNotFound: return GANTRY_UNSUPPORTED;
        // After any of these, every call on the context fails.
        case cudaErrorIllegalAddress:
        case cudaErrorIllegalInstruction:
        case cudaErrorMisalignedAddress:
        case cudaErrorInvalidAddressSpace:
        case cudaErrorInvalidPc:
        case cudaErrorHardwareStackError:
        case cudaErrorAssert:
        case cudaErrorLaunchFailure:
        case cudaErrorLaunchTimeout:
        case cudaErrorECCUncorrectable:
        case cudaErrorContextIsDestroyed: return GANTRY_DEVICE_LOST;
        default: return GANTRY_FAILED;
    }
}

}  // namespace

void check(cudaError_t code, std::string_view doing) {
    if (code == cudaSuccess) {
        return;
    }
    cudaGetLastError();  // Or a library would later take this error for its own.
    const gantry_status status = status_of(code);
    const std::string cause =
        std::string(cudaGetErrorString(code)) + " (CUDA error " + std::to_string(code) + ")";
    // A kernel's fault surfaces in whichever call comes next, so that call is not to blame.
    throw Failure(status, status == GANTRY_DEVICE_LOST
                              ? "device lost: " + cause
                              : "failed to " + std::string(doing) + ": " + cause);
}

// The driver and cudart number their errors alike.
void check(CUresult code, std::string_view doing) { check(static_cast<cudaError_t>(code), doing); }

void* Library::symbol(const char* function) const {
    char message[2048];
    gantry_error error{message, sizeof message};
    void* address = nullptr;
    if (host.library_symbol(host.context, name, function, &address, &error) != GANTRY_OK) {
        throw Failure(if_missing, message);
    }
    return address;
}

}  // namespace gantry::cuda
