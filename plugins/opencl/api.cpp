#include "api.hpp"

namespace gantry::opencl {

std::string error_name(cl_int code) {
#define NAME(error) \
    case error: return #error
    switch (code) {
        NAME(CL_DEVICE_NOT_FOUND);
        NAME(CL_DEVICE_NOT_AVAILABLE);
        NAME(CL_COMPILER_NOT_AVAILABLE);
        NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAME(CL_OUT_OF_RESOURCES);
        NAME(CL_OUT_OF_HOST_MEMORY);
        NAME(CL_BUILD_PROGRAM_FAILURE);
        NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAME(CL_INVALID_VALUE);
        NAME(CL_INVALID_PLATFORM);
        NAME(CL_INVALID_DEVICE);
        NAME(CL_INVALID_COMMAND_QUEUE);
        NAME(CL_INVALID_MEM_OBJECT);
        NAME(CL_INVALID_BUILD_OPTIONS);
        NAME(CL_INVALID_KERNEL_NAME);
        NAME(CL_INVALID_ARG_SIZE);
        NAME(CL_INVALID_KERNEL_ARGS);
        NAME(CL_INVALID_WORK_GROUP_SIZE);
        NAME(CL_INVALID_WORK_ITEM_SIZE);
        NAME(CL_INVALID_BUFFER_SIZE);
        NAME(CL_INVALID_GLOBAL_WORK_SIZE);
        default: return "error " + std::to_string(code);
    }
#undef NAME
}

void check(cl_int code, const char* doing, gantry_status status) {
    if (code == CL_SUCCESS) {
        return;
    }
    // Drivers may allocate a buffer only at its first use, so any call can run out of memory.
    if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY) {
        status = GANTRY_OUT_OF_MEMORY;
    }
    const std::string message = std::string("OpenCL failed to ") + doing + ": " + error_name(code);
    switch (status) {
        case GANTRY_DEVICE_LOST: throw Failure(status, "device lost: " + message);
        case GANTRY_OUT_OF_MEMORY: throw Failure(status, "out of memory: " + message);
        default: throw Failure(status, message);
    }
}

}  // namespace gantry::opencl
