// A header-only C++17 wrapper of gantry.h, which gives the rules. Failures are thrown.
#pragma once

#include <complex>
#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "gantry/gantry.h"

namespace gantry::api {

class Failure : public std::runtime_error {
public:
    Failure(gantry_result code, const char* message) : std::runtime_error(message), code_(code) {}

    [[nodiscard]] gantry_result code() const { return code_; }

private:
    gantry_result code_;
};

// DLPack's kDLBool, which its older headers lack.
constexpr std::uint8_t dlpack_bool_code = 6;

template <typename Element>
constexpr DLDataType dtype_of() {
    using Plain = std::remove_cv_t<Element>;
    constexpr bool complex =
        std::is_same_v<Plain, std::complex<float>> || std::is_same_v<Plain, std::complex<double>>;
    static_assert(complex || std::is_arithmetic_v<Plain>);
    constexpr int code = std::is_same_v<Plain, bool>       ? int{dlpack_bool_code}
                         : complex                         ? int{kDLComplex}
                         : std::is_floating_point_v<Plain> ? int{kDLFloat}
                         : std::is_signed_v<Plain>         ? int{kDLInt}
                                                           : int{kDLUInt};
    return {code, 8 * sizeof(Plain), 1};
}

// Throws if the tensor holds another type.
template <typename Element>
const Element* elements_of(const DLTensor& tensor) {
    constexpr DLDataType wanted = dtype_of<Element>();
    if (tensor.dtype.code != wanted.code || tensor.dtype.bits != wanted.bits) {
        throw Failure(GANTRY_BAD_INPUT, "the tensor holds another type");
    }
    return reinterpret_cast<const Element*>(static_cast<char*>(tensor.data) + tensor.byte_offset);
}

namespace detail {

template <typename Function, typename... Arguments>
void call(Function function, Arguments... arguments) {
    char message[16384];
    gantry_error error{message, sizeof message};
    if (const gantry_result code = function(arguments..., &error); code != GANTRY_DONE) {
        throw Failure(code, message);
    }
}

template <typename Function, typename Handle>
std::string text_from(Function function, Handle* handle) {
    char* text = nullptr;
    call(function, handle, &text);
    return std::unique_ptr<char, decltype(&gantry_free_text)>(text, gantry_free_text).get();
}

}  // namespace detail

// An exception from one of these cancels the run, and Job::run throws it.
struct Callbacks {
    std::function<void(std::string_view text)> print;
    std::function<void(const char* selector, const char* reason)> log;
    std::function<void(std::int64_t done, std::int64_t total)> progress;
    std::function<void(const char* name, const DLTensor* frame)> frame;
    std::function<void(const char* json)> item;
    std::function<void(std::int64_t item, const char* device, bool working)> working;
};

class Job {
public:
    // Takes over `job`.
    explicit Job(gantry_job* job) : handle_(job, gantry_release) {}

    void set_param(const std::string& name, const std::string& json) {
        detail::call(gantry_set_param, handle(), name.c_str(), json.c_str());
    }
    void set_input(const std::string& name, const std::string& path) {
        detail::call(gantry_set_input, handle(), name.c_str(), path.c_str());
    }
    void set_option(const std::string& name, const std::string& value) {
        detail::call(gantry_set_option, handle(), name.c_str(), value.c_str());
    }

    void bind(const std::string& name, const DLTensor& tensor, gantry_access access = GANTRY_IN) {
        detail::call(gantry_bind, handle(), name.c_str(), &tensor, access);
    }

    // A C-ordered array in host memory.
    template <typename Element>
    void bind(const std::string& name, Element* elements, std::vector<std::int64_t> shape,
              gantry_access access = GANTRY_IN) {
        if (std::is_const_v<Element> && access != GANTRY_IN) {
            throw Failure(GANTRY_BAD_INPUT, "const memory can be bound only as GANTRY_IN");
        }
        const DLTensor tensor{const_cast<std::remove_cv_t<Element>*>(elements),
                              {kDLCPU, 0},
                              static_cast<int>(shape.size()),
                              dtype_of<Element>(),
                              shape.data(),
                              nullptr,
                              0};
        bind(name, tensor, access);
    }

    void set_callbacks(Callbacks callbacks) {
        auto relay = std::make_unique<Relay>(Relay{std::move(callbacks), handle(), nullptr});
        const Callbacks& given = relay->callbacks;
        const gantry_callbacks table{
            sizeof table,
            relay.get(),
            given.print ? Relay::print : nullptr,
            given.log ? Relay::pass<&Callbacks::log, const char*, const char*> : nullptr,
            given.progress ? Relay::pass<&Callbacks::progress, int64_t, int64_t> : nullptr,
            given.frame ? Relay::pass<&Callbacks::frame, const char*, const DLTensor*> : nullptr,
            given.item ? Relay::pass<&Callbacks::item, const char*> : nullptr,
            given.working ? Relay::pass<&Callbacks::working, int64_t, const char*, int32_t>
                          : nullptr};
        detail::call(gantry_set_callbacks, handle(), &table);
        relay_ = std::move(relay);
    }

    void run() {
        const auto run_and_relay = [this](gantry_error* error) {
            const gantry_result code = gantry_run(handle(), error);
            if (relay_ && relay_->thrown) {
                std::rethrow_exception(std::exchange(relay_->thrown, nullptr));
            }
            return code;
        };
        detail::call(run_and_relay);
    }

    void cancel() { gantry_cancel(handle()); }

    [[nodiscard]] std::vector<std::string> output_names() const {
        std::vector<std::string> names;
        while (const char* name = gantry_output_name(handle(), names.size())) {
            names.emplace_back(name);
        }
        return names;
    }

    DLTensor output(const std::string& name, gantry_place place = GANTRY_ON_HOST) {
        DLTensor tensor{nullptr, {kDLCPU, 0}, 0, {}, nullptr, nullptr, 0};
        detail::call(gantry_get_output, handle(), name.c_str(), place, &tensor);
        return tensor;
    }

    std::string report() { return detail::text_from(gantry_get_report, handle()); }

    void note_crash(std::int64_t item, const std::string& device, const std::string& offence) {
        detail::call(gantry_note_crash, handle(), item, device.c_str(), offence.c_str());
    }
    void note_ended(std::int64_t item) { detail::call(gantry_note_ended, handle(), item); }

    [[nodiscard]] gantry_job* handle() const { return handle_.get(); }

private:
    // Keeps exceptions out of the library.
    struct Relay {
        Callbacks callbacks;
        gantry_job* job;
        std::exception_ptr thrown;

        template <auto Member, typename... Arguments>
        static void GANTRY_CALL pass(void* context, Arguments... arguments) {
            Relay& relay = *static_cast<Relay*>(context);
            try {
                (relay.callbacks.*Member)(arguments...);
            } catch (...) {
                relay.thrown = std::current_exception();
                gantry_cancel(relay.job);
            }
        }

        static void GANTRY_CALL print(void* context, const char* text, uint64_t size) {
            pass<&Callbacks::print>(context, std::string_view(text, size));
        }
    };

    std::unique_ptr<Relay> relay_;
    std::unique_ptr<gantry_job, decltype(&gantry_release)> handle_;
};

class Host {
public:
    explicit Host(const gantry_settings* settings = nullptr) : handle_(nullptr, gantry_close) {
        gantry_context* context = nullptr;
        detail::call(gantry_open, settings, &context);
        handle_.reset(context);
    }

    [[nodiscard]] Job prepare_file(const std::string& path) const {
        gantry_job* job = nullptr;
        detail::call(gantry_prepare_file, handle(), path.c_str(), &job);
        return Job(job);
    }

    [[nodiscard]] Job prepare_text(const std::string& json, const std::string& folder = "") const {
        gantry_job* job = nullptr;
        detail::call(gantry_prepare_text, handle(), json.c_str(), folder.c_str(), &job);
        return Job(job);
    }

    [[nodiscard]] std::string devices() const {
        return detail::text_from(gantry_list_devices, handle());
    }
    [[nodiscard]] std::string diagnosis() const {
        return detail::text_from(gantry_diagnose, handle());
    }

    [[nodiscard]] gantry_context* handle() const { return handle_.get(); }

private:
    std::unique_ptr<gantry_context, decltype(&gantry_close)> handle_;
};

}  // namespace gantry::api
