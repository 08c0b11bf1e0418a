// The CPU plugin's edge: the ABI's tables. All work is complete when a call returns.
#include "gantry/plugin.hpp"

#include <charconv>
#include <cstring>
#include <string_view>

#include "engine.hpp"
#include "gantry/ext/interop.h"
#include "gantry/ext/listing.h"
#include "library/library.hpp"
#include "system/processor.hpp"

#ifdef GANTRY_HAS_COMPILER
#define GANTRY_CPU_LIBRARIES R"({"name": "mvec", "file": "libmvec.so.1", "driver": true})"
#else
#define GANTRY_CPU_LIBRARIES ""
#endif

GANTRY_MANIFEST(
    R"("name": "cpu", "priority": 0, "device_types": ["cpu"], "libraries": [)" GANTRY_CPU_LIBRARIES
    "]");

struct gantry_device {
    gantry::cpu::ThreadPool pool;
    std::unique_ptr<gantry::cpu::Engine> engine;
    bool has_libraries = true;
    std::vector<std::byte*> addresses;  // Of the current launch's buffers.
};

namespace gantry::cpu {
namespace {

using plugin::Failure;
using plugin::guarded;

constexpr int most_threads = 1024;
constexpr std::uint64_t most_arguments = 256;

const void* GANTRY_CALL bound_address(const char* /*library*/, const char* /*symbol*/) {
    return nullptr;
}

gantry_status GANTRY_CALL enumerate(const gantry_host* /*host*/,
                                    const gantry_device_visitor* visitor, gantry_error* error) {
    return guarded(error, [&] {
        const std::string name = processor_name();
        const std::uint64_t memory = usable_memory_bytes();
        const gantry_device_info info{.size = sizeof info,
                                      .type = GANTRY_DEVICE_CPU,
                                      .features = GANTRY_FEATURE_FLOAT64 |
                                                  GANTRY_FEATURE_EXACT_MATH |
                                                  GANTRY_FEATURE_HOST_MEMORY,
                                      .memory_bytes = memory,
                                      .max_buffer_bytes = memory,
                                      .max_arguments = most_arguments,
                                      .name = name.c_str()};
        visitor->device(visitor->context, &info);
        visitor->fact(visitor->context, "processor", "threads",
                      std::to_string(usable_processors()).c_str());
        visitor->fact(visitor->context, "processor", "engine",
                      can_compile() ? "compiler (AVX2)" : "interpreter");
    });
}

int parse_threads(const std::string& value) {
    int threads = 0;
    const char* const end = value.data() + value.size();
    if (std::from_chars(value.data(), end, threads).ptr != end || threads < 1 ||
        threads > most_threads) {
        throw Failure(GANTRY_INVALID, "the option \"threads\" must be a whole number from 1 to " +
                                          std::to_string(most_threads) + ", not " + value);
    }
    return threads;
}

bool parse_engine(std::string_view value) {
    if (value != "compiler" && value != "interpreter") {
        throw Failure(GANTRY_INVALID,
                      R"(the option "engine" must be "compiler" or "interpreter", not )" +
                          std::string(value));
    }
    if (value == "compiler" && !can_compile()) {
        throw Failure(GANTRY_UNSUPPORTED,
                      "the compiler needs a processor with AVX2 and a plugin built with AsmJit; "
                      "leave out the option \"engine\"");
    }
    return value == "compiler";
}

bool parse_libraries(std::string_view value) {
    if (value != "true" && value != "false") {
        throw Failure(GANTRY_INVALID,
                      R"(the option "libraries" must be true or false, not )" + std::string(value));
    }
    return value == "true";
}

gantry_status GANTRY_CALL open(const gantry_host* host, std::uint32_t index,
                               const gantry_option* options, std::uint32_t option_count,
                               gantry_device** device, gantry_error* error) {
    return guarded(error, [&] {
        if (index != 0) {
            throw Failure(GANTRY_INVALID, "the cpu plugin has only device 0");
        }
        int threads = usable_processors();
        bool compiles = can_compile();
        bool has_libraries = true;
        for (const gantry_option& option : std::span(options, option_count)) {
            const std::string name = option.name;
            if (name == "threads") {
                threads = parse_threads(option.value);
            } else if (name == "engine") {
                compiles = parse_engine(option.value);
            } else if (name == "libraries") {
                has_libraries = parse_libraries(option.value);
            } else {
                throw Failure(GANTRY_INVALID,
                              "the cpu plugin has no option \"" + name +
                                  R"("; it has "threads", "engine" and "libraries")");
            }
        }
        *device = new gantry_device{
            ThreadPool(threads),
            compiles ? make_compiling_engine(*host, threads) : make_interpreting_engine(),
            has_libraries};
    });
}

void GANTRY_CALL close(gantry_device* device) { delete device; }

gantry_status GANTRY_CALL allocate(gantry_device* /*device*/, std::uint64_t bytes,
                                   gantry_buffer** buffer, gantry_error* error) {
    return guarded(error, [&] {
        if (bytes > INT64_MAX) {
            throw std::bad_alloc();
        }
        Memory memory = allocate_memory(bytes);
        *buffer = new gantry_buffer{memory.get(), bytes, std::move(memory)};
    });
}

void GANTRY_CALL release(gantry_device* /*device*/, gantry_buffer* buffer) { delete buffer; }

gantry_status GANTRY_CALL write(gantry_device* /*device*/, gantry_buffer* buffer,
                                std::uint64_t offset, const void* source, std::uint64_t bytes,
                                gantry_error* /*error*/) {
    std::memcpy(buffer->data + offset, source, bytes);
    return GANTRY_OK;
}

gantry_status GANTRY_CALL read(gantry_device* /*device*/, gantry_buffer* buffer,
                               std::uint64_t offset, void* destination, std::uint64_t bytes,
                               gantry_error* /*error*/) {
    std::memcpy(destination, buffer->data + offset, bytes);
    return GANTRY_OK;
}

void hand_over(ProgramPtr made, gantry_program** program, gantry_program_info* info) {
    info->workspace_bytes = made->workspace_bytes;
    info->repeats = made->repeats;
    *program = made.release();
}

gantry_status GANTRY_CALL compile(gantry_device* device, const gantry_kernel* kernel,
                                  gantry_program** program, gantry_program_info* info,
                                  gantry_error* error) {
    return guarded(error, [&] {
        hand_over(device->engine->prepare(Kernel(*kernel), nullptr), program, info);
    });
}

void GANTRY_CALL unload(gantry_device* /*device*/, gantry_program* program) { delete program; }

gantry_status GANTRY_CALL launch(gantry_device* device, gantry_program* program,
                                 gantry_buffer* const* buffers, const gantry_scalar* scalars,
                                 gantry_error* error) {
    return guarded(error, [&] {
        const std::size_t count = program->buffer_count + (program->workspace_bytes != 0 ? 1 : 0);
        device->addresses.clear();
        for (const gantry_buffer* buffer : std::span(buffers, count)) {
            device->addresses.push_back(buffer->data);
        }
        const StandardRounding rounding;
        program->run({device->pool, device->addresses.data(), scalars, buffers});
    });
}

gantry_status GANTRY_CALL wait(gantry_device* /*device*/, gantry_error* /*error*/) {
    return GANTRY_OK;
}

gantry_status GANTRY_CALL wrap(gantry_device* /*device*/, void* address, std::uint64_t bytes,
                               gantry_buffer** buffer, gantry_error* error) {
    return guarded(error,
                   [&] { *buffer = new gantry_buffer{static_cast<std::byte*>(address), bytes}; });
}

void* GANTRY_CALL address(gantry_device* /*device*/, gantry_buffer* buffer) { return buffer->data; }

void* GANTRY_CALL stream(gantry_device* /*device*/) { return nullptr; }

gantry_status GANTRY_CALL list(gantry_device* device, const gantry_kernel* kernel,
                               const gantry_sink* text, gantry_error* error) {
    return guarded(error, [&] {
        std::string listing;
        device->engine->prepare(Kernel(*kernel), &listing);
        text->put(text->context, listing.data(), listing.size());
    });
}

// The table of an extension whose one function prepares a program from a description.
template <typename Table, auto Prepare>
const Table* library_table() {
    static constexpr Table table{
        sizeof table, [](gantry_device* /*device*/, const auto* description,
                         gantry_program** program, gantry_program_info* info, gantry_error* error) {
            return guarded(error, [&] { hand_over(Prepare(*description), program, info); });
        }};
    return &table;
}

const void* GANTRY_CALL get_extension(gantry_device* device, const char* name) {
    static constexpr gantry_ext_interop interop{sizeof interop, wrap, address, stream};
    static constexpr gantry_ext_listing listing{sizeof listing, list};
    const std::pair<std::string_view, const void*> tables[] = {
        {GANTRY_EXT_INTEROP, &interop},
        {GANTRY_EXT_LISTING, &listing},
#ifdef GANTRY_HAS_VECTOR_TYPES
        {GANTRY_EXT_MATMUL, library_table<gantry_ext_matmul, prepare_matmul>()},
        {GANTRY_EXT_FFT, library_table<gantry_ext_fft, prepare_fft>()},
#endif
        {GANTRY_EXT_SORT, library_table<gantry_ext_sort, prepare_sort>()},
        {GANTRY_EXT_SCAN, library_table<gantry_ext_scan, prepare_scan>()},
        {GANTRY_EXT_NONZERO, library_table<gantry_ext_nonzero, prepare_nonzero>()},
        {GANTRY_EXT_PUT, library_table<gantry_ext_put, prepare_put>()}};
    const bool has_libraries = device == nullptr || device->has_libraries;
    for (const auto& [known, table] : std::span(tables, has_libraries ? std::size(tables) : 2)) {
        if (known == name) {
            return table;
        }
    }
    return nullptr;
}

constexpr gantry_plugin table{.size = sizeof table,
                              .abi_version = GANTRY_ABI_VERSION,
                              .bound_address = bound_address,
                              .enumerate = enumerate,
                              .open = open,
                              .close = close,
                              .get_extension = get_extension,
                              .allocate = allocate,
                              .release = release,
                              .write = write,
                              .read = read,
                              .compile = compile,
                              .unload = unload,
                              .launch = launch,
                              .wait = wait};

}  // namespace
}  // namespace gantry::cpu

const gantry_plugin* GANTRY_CALL gantry_plugin_entry(std::uint32_t host_abi_version) {
    GANTRY_KEEP_MANIFEST();
    return host_abi_version >> 16 == GANTRY_ABI_MAJOR ? &gantry::cpu::table : nullptr;
}
