// The C edge: checks pointers, and turns exceptions into codes.
#include "gantry/gantry.h"

#include <algorithm>
#include <cstring>

#include "api/options.hpp"
#include "api/tensors.hpp"
#include "base/path.hpp"
#include "devices/diagnosis.hpp"

using namespace gantry;

struct gantry_context {
    std::shared_ptr<const Registry> registry;
};

struct gantry_job : PreparedJob {
    using PreparedJob::PreparedJob;
};

namespace {

using Change = PreparedJob::Change;

// `needed` are the pointers that may not be null.
template <typename Action>
gantry_result guarded(gantry_error* error, std::initializer_list<const void*> needed,
                      Action action) noexcept {
    try {
        if (std::ranges::count(needed, nullptr) > 0) {
            refuse("an argument of this call is null");
        }
        action();
        return GANTRY_DONE;
    } catch (...) {
        const Error failure = current_error();
        if (error != nullptr && error->message != nullptr && error->capacity > 0) {
            gantry_fail(error, GANTRY_FAILED, failure.what());
        }
        return exit_code(failure.fault());
    }
}

// The caller may have been compiled with a smaller or a larger struct.
template <typename Struct>
Struct as_known(const Struct* given) {
    Struct known{};
    if (given != nullptr) {
        if (given->size == 0) {
            refuse("set the struct's `size` to its sizeof");
        }
        std::memcpy(&known, given, std::min<std::size_t>(given->size, sizeof known));
    }
    return known;
}

char* copy_of(const std::string& text) {
    return static_cast<char*>(
        std::memcpy(new char[text.size() + 1], text.c_str(), text.size() + 1));
}

std::shared_ptr<const Registry> open_registry(const gantry_settings& settings) {
    ConfigSources sources{.isolated = (settings.flags & GANTRY_ISOLATED) != 0};
    if (settings.config_file != nullptr) {
        sources.file = to_path(settings.config_file);
    }
    for (const char* folder : std::span(settings.plugin_dirs, settings.plugin_dir_count)) {
        sources.plugin_dirs.push_back(to_path(folder));
    }
    Watch watch;
    for (const gantry_exclusion& entry : std::span(settings.exclusions, settings.exclusion_count)) {
        watch.excluded[entry.suspect] = entry.offence;
    }
    if (settings.starting != nullptr) {
        watch.starting = [settings](const std::string& suspect) {
            settings.starting(settings.context, suspect.c_str());
        };
    }
    return std::make_shared<const Registry>(load_config(sources), watch);
}

RunCallbacks adapted(const gantry_callbacks& c) {
    RunCallbacks callbacks;
    if (c.print != nullptr) {
        callbacks.print = [c](std::string_view text) {
            c.print(c.context, text.data(), text.size());
        };
    }
    if (c.log != nullptr) {
        callbacks.skipped = [c](const Skip& skip) {
            c.log(c.context, skip.selector.c_str(), skip.reason.c_str());
        };
    }
    if (c.progress != nullptr) {
        callbacks.progress = [c](std::int64_t done, std::int64_t total) {
            c.progress(c.context, done, total);
        };
    }
    if (c.frame != nullptr) {
        callbacks.frame = [c](const std::string& name, const HostArray& frame) {
            const Binding view{frame.dtype, frame.shape, frame.data.get()};
            const DLTensor tensor = tensor_of(view);
            c.frame(c.context, name.c_str(), &tensor);
        };
    }
    if (c.item != nullptr) {
        callbacks.item_ended = [c](const std::string& json) { c.item(c.context, json.c_str()); };
    }
    if (c.working != nullptr) {
        callbacks.working = [c](std::int64_t item, const std::string& device, bool working) {
            c.working(c.context, item, device.c_str(), working ? 1 : 0);
        };
    }
    return callbacks;
}

}  // namespace

const char* gantry_version() { return GANTRY_VERSION; }

void gantry_free_text(char* text) { delete[] text; }

gantry_result gantry_open(const gantry_settings* settings, gantry_context** context,
                          gantry_error* error) {
    return guarded(error, {context},
                   [&] { *context = new gantry_context{open_registry(as_known(settings))}; });
}

void gantry_close(gantry_context* context) { delete context; }

gantry_result gantry_list_devices(gantry_context* context, char** json, gantry_error* error) {
    return guarded(error, {context, json},
                   [&] { *json = copy_of(devices_json(*context->registry)); });
}

gantry_result gantry_diagnose(gantry_context* context, char** json, gantry_error* error) {
    return guarded(error, {context, json},
                   [&] { *json = copy_of(diagnosis_json(*context->registry)); });
}

gantry_result gantry_prepare_file(gantry_context* context, const char* path, gantry_job** job,
                                  gantry_error* error) {
    return guarded(error, {context, path, job},
                   [&] { *job = new gantry_job(context->registry, load_job(to_path(path))); });
}

gantry_result gantry_prepare_text(gantry_context* context, const char* json, const char* folder,
                                  gantry_job** job, gantry_error* error) {
    return guarded(error, {context, json, job}, [&] {
        *job = new gantry_job(context->registry,
                              parse_job(json, "job", to_path(folder == nullptr ? "" : folder)));
    });
}

void gantry_release(gantry_job* job) { delete job; }

gantry_result gantry_set_param(gantry_job* job, const char* name, const char* value,
                               gantry_error* error) {
    return guarded(error, {job, name, value}, [&] { job->set_param(name, value); });
}

gantry_result gantry_set_input(gantry_job* job, const char* name, const char* path,
                               gantry_error* error) {
    return guarded(error, {job, name, path}, [&] { job->set_input(name, to_path(path)); });
}

gantry_result gantry_set_option(gantry_job* job, const char* name, const char* value,
                                gantry_error* error) {
    return guarded(error, {job, name, value}, [&] { set_option(*job, name, value); });
}

gantry_result gantry_bind(gantry_job* job, const char* name, const DLTensor* tensor,
                          gantry_access access, gantry_error* error) {
    return guarded(error, {job, name, tensor}, [&] {
        if (access < GANTRY_IN || access > GANTRY_INOUT) {
            refuse(name, ": bind it as GANTRY_IN, GANTRY_OUT or GANTRY_INOUT");
        }
        Binding binding = binding_of(*tensor, name);
        binding.read = access != GANTRY_OUT;
        binding.written = access != GANTRY_IN;
        job->bind(name, binding);
    });
}

gantry_result gantry_set_callbacks(gantry_job* job, const gantry_callbacks* callbacks,
                                   gantry_error* error) {
    return guarded(error, {job},
                   [&] { job->change(Change::nothing).callbacks = adapted(as_known(callbacks)); });
}

gantry_result gantry_note_crash(gantry_job* job, int64_t item, const char* device,
                                const char* offence, gantry_error* error) {
    return guarded(error, {job, device, offence}, [&] {
        job->change(Change::nothing).settings.crashes[{item, device}] = offence;
    });
}

gantry_result gantry_note_ended(gantry_job* job, int64_t item, gantry_error* error) {
    return guarded(error, {job},
                   [&] { job->change(Change::nothing).settings.sweep.finished.insert(item); });
}

gantry_result gantry_run(gantry_job* job, gantry_error* error) {
    return guarded(error, {job}, [&] { job->run(); });
}

void gantry_cancel(gantry_job* job) {
    if (job != nullptr) {
        job->cancel();
    }
}

const char* gantry_output_name(const gantry_job* job, uint64_t position) {
    if (job == nullptr || position >= job->setup().job.outputs.size()) {
        return nullptr;
    }
    return job->setup().job.outputs[position].name.c_str();
}

gantry_result gantry_get_output(gantry_job* job, const char* name, gantry_place place,
                                DLTensor* tensor, gantry_error* error) {
    return guarded(error, {job, name, tensor},
                   [&] { *tensor = tensor_of(job->output(name, place == GANTRY_IN_PLACE)); });
}

gantry_result gantry_get_report(gantry_job* job, char** json, gantry_error* error) {
    return guarded(error, {job, json}, [&] { *json = copy_of(job->report()); });
}
