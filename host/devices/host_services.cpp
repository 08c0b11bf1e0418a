#include "devices/host_services.hpp"

#include "gantry/plugin.hpp"

namespace gantry {

// No exception may leave these, since a plugin calls them.
struct HostServices::Callbacks {
    static HostServices& self(void* context) { return *static_cast<HostServices*>(context); }

    template <typename Body>
    static void ignoring_failure(const Body& body) {
        char message = 0;
        gantry_error unheard{&message, 1};
        plugin::guarded(&unheard, body);
    }

    static gantry_status GANTRY_CALL library_symbol(void* context, const char* library,
                                                    const char* symbol, void** address,
                                                    gantry_error* error) {
        return plugin::guarded(error, [&] {
            try {
                *address = self(context).loader_.symbol(library, symbol);
            } catch (const Error& missing) {
                throw plugin::Failure(GANTRY_UNAVAILABLE, missing.what());
            }
            if (*address == nullptr) {
                throw plugin::Failure(GANTRY_UNSUPPORTED,
                                      text(library, " lacks the function ", symbol));
            }
        });
    }

    static void GANTRY_CALL cache_read(void* context, const void* key, std::uint64_t key_size,
                                       const gantry_sink* sink) {
        ignoring_failure([&] {
            HostServices& host = self(context);
            if (const auto value = host.cache_.read(host.full_key(key, key_size))) {
                sink->put(sink->context, value->data(), value->size());
            }
        });
    }

    static void GANTRY_CALL cache_write(void* context, const void* key, std::uint64_t key_size,
                                        const void* value, std::uint64_t value_size) {
        ignoring_failure([&] {
            HostServices& host = self(context);
            host.cache_.write(host.full_key(key, key_size),
                              {static_cast<const char*>(value), value_size});
        });
    }

    static std::int32_t GANTRY_CALL starting_driver(void* context, const char* driver) {
        bool allowed = false;
        ignoring_failure([&] {
            HostServices& host = self(context);
            if (const std::string* offence = host.watch_.offence_of(driver)) {
                const std::scoped_lock lock(host.mutex_);
                host.drivers_left_out_[driver] = *offence;
            } else {
                host.watch_.announce(driver);
                allowed = true;
            }
        });
        return allowed ? 1 : 0;
    }
};

HostServices::HostServices(PluginLoader& loader, KernelCache cache, const Watch& watch)
    : loader_(loader),
      cache_(std::move(cache)),
      watch_(watch),
      table_{.size = sizeof(gantry_host),
             .abi_version = GANTRY_ABI_VERSION,
             .context = this,
             .library_symbol = Callbacks::library_symbol,
             .cache_read = Callbacks::cache_read,
             .cache_write = Callbacks::cache_write,
             .starting_driver = Callbacks::starting_driver} {}

std::map<std::string, std::string> HostServices::drivers_left_out() const {
    const std::scoped_lock lock(mutex_);
    return drivers_left_out_;
}

// With the toolkit in the key, a plugin can look up its code without loading its compiler.
std::string HostServices::full_key(const void* key, std::uint64_t size) {
    const std::scoped_lock lock(mutex_);
    if (!toolkit_identity_) {
        toolkit_identity_ = loader_.toolkit_identity();
    }
    return std::string(*toolkit_identity_).append(static_cast<const char*>(key), size);
}

}  // namespace gantry
