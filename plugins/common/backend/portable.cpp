#include "backend/portable.hpp"

#include <algorithm>
#include <bit>

namespace gantry::backend {
namespace {

constexpr std::string_view cuda_spellings = R"(
#define KERNEL extern "C" __global__ __launch_bounds__(THREADS)
#define FUNCTION __device__ __forceinline__
#define GLOBAL
#define SHARED __shared__
#define BARRIER __syncthreads()
#define THREAD ((int)threadIdx.x)
#define BLOCK ((i64)blockIdx.x)
#define FLOAT_INFINITY __int_as_float(0x7f800000)
typedef long long i64;
typedef unsigned long long u64;
typedef unsigned int u32;
)";

constexpr std::string_view opencl_spellings = R"(
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define KERNEL __kernel __attribute__((reqd_work_group_size(THREADS, 1, 1)))
#define FUNCTION static inline
#define GLOBAL __global
#define SHARED __local
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define THREAD ((int)get_local_id(0))
#define BLOCK ((i64)get_group_id(0))
#define FLOAT_INFINITY INFINITY
typedef long i64;
typedef ulong u64;
typedef uint u32;
)";

std::string element_type(const generator::Target& target, gantry_type type) {
    switch (type) {
        case GANTRY_INT32: return "int";
        case GANTRY_INT64: return "i64";
        case GANTRY_UINT32: return "u32";
        case GANTRY_UINT64: return "u64";
        case GANTRY_FLOAT32: return "float";
        case GANTRY_FLOAT64:
            if (!target.float64) {
                throw Failure(GANTRY_UNSUPPORTED, "the device has no float64");
            }
            return "double";
        default: throw Failure(GANTRY_INVALID, "the type must have 32 or 64 bits");
    }
}

}  // namespace

PortableKernels::PortableKernels(gantry_device& device, gantry_type type,
                                 std::initializer_list<Define> defines, std::string_view source,
                                 std::initializer_list<const char*> entries, std::int64_t threads)
    : threads_(threads) {
    const bool cuda = device.target.language == generator::Language::cuda;
    std::string text(cuda ? cuda_spellings : opencl_spellings);
    text += "typedef " + element_type(device.target, type) + " T;\n";
    text += "#define THREADS " + std::to_string(threads) + "\n";
    for (const auto& [name, value] : defines) {
        text.append("#define ").append(name).append(" ").append(value).append("\n");
    }
    text += source;

    std::vector<generator::Entry> described;
    for (const char* name : entries) {
        described.push_back({name, threads});
    }
    functions_ = device.build(text, {}, described);
    for (const FunctionPtr& function : functions_) {
        if (function->max_threads() < threads) {
            throw Failure(GANTRY_UNSUPPORTED, "a kernel needs larger blocks than the device runs");
        }
    }
}

void PortableKernels::launch(std::size_t entry, std::int64_t blocks,
                             std::initializer_list<Argument> arguments) const {
    functions_[entry]->launch({blocks, 1, 1}, {threads_, 1, 1}, arguments);
}

std::int64_t block_size(const gantry_device& device, std::int64_t wanted) {
    return std::bit_floor<std::uint64_t>(std::min(wanted, device.target.max_threads));
}

}  // namespace gantry::backend
