#include "backend/table.hpp"

#include "backend/programs.hpp"
#include "gantry/ext/interop.h"
#include "gantry/ext/listing.h"

namespace gantry::backend {
namespace {

template <typename Object>
void GANTRY_CALL destroy(gantry_device* device, Object* object) {
    const Entered entered(*device);
    delete object;
}

void GANTRY_CALL close(gantry_device* device) {
    destroy(device, device->counters.release());
    delete device;
}

gantry_status GANTRY_CALL allocate(gantry_device* device, uint64_t bytes, gantry_buffer** buffer,
                                   gantry_error* error) {
    return on_device(device, error, [&] { *buffer = device->allocate(bytes).release(); });
}

gantry_status GANTRY_CALL write(gantry_device* device, gantry_buffer* buffer, uint64_t offset,
                                const void* source, uint64_t bytes, gantry_error* error) {
    return on_device(device, error, [&] {
        device->write(*buffer, offset, {static_cast<const std::byte*>(source), bytes});
    });
}

gantry_status GANTRY_CALL read(gantry_device* device, gantry_buffer* buffer, uint64_t offset,
                               void* destination, uint64_t bytes, gantry_error* error) {
    return on_device(device, error, [&] {
        device->read(*buffer, offset, {static_cast<std::byte*>(destination), bytes});
    });
}

gantry_status GANTRY_CALL launch(gantry_device* device, gantry_program* program,
                                 gantry_buffer* const* buffers, const gantry_scalar* scalars,
                                 gantry_error* error) {
    return on_device(device, error, [&] { program->launch(buffers, scalars); });
}

gantry_status GANTRY_CALL wait(gantry_device* device, gantry_error* error) {
    return on_device(device, error, [&] { device->wait(); });
}

gantry_status GANTRY_CALL list(gantry_device* device, const gantry_kernel* kernel,
                               const gantry_sink* text, gantry_error* error) {
    return plugin::guarded(error, [&] {
        const std::string source = generator::generate(*kernel, device->target).source;
        text->put(text->context, source.data(), source.size());
    });
}

gantry_status GANTRY_CALL wrap(gantry_device* device, void* address, uint64_t /*bytes*/,
                               gantry_buffer** buffer, gantry_error* error) {
    return on_device(device, error, [&] { *buffer = device->wrap(address).release(); });
}

void* GANTRY_CALL address(gantry_device* /*device*/, gantry_buffer* buffer) {
    return buffer->memory;
}

void* GANTRY_CALL stream(gantry_device* device) { return device->native_stream(); }

constexpr gantry_ext_listing listing{sizeof listing, list};
constexpr gantry_ext_interop interop{sizeof interop, wrap, address, stream};
constexpr gantry_ext_matmul matmul{sizeof matmul, prepare<gantry_matmul, prepare_tiled_matmul>};
constexpr gantry_ext_scan scan{sizeof scan, prepare<gantry_scan, prepare_scan>};
constexpr gantry_ext_sort sort{sizeof sort, prepare<gantry_sort, prepare_merge_sort>};

constexpr std::pair<std::string_view, const void*> shared_extensions[] = {
    {GANTRY_EXT_LISTING, &listing}, {GANTRY_EXT_INTEROP, &interop}, {GANTRY_EXT_MATMUL, &matmul},
    {GANTRY_EXT_SCAN, &scan},       {GANTRY_EXT_SORT, &sort},
};

const void* GANTRY_CALL get_extension(gantry_device* device, const char* name) {
    if (device == nullptr) {
        return nullptr;
    }
    if (const void* own = device->extension(name)) {
        return own;
    }
    for (const auto& [known, table] : shared_extensions) {
        if (known == name) {
            return table;
        }
    }
    return nullptr;
}

void GANTRY_CALL append(void* text, const void* bytes, uint64_t size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
}

}  // namespace

gantry_plugin plugin_table(decltype(gantry_plugin::bound_address) bound_address,
                           decltype(gantry_plugin::enumerate) enumerate,
                           decltype(gantry_plugin::open) open) {
    return {.size = sizeof(gantry_plugin),
            .abi_version = GANTRY_ABI_VERSION,
            .bound_address = bound_address,
            .enumerate = enumerate,
            .open = open,
            .close = close,
            .get_extension = get_extension,
            .allocate = allocate,
            .release = destroy<gantry_buffer>,
            .write = write,
            .read = read,
            .compile = prepare<gantry_kernel, compile_kernel>,
            .unload = destroy<gantry_program>,
            .launch = launch,
            .wait = wait};
}

std::string read_cache(const gantry_host& host, const std::string& key) {
    std::string value;
    const gantry_sink sink{&value, append};
    host.cache_read(host.context, key.data(), key.size(), &sink);
    return value;
}

void write_cache(const gantry_host& host, const std::string& key, const std::string& value) {
    host.cache_write(host.context, key.data(), key.size(), value.data(), value.size());
}

}  // namespace gantry::backend
