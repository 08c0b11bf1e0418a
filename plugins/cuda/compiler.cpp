#include "compiler.hpp"

#include <nvrtc.h>

#include "backend/table.hpp"

namespace gantry::cuda {
namespace {

struct Nvrtc {
    Library library;
    GANTRY_IMPORT(nvrtcVersion);
    GANTRY_IMPORT(nvrtcGetErrorString);
    GANTRY_IMPORT(nvrtcGetNumSupportedArchs);
    GANTRY_IMPORT(nvrtcGetSupportedArchs);
    GANTRY_IMPORT(nvrtcCreateProgram);
    GANTRY_IMPORT(nvrtcDestroyProgram);
    GANTRY_IMPORT(nvrtcAddNameExpression);
    GANTRY_IMPORT(nvrtcCompileProgram);
    GANTRY_IMPORT(nvrtcGetProgramLogSize);
    GANTRY_IMPORT(nvrtcGetProgramLog);
    GANTRY_IMPORT(nvrtcGetLoweredName);
    GANTRY_IMPORT(nvrtcGetCUBINSize);
    GANTRY_IMPORT(nvrtcGetCUBIN);
    GANTRY_IMPORT(nvrtcGetPTXSize);
    GANTRY_IMPORT(nvrtcGetPTX);

    void check(nvrtcResult code) const {
        if (code != NVRTC_SUCCESS) {
            throw Failure(GANTRY_COMPILE_FAILED,
                          std::string("NVRTC failed: ") + nvrtcGetErrorString(code));
        }
    }

    template <typename GetSize, typename Get>
    std::string product(nvrtcProgram program, GetSize get_size, Get get) const {
        std::size_t size = 0;
        check(get_size(program, &size));
        std::string bytes(size, '\0');
        check(get(program, bytes.data()));
        return bytes;
    }

    [[nodiscard]] bool is_at_least(std::pair<int, int> wanted) const {
        std::pair<int, int> version;
        check(nvrtcVersion(&version.first, &version.second));
        return version >= wanted;
    }

    // The newest that is not newer than the GPU.
    [[nodiscard]] int architecture_for(std::int64_t capability) const {
        int count = 0;
        check(nvrtcGetNumSupportedArchs(&count));
        std::vector<int> supported(count);
        check(nvrtcGetSupportedArchs(supported.data()));
        int best = 0;
        for (const int architecture : supported) {
            best = architecture <= capability ? std::max(best, architecture) : best;
        }
        return best;
    }
};

// NVRTC has no headers. These are the ones that kernels written for nvcc include out of habit.
constexpr const char* fixed_width_integers = R"(#pragma once
typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long long int64_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned int uint32_t;
typedef unsigned long long uint64_t;
namespace std { using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::size_t; }
namespace std { using ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t; }
)";
constexpr const char* header_names[] = {"stdint.h", "cstdint", "math.h",
                                        "stdio.h",  "cuda.h",  "cuda_runtime.h"};
constexpr const char* header_texts[] = {
    fixed_width_integers, "#include <stdint.h>\n", "", "", "", ""};

Binary run_nvrtc(const Nvrtc& nvrtc, const Gpu& gpu, const Compilation& compilation) {
    // A cubin loads on every driver of the major version, where PTX needs one as new as NVRTC.
    const int architecture = nvrtc.architecture_for(gpu.target.compute_capability);
    const bool cubin = architecture / 10 == gpu.target.compute_capability / 10;
    const std::string target =
        (cubin ? "-arch=sm_" : "-arch=compute_") + std::to_string(architecture);
    std::vector<const char*> options{target.c_str(), "--no-source-include"};
    if (compilation.minimal && nvrtc.is_at_least({12, 4})) {
        options.push_back("--minimal");
    }
    if (nvrtc.is_at_least({12, 9})) {
        options.push_back("--no-cache");  // The host has one.
    }
    for (const std::string& option : compilation.options) {
        options.push_back(option.c_str());
    }

    nvrtcProgram program = nullptr;
    nvrtc.check(nvrtc.nvrtcCreateProgram(&program, compilation.source.c_str(), "kernel.cu",
                                         std::size(header_names), header_texts, header_names));
    const std::unique_ptr<nvrtcProgram, decltype(nvrtc.nvrtcDestroyProgram)> owner(
        &program, nvrtc.nvrtcDestroyProgram);
    for (const std::string& entry : compilation.entries) {
        nvrtc.check(nvrtc.nvrtcAddNameExpression(program, entry.c_str()));
    }
    if (nvrtc.nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data()) !=
        NVRTC_SUCCESS) {
        throw Failure(GANTRY_COMPILE_FAILED, nvrtc.product(program, nvrtc.nvrtcGetProgramLogSize,
                                                           nvrtc.nvrtcGetProgramLog));
    }

    Binary binary;
    for (const std::string& entry : compilation.entries) {
        const char* symbol = nullptr;
        nvrtc.check(nvrtc.nvrtcGetLoweredName(program, entry.c_str(), &symbol));
        binary.symbols.emplace_back(symbol);
    }
    binary.image = cubin ? nvrtc.product(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN)
                         : nvrtc.product(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX);
    return binary;
}

std::string lines(const std::vector<std::string>& items) {
    std::string text;
    for (const std::string& item : items) {
        text += item + '\n';
    }
    return text;
}

// A cache entry is the symbols, a line each, and then the image.
Binary unpacked(std::string entry, std::size_t symbol_count) {
    Binary binary;
    for (std::size_t i = 0; i < symbol_count; ++i) {
        const std::size_t end = entry.find('\n');
        binary.symbols.push_back(entry.substr(0, end));
        entry.erase(0, end + 1);
    }
    binary.image = std::move(entry);
    return binary;
}

}  // namespace

Binary compile(const gantry_host& host, const Gpu& gpu, const Compilation& compilation) {
    // The host adds the identity of NVRTC's file to every key.
    const std::string key =
        lines({std::to_string(gpu.target.compute_capability), std::to_string(gpu.driver_version),
               lines(compilation.options), lines(compilation.entries), compilation.source});
    if (std::string entry = backend::read_cache(host, key); !entry.empty()) {
        return unpacked(std::move(entry), compilation.entries.size());
    }
    Binary binary = run_nvrtc(Nvrtc{{host, "nvrtc"}}, gpu, compilation);
    if (compilation.cached) {
        backend::write_cache(host, key, lines(binary.symbols) + binary.image);
    }
    return binary;
}

}  // namespace gantry::cuda
