/* An OpenCL driver with one platform and DEVICE_COUNT GPUs that can be listed but not used. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <string.h>

#ifndef DEVICE_COUNT
#define DEVICE_COUNT 1
#endif
#ifndef EXTENSIONS
#define EXTENSIONS ""
#endif
#ifndef ON_PLATFORMS
#define ON_PLATFORMS
#endif
#ifndef ON_DEVICES
#define ON_DEVICES
#endif
#ifndef ON_DEVICE_INFO
#define ON_DEVICE_INFO
#endif

static cl_icd_dispatch dispatch;
static struct _cl_platform_id {
    cl_icd_dispatch* dispatch;
} platform = {&dispatch};
static struct _cl_device_id {
    cl_icd_dispatch* dispatch;
} device = {&dispatch};

static cl_int answer(const void* bytes, size_t size, size_t room, void* value, size_t* size_out) {
    if (size_out != NULL) {
        *size_out = size;
    }
    if (value != NULL) {
        memcpy(value, bytes, size < room ? size : room);
    }
    return CL_SUCCESS;
}

#define TEXT(words) answer(words, sizeof words, room, value, size)
#define VALUES(type, ...) \
    answer((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), room, value, size)

static cl_int platform_info(cl_platform_id self, cl_platform_info question, size_t room,
                            void* value, size_t* size) {
    switch (question) {
        case CL_PLATFORM_EXTENSIONS: return TEXT("cl_khr_icd");
        case CL_PLATFORM_VERSION: return TEXT("OpenCL 1.2");
        default: return TEXT("Fake");
    }
}

static cl_int device_ids(cl_platform_id self, cl_device_type type, cl_uint room,
                         cl_device_id* devices, cl_uint* count) {
    ON_DEVICES;
    if (count != NULL) {
        *count = DEVICE_COUNT;
    }
    if (devices != NULL) {
        *devices = &device;
    }
    return DEVICE_COUNT == 0 ? CL_DEVICE_NOT_FOUND : CL_SUCCESS;
}

static cl_int device_info(cl_device_id self, cl_device_info question, size_t room, void* value,
                          size_t* size) {
    ON_DEVICE_INFO;
    switch (question) {
        case CL_DEVICE_TYPE: return VALUES(cl_device_type, CL_DEVICE_TYPE_GPU);
        case CL_DEVICE_NAME: return TEXT("Fake GPU");
        case CL_DEVICE_VERSION: return TEXT("OpenCL 1.2");
        case CL_DEVICE_EXTENSIONS: return TEXT(EXTENSIONS);
        case CL_DEVICE_AVAILABLE:
        case CL_DEVICE_COMPILER_AVAILABLE: return VALUES(cl_bool, CL_TRUE);
#ifdef IDENTITY
        case CL_DEVICE_UUID_KHR:
        case CL_DEVICE_PCI_BUS_INFO_KHR: return VALUES(cl_uint, 0, IDENTITY, 0, 0);
#endif
        default: return CL_INVALID_VALUE;
    }
}

static cl_context create_context(const cl_context_properties* properties, cl_uint count,
                                 const cl_device_id* devices,
                                 void (*notify)(const char*, const void*, size_t, void*),
                                 void* data, cl_int* code) {
    *code = CL_DEVICE_NOT_AVAILABLE;
    return NULL;
}

static cl_int platform_ids(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
    ON_PLATFORMS;
    dispatch.clGetPlatformInfo = platform_info;
    dispatch.clGetDeviceIDs = device_ids;
    dispatch.clGetDeviceInfo = device_info;
    dispatch.clCreateContext = create_context;
    if (count != NULL) {
        *count = 1;
    }
    if (platforms != NULL) {
        *platforms = &platform;
    }
    return CL_SUCCESS;
}

EXPORT void* clGetExtensionFunctionAddress(const char* name) {
    if (strcmp(name, "clGetPlatformInfo") == 0) {
        return platform_info;
    }
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? platform_ids : NULL;
}
