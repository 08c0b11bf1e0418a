#include "generator/dialect.hpp"

namespace gantry::generator {
namespace {

constexpr Definition cuda_definitions[] = {
    {"", R"(typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32;
typedef unsigned long long u64; typedef float f32; typedef double f64;
#define GLOBAL
#define LOCAL
#define FUNCTION static __device__ __forceinline__
#define THREAD threadIdx.x
#define BLOCK blockIdx.x
#define BLOCKS gridDim.x
#define BARRIER __syncthreads())"},
    {"WAIT_FOR_EARLIER_LAUNCH",
     R"(#define WAIT_FOR_EARLIER_LAUNCH asm volatile("griddepcontrol.wait;" ::: "memory"))"},
    {"SHARED", "#define SHARED __shared__"},
    {"Vector", "template <class T, int N> struct alignas(sizeof(T) * N) Vector { T lane[N]; };"},
    {"f32_from_bits", "#define f32_from_bits __uint_as_float"},
    {"f32_to_bits", "#define f32_to_bits __float_as_uint"},
    {"f64_from_bits", "#define f64_from_bits(x) __longlong_as_double((i64)(x))"},
    {"f64_to_bits", "#define f64_to_bits(x) (u64)__double_as_longlong(x)"},
    {"mul_hi", "#define mul_hi __umulhi"},
    {"atomic_sum_u32", "#define atomic_sum_u32 atomicAdd"},
    {"atomic_sum_u64", "#define atomic_sum_u64 atomicAdd"},
    {"atomic_sum_f32", "#define atomic_sum_f32 atomicAdd"},
    {"atomic_sum_f64", "#define atomic_sum_f64 atomicAdd"},
    {"shared_sum_u32", "#define shared_sum_u32 atomicAdd"},
    {"shared_sum_u64", "#define shared_sum_u64 atomicAdd"},
    {"shared_sum_f32", "#define shared_sum_f32 atomicAdd"},
    {"shared_sum_f64", "#define shared_sum_f64 atomicAdd"},
    {"atomic_max_i32", "#define atomic_max_i32 atomicMax"},
    {"atomic_max_u32", "#define atomic_max_u32 atomicMax"},
    {"atomic_max_i64", "#define atomic_max_i64 atomicMax"},
    {"atomic_max_u64", "#define atomic_max_u64 atomicMax"},
};

constexpr Definition opencl_definitions[] = {
    {"f64", "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\ntypedef double f64;"},
    {"atom_", "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable"},
    {"", R"(typedef char i8; typedef short i16; typedef int i32; typedef long i64;
typedef uchar u8; typedef ushort u16; typedef uint u32; typedef ulong u64; typedef float f32;
#define GLOBAL __global
#define LOCAL __local
#define RESTRICT restrict
#define FUNCTION static inline
#define THREAD (u32)get_local_id(0)
#define BLOCK (u32)get_group_id(0)
#define BLOCKS (u32)get_num_groups(0)
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE))"},
    {"SHARED", "#define SHARED __local"},
    {"VECTOR", R"(#define VECTOR(type, width) type##_times(width)
#define i8_times(n) char##n
#define i16_times(n) short##n
#define i32_times(n) int##n
#define i64_times(n) long##n
#define u8_times(n) uchar##n
#define u16_times(n) ushort##n
#define u32_times(n) uint##n
#define u64_times(n) ulong##n
#define f32_times(n) float##n)"},
    {"VECTOR(f64", "#define f64_times(n) double##n"},
    {"f32_from_bits", "#define f32_from_bits as_float"},
    {"f32_to_bits", "#define f32_to_bits as_uint"},
    {"f64_from_bits", "#define f64_from_bits as_double"},
    {"f64_to_bits", "#define f64_to_bits as_ulong"},
    {"SWAP_IN", R"(#define SWAP_IN(name, space, type, word, swap, update) \
FUNCTION void name(space type* p, type x) { \
  word old, seen = swap((volatile space word*)p, (word)0, (word)0); \
  do { old = seen; seen = swap((volatile space word*)p, old, update); } while (seen != old); \
})"},
    {"atomic_sum_u32", "#define atomic_sum_u32 atomic_add"},
    {"atomic_sum_u64", "#define atomic_sum_u64 atom_add"},
    {"shared_sum_u32", "#define shared_sum_u32 atomic_add"},
    {"shared_sum_u64", "#define shared_sum_u64 atom_add"},
    {"shared_sum_f32",
     "SWAP_IN(shared_sum_f32, LOCAL, f32, u32, atomic_cmpxchg, as_uint(as_float(old) + x))"},
    {"shared_sum_f64",
     "SWAP_IN(shared_sum_f64, LOCAL, f64, u64, atom_cmpxchg, as_ulong(as_double(old) + x))"},
    {"atomic_max_i32", "#define atomic_max_i32 atomic_max"},
    {"atomic_max_u32", "#define atomic_max_u32 atomic_max"},
    {"atomic_max_i64", "SWAP_IN(atomic_max_i64, GLOBAL, i64, i64, atom_cmpxchg, max(old, x))"},
    {"atomic_max_u64", "SWAP_IN(atomic_max_u64, GLOBAL, u64, u64, atom_cmpxchg, max(old, x))"},
};

constexpr Definition portable_opencl_definitions[] = {
    {"atomic_sum_f32",
     "SWAP_IN(atomic_sum_f32, GLOBAL, f32, u32, atomic_cmpxchg, as_uint(as_float(old) + x))"},
    {"atomic_sum_f64",
     "SWAP_IN(atomic_sum_f64, GLOBAL, f64, u64, atom_cmpxchg, as_ulong(as_double(old) + x))"},
};

constexpr Definition nvidia_opencl_definitions[] = {
    {"atomic_sum_f32", R"(FUNCTION void atomic_sum_f32(GLOBAL f32* p, f32 x) {
  asm volatile("red.global.add.f32 [%0], %1;" :: "l"(p), "f"(x) : "memory");
})"},
    {"atomic_sum_f64", R"(FUNCTION void atomic_sum_f64(GLOBAL f64* p, f64 x) {
  asm volatile("red.global.add.f64 [%0], %1;" :: "l"(p), "d"(x) : "memory");
})"},
    {"rounded_product_f32", R"(FUNCTION f32 rounded_product_f32(f32 a, f32 b) {
  f32 r; asm("mul.rn.f32 %0, %1, %2;" : "=f"(r) : "f"(a), "f"(b)); return r;
})"},
    {"rounded_product_f64", R"(FUNCTION f64 rounded_product_f64(f64 a, f64 b) {
  f64 r; asm("mul.rn.f64 %0, %1, %2;" : "=d"(r) : "d"(a), "d"(b)); return r;
})"},
};

// Both languages take inline PTX on NVIDIA's GPUs.
constexpr Definition ptx_definitions[] = {
    {"FENCE", R"(#define FENCE asm volatile("fence.acq_rel.gpu;" ::: "memory"))"},
    {"shuffle_u32", R"(FUNCTION u32 shuffle_u32(u32 x, u32 lane) {
  u32 r;
  asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(r) : "r"(x), "r"(lane));
  return r;
})"},
    {"shuffle_u64", R"(FUNCTION u64 shuffle_u64(u64 x, u32 lane) {
  return (u64)shuffle_u32((u32)(x >> 32), lane) << 32 | shuffle_u32((u32)x, lane);
})"},
    {"within", "#define within(x, low, high) ((fabs(x) >= low) & (fabs(x) <= high))"},
    {"quick_root", R"(FUNCTION f32 quick_root(f32 x) {
  f32 y; asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  const f32 guess = x * y;
  return fma(fma(-guess, guess, x), y * 0.5f, guess);
})"},
    {"quick_inverse", R"(FUNCTION f32 quick_inverse(f32 x) {
  f32 y; asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return fma(y, fma(-x, y, 1.0f), y);
})"},
    {"quick_quotient", R"(FUNCTION f32 quick_quotient(f32 a, f32 b) {
  const f32 y = quick_inverse(b), guess = a * y;
  return fma(fma(-b, guess, a), y, guess);
})"},
    {"least_f32", R"(FUNCTION f32 least_f32(f32 a, f32 b) {
  f32 r; asm("min.NaN.f32 %0, %1, %2;" : "=f"(r) : "f"(a), "f"(b)); return r;
})"},
    {"greatest_f32", R"(FUNCTION f32 greatest_f32(f32 a, f32 b) {
  f32 r; asm("max.NaN.f32 %0, %1, %2;" : "=f"(r) : "f"(a), "f"(b)); return r;
})"},
};

void define(Dialect& dialect, std::span<const Definition> definitions) {
    dialect.definitions.insert(dialect.definitions.end(), definitions.begin(), definitions.end());
}

Dialect cuda(const Target& target, bool fast_math) {
    Dialect dialect{
        .header = R"(extern "C" __global__ void __launch_bounds__($0) $1)",
        .static_shared = "__shared__ __align__(16) u64 shared[$0];",
        .dynamic_shared = "extern __shared__ __align__(16) u64 shared[];",
        .vector_type = "Vector<$0, $1>",
        .vector_lane = "$0.lane[$1]",
        .vector_value = "$0{{$1}}",
        // --use_fast_math would also give up the special values of pow, sin and others.
        .options = fast_math ? std::vector<std::string>{"--prec-div=false", "--prec-sqrt=false"}
                             : std::vector<std::string>{"--fmad=false"}};
    // A load through a restricted pointer may be moved ahead of the wait for the earlier launch.
    dialect.definitions.push_back(
        {"", target.overlaps_launches ? "#define RESTRICT" : "#define RESTRICT __restrict__"});
    define(dialect, cuda_definitions);
    return dialect;
}

Dialect opencl(const Target& target, bool fast_math) {
    Dialect dialect{
        .header = "__kernel __attribute__((reqd_work_group_size($0, 1, 1))) void $1",
        .static_shared = "__local u64 shared[$0] __attribute__((aligned(16)));",
        .vector_type = "VECTOR($0, $1)",
        .vector_lane = "$0.s$2",
        .vector_value = "($0)($1)",
        // Some drivers print warnings on the process's standard error.
        .options = {"-cl-std=CL1.2", "-w",
                    fast_math ? "-cl-mad-enable" : "-cl-fp32-correctly-rounded-divide-sqrt"}};
    if (!fast_math) {
        dialect.definitions.push_back({"", "#pragma OPENCL FP_CONTRACT OFF"});
    }
    define(dialect, opencl_definitions);
    if (has_ptx(target)) {
        define(dialect, nvidia_opencl_definitions);
    } else {
        define(dialect, portable_opencl_definitions);
    }
    return dialect;
}

}  // namespace

Dialect dialect_for(const Target& target, bool fast_math, int64_t registers) {
    const bool is_cuda = target.language == Language::cuda;
    Dialect dialect = is_cuda ? cuda(target, fast_math) : opencl(target, fast_math);
    if (has_ptx(target)) {
        define(dialect, ptx_definitions);
    }
    if (registers != 0 && is_cuda) {
        dialect.header = R"(extern "C" __global__ void __launch_bounds__($0, $2) $1)";
    } else if (registers != 0 && has_ptx(target)) {
        dialect.options.push_back(fill("-cl-nv-maxrregcount=$0", registers));
    }
    return dialect;
}

std::string prelude(const Dialect& dialect, const std::string& source) {
    std::string text;
    for (size_t index = dialect.definitions.size(); index-- > 0;) {
        const Definition& definition = dialect.definitions[index];
        if (source.find(definition.name) != std::string::npos ||
            text.find(definition.name) != std::string::npos) {
            text.insert(0, definition.text + std::string("\n"));
        }
    }
    return text;
}

}  // namespace gantry::generator
