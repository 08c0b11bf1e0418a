// Runs a program on a device that accepts everything and holds no data.
#include <algorithm>

#include "engine/program_run.hpp"
#include "gantry/ext/fft.h"
#include "gantry/ext/matmul.h"
#include "gantry/ext/scan.h"
#include "gantry/ext/sort.h"

namespace gantry {
namespace {

// A program that has not ended after this many reports of progress is left there.
constexpr std::int64_t most_reports = 20'000;
// A kernel over one element that is launched this often shows a loop over elements.
constexpr std::int64_t many_launches = 100;

struct Unforeseeable {};

template <typename Description>
gantry_status GANTRY_CALL accept(gantry_device* /*device*/, const Description* description,
                                 gantry_program** /*program*/, gantry_program_info* info,
                                 gantry_error* /*error*/) {
    if constexpr (std::is_same_v<Description, gantry_kernel>) {
        info->repeats = description->repeats.value.u;
    }
    return GANTRY_OK;
}

const void* GANTRY_CALL library_extension(gantry_device* /*device*/, const char* name) {
    static constexpr gantry_ext_matmul matmul{sizeof matmul, accept};
    static constexpr gantry_ext_fft fft{sizeof fft, accept};
    static constexpr gantry_ext_sort sort{sizeof sort, accept};
    static constexpr gantry_ext_scan scan{sizeof scan, accept};
    static const std::map<std::string_view, const void*> tables = {{GANTRY_EXT_MATMUL, &matmul},
                                                                   {GANTRY_EXT_FFT, &fft},
                                                                   {GANTRY_EXT_SORT, &sort},
                                                                   {GANTRY_EXT_SCAN, &scan}};
    const auto found = tables.find(name);
    return found != tables.end() ? found->second : nullptr;
}

gantry_plugin dry_plugin() {
    constexpr auto ignore = [](auto...) {};
    constexpr auto succeed = [](auto...) -> gantry_status { return GANTRY_OK; };
    return {.close = ignore,
            .get_extension = library_extension,
            .allocate = succeed,
            .release = ignore,
            .write = succeed,
            .read = [](auto...) -> gantry_status { throw Unforeseeable{}; },
            .compile = accept,
            .unload = ignore,
            .launch = succeed,
            .wait = succeed};
}

std::vector<std::string> hints_from(const std::vector<KernelSummary>& kernels) {
    std::vector<std::string> hints;
    for (const KernelSummary& kernel : kernels) {
        if (kernel.shape.empty() && !kernel.lines.empty() &&
            (kernel.kind == "loop" || kernel.launches >= many_launches)) {
            hints.push_back(text("line ", kernel.lines.back(),
                                 " works on one element in each step of a loop, which leaves the "
                                 "device idle; write it on whole arrays if you can"));
        }
    }
    return hints;
}

}  // namespace

Forecast forecast(const lang::Module& module, const std::map<std::string, ArrayType>& inputs,
                  ExecutionOptions options) {
    Device device(dry_plugin(), nullptr,
                  {.id = "no device",
                   .features = GANTRY_FEATURE_FLOAT64 | GANTRY_FEATURE_EXACT_MATH,
                   .memory_bytes = UINT64_MAX,
                   .max_buffer_bytes = UINT64_MAX,
                   .max_arguments = 128});
    std::int64_t reports = 0;
    options.callbacks = {.progress = [&](std::int64_t /*done*/, std::int64_t /*total*/) {
        if (++reports > most_reports) {
            throw Unforeseeable{};
        }
    }};
    DeviceBackend backend(device, options);
    backend.run_without_data();

    Forecast result;
    DeviceArrays arrays;
    for (const auto& [name, type] : inputs) {
        arrays[name] = {type.dtype, type.shape,
                        device.allocate(element_count(type.shape) * byte_size(type.dtype))};
    }
    const lang::Session session(backend, module.source, options.fuse);
    try {
        for (const auto& [name, array] :
             run_program(module, liveness_for(module, options), options, std::move(arrays))) {
            result.outputs.emplace(name, ArrayType{array.dtype, array.shape});
        }
    } catch (const Unforeseeable&) {
        result.stopped_at_line = session.place().line;
    }
    result.kernels = backend.kernels().summaries();
    result.peak_bytes = device.peak_bytes();
    result.hints = hints_from(result.kernels);
    return result;
}

}  // namespace gantry
