// The libraries that the host finds for the CUDA plugin, and where NVIDIA's installers put them.
#pragma once

#include "gantry/manifest.h"

#define MAJOR GANTRY_QUOTE(GANTRY_CUDA_MAJOR)

// cuFFT's own version is one behind the toolkit's.
#if GANTRY_CUDA_MAJOR == 12
#define CUFFT_MAJOR "11"
#elif GANTRY_CUDA_MAJOR == 13
#define CUFFT_MAJOR "12"
#else
#error "Gantry knows the libraries of CUDA 12 and 13"
#endif

// clang-format off
#ifdef _WIN32
#define FILE_NAME(linux_name, windows_name) "\"file\": \"" windows_name "\""
#define PREFIXES R"("${ProgramFiles}/NVIDIA GPU Computing Toolkit/CUDA/v)" MAJOR R"(.*")"
#define FOLDERS R"("bin/x64", "bin", "Library/bin/x64", "Library/bin", )" \
                R"("nvidia/cu)" MAJOR R"(/bin/x86_64", "nvidia/*/bin")"
#else
#define FILE_NAME(linux_name, windows_name) "\"file\": \"" linux_name "\""
#define PREFIXES R"("/usr/local/cuda", "/usr/local/cuda-)" MAJOR R"(*", "/opt/cuda")"
#define FOLDERS R"("lib64", "lib", "targets/x86_64-linux/lib", "nvidia/*/lib")"
#endif

#if GANTRY_CUDA_STATIC_RUNTIME
#define CUDART_FILE R"("static": true)"
#else
#define CUDART_FILE R"("toolkit": true, )" \
                    FILE_NAME("libcudart.so." MAJOR, "cudart64_" MAJOR ".dll")
#endif

#define CURE(what) R"("cure": "install )" what " of CUDA " MAJOR \
                   R"(, or name its folder in the configuration's library_dirs")"

GANTRY_MANIFEST(
    R"("name": "cuda", "priority": 100, "device_types": ["gpu"], "variant": )" MAJOR R"(,
    "search": {"variables": ["CUDA_PATH", "CUDA_HOME"],
               "prefixes": [)" PREFIXES R"(], "folders": [)" FOLDERS R"(]},
    "libraries": [
      {"name": "driver", "driver": true, "exports": ["cuInit", "cuDriverGetVersion"],
       )" FILE_NAME("libcuda.so.1", "nvcuda.dll") R"(, "cure": "install NVIDIA's driver"},
      {"name": "cudart", "needs": ["driver"], )" CUDART_FILE ", " CURE("the runtime") R"(,
       "version": {"function": "cudaRuntimeGetVersion", "form": "packed", "major": )" MAJOR R"(}},
      {"name": "nvrtc-builtins", "toolkit": true, )" CURE("NVRTC") ", "
       FILE_NAME("libnvrtc-builtins.so." MAJOR ".*", "nvrtc-builtins64_" MAJOR "*.dll") R"(},
      {"name": "nvrtc", "toolkit": true, "needs": ["nvrtc-builtins"], )" CURE("NVRTC") ", "
       FILE_NAME("libnvrtc.so." MAJOR, "nvrtc64_" MAJOR "0_0.dll") R"(,
       "exports": ["nvrtcCompileProgram", "nvrtcGetCUBIN"],
       "version": {"function": "nvrtcVersion", "form": "pair", "major": )" MAJOR R"(}},
      {"name": "cublasLt", "toolkit": true, "optional": true, )" CURE("cuBLAS") ", "
       FILE_NAME("libcublasLt.so." MAJOR, "cublasLt64_" MAJOR ".dll") R"(,
       "version": {"function": "cublasLtGetVersion", "form": "value", "steps": [10000, 100],
                   "major": )" MAJOR R"(}},
      {"name": "cublas", "toolkit": true, "optional": true, "needs": ["cublasLt"],
       "exports": ["cublasGemmEx_64", "cublasGemmStridedBatchedEx_64"], )" CURE("cuBLAS") ", "
       FILE_NAME("libcublas.so." MAJOR, "cublas64_" MAJOR ".dll") R"(},
      {"name": "nvJitLink", "toolkit": true, "optional": true, )" CURE("nvJitLink") ", "
       FILE_NAME("libnvJitLink.so." MAJOR, "nvJitLink_" MAJOR "0_0.dll") R"(},
      {"name": "cufft", "toolkit": true, "optional": true, "needs": ["nvrtc", "nvJitLink"],
       "exports": ["cufftMakePlanMany64", "cufftXtExec"], )" CURE("cuFFT") ", "
       FILE_NAME("libcufft.so." CUFFT_MAJOR, "cufft64_" CUFFT_MAJOR ".dll") R"(,
       "version": {"function": "cufftGetVersion", "form": "packed", "steps": [1000, 100],
                   "major": )" CUFFT_MAJOR "}}]");
// clang-format on
