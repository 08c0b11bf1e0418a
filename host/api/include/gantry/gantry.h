/* libgantry: runs jobs inside the caller's process. C99, and valid as C++.
 *
 * The library never prints, exits or throws. Text is UTF-8. A pointer passed to a function is
 * valid only during the call, unless the function says so. Each `error` may be null.
 *
 * Threads: a context may be used from any number of threads at once, and so may different jobs.
 * One job takes one call at a time, from any thread, except for gantry_cancel. */
#ifndef GANTRY_GANTRY_H
#define GANTRY_GANTRY_H

#include <dlpack/dlpack.h>

#include "gantry/base.h"

#ifdef GANTRY_BUILDING_LIBRARY
#define GANTRY_API GANTRY_EXPORT
#else
#define GANTRY_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The exit codes of the `gantry` command. */
typedef int32_t gantry_result;
enum {
    GANTRY_DONE = 0,
    GANTRY_CHECK_FAILED = 1, /* An assert in the program. */
    GANTRY_BAD_INPUT = 2,    /* The call, the job, its program or an input. */
    GANTRY_NO_DEVICE = 3,    /* No listed device can run it. */
    GANTRY_RUN_FAILED = 4    /* A device fault, the timeout, the disk or gantry_cancel. */
};

/* Such as "0.1.0". */
GANTRY_API const char* GANTRY_CALL gantry_version(void);

/* Frees what a `char** json` argument received. */
GANTRY_API void GANTRY_CALL gantry_free_text(char* text);

/* ---- The host: this machine's configuration and plugins ---- */

typedef struct gantry_context gantry_context;

enum {
    /* Ignores the environment and the user's configuration file, and keeps no disk cache. */
    GANTRY_ISOLATED = 1
};

/* A plugin's path, a driver's name or a device's id, and what it did, such as "crashed". */
typedef struct gantry_exclusion {
    const char* suspect;
    const char* offence;
} gantry_exclusion;

/* Zero it, then set `size` and whatever else is wanted. */
typedef struct gantry_settings {
    uint32_t size;
    uint32_t flags;
    const char* config_file;
    const char* const* plugin_dirs; /* Searched before all others. */
    uint64_t plugin_dir_count;

    /* The rest is for a supervisor: a process that starts this one again if it crashes or hangs. */
    const gantry_exclusion* exclusions;
    uint64_t exclusion_count;
    void* context;
    /* That suspect's code is about to start, or with "" it has started. From any thread. */
    void(GANTRY_CALL* starting)(void* context, const char* suspect);
} gantry_settings;

/* Finds the plugins and loads none of them. `settings` may be null. */
GANTRY_API gantry_result GANTRY_CALL gantry_open(const gantry_settings* settings,
                                                 gantry_context** context, gantry_error* error);
/* Its jobs stay usable. */
GANTRY_API void GANTRY_CALL gantry_close(gantry_context* context);

/* What `gantry devices --json` and `gantry doctor --json` print. */
GANTRY_API gantry_result GANTRY_CALL gantry_list_devices(gantry_context* context, char** json,
                                                         gantry_error* error);
GANTRY_API gantry_result GANTRY_CALL gantry_diagnose(gantry_context* context, char** json,
                                                     gantry_error* error);

/* ---- Jobs ---- */

typedef struct gantry_job gantry_job;

/* Both parse the job and its program. Paths in `json` are relative to `folder`, or to the current
 * directory if that is null. */
GANTRY_API gantry_result GANTRY_CALL gantry_prepare_file(gantry_context* context, const char* path,
                                                         gantry_job** job, gantry_error* error);
GANTRY_API gantry_result GANTRY_CALL gantry_prepare_text(gantry_context* context, const char* json,
                                                         const char* folder, gantry_job** job,
                                                         gantry_error* error);
/* Closes the job's devices. */
GANTRY_API void GANTRY_CALL gantry_release(gantry_job* job);

/* `value` is JSON: a number, a boolean or a list. */
GANTRY_API gantry_result GANTRY_CALL gantry_set_param(gantry_job* job, const char* name,
                                                      const char* value, gantry_error* error);
/* The file is read in each run. */
GANTRY_API gantry_result GANTRY_CALL gantry_set_input(gantry_job* job, const char* name,
                                                      const char* path, gantry_error* error);

/*   "device"       selectors, as in "cuda,cpu"
 *   "out"          the folder for outputs
 *   "timeout"      seconds for each run, noticed between launches
 *   "files"        "false" writes no outputs or frames to disk
 *   "fusion"       "false" makes a kernel of each operation
 *   "profile"      "true" times each launch, and adds a "timeline" to the report
 *   "listings"     "true" adds each kernel's generated code to the report
 *   "timed_runs"   repeats the program that many times, or for a second if "0", to time it
 *   "item"         the only item of a sweep to run
 *   "resume"       "true" skips the items of a sweep that an earlier run finished
 *   "all_devices"  "true" shares a sweep among all the listed devices
 *   "share"        "[2, 8]" takes items 2, 10, 18 and so on
 *   "local_rank"   which of this machine's equal devices a sweep takes, counting round */
GANTRY_API gantry_result GANTRY_CALL gantry_set_option(gantry_job* job, const char* name,
                                                       const char* value, gantry_error* error);

typedef int32_t gantry_access;
enum {
    GANTRY_IN = 1,   /* An input, which is never changed. */
    GANTRY_OUT = 2,  /* An output, which is copied there when the program ends. */
    GANTRY_INOUT = 3 /* Both, updated in place where the program allows. */
};

/* Gives a name the caller's memory, in place of any file or param, until it is bound again or the
 * job is released. The tensor is C-contiguous, on the host or on a CUDA device; a job with CUDA
 * memory runs only on that device, and the caller's own work on it must be complete. Memory that
 * the device can reach and that is aligned to 16 bytes is not copied.
 * Once an inout array has been written, a failure does not move the job to another device. */
GANTRY_API gantry_result GANTRY_CALL gantry_bind(gantry_job* job, const char* name,
                                                 const DLTensor* tensor, gantry_access access,
                                                 gantry_error* error);

/* Each may be null. They are called during gantry_run, one at a time, on its thread or in a sweep
 * on others. Of this job's functions they may call only gantry_cancel. */
typedef struct gantry_callbacks {
    uint32_t size;
    void* context;
    /* What the program prints, and outputs that go to "-". The text has no final zero. */
    void(GANTRY_CALL* print)(void* context, const char* text, uint64_t size);
    /* The job has moved past this selector, for this reason. */
    void(GANTRY_CALL* log)(void* context, const char* selector, const char* reason);
    /* Steps of the outermost loop, or items of a sweep. `total` is 0 if it is not known. */
    void(GANTRY_CALL* progress)(void* context, int64_t done, int64_t total);
    /* What the program passes to save(), in host memory. */
    void(GANTRY_CALL* frame)(void* context, const char* name, const DLTensor* frame);
    /* An item of a sweep has ended. `json` is its entry in the report of `gantry run`. */
    void(GANTRY_CALL* item)(void* context, const char* json);
    /* For a supervisor: that item is about to be on that device, or has left it. */
    void(GANTRY_CALL* working)(void* context, int64_t item, const char* device, int32_t working);
} gantry_callbacks;

GANTRY_API gantry_result GANTRY_CALL gantry_set_callbacks(gantry_job* job,
                                                          const gantry_callbacks* callbacks,
                                                          gantry_error* error);

/* For a supervisor: what became of an item in an earlier process. A job with no sweep is item 0. */
GANTRY_API gantry_result GANTRY_CALL gantry_note_crash(gantry_job* job, int64_t item,
                                                       const char* device, const char* offence,
                                                       gantry_error* error);
GANTRY_API gantry_result GANTRY_CALL gantry_note_ended(gantry_job* job, int64_t item,
                                                       gantry_error* error);

/* Returns when every output is complete. The first run chooses a device and compiles; later ones
 * reuse both. */
GANTRY_API gantry_result GANTRY_CALL gantry_run(gantry_job* job, gantry_error* error);

/* Makes a run that is under way fail soon. From any thread, or from a signal handler. */
GANTRY_API void GANTRY_CALL gantry_cancel(gantry_job* job);

/* The name of the job's output at `position`, or null past the last. It lasts as long as the job.
 */
GANTRY_API const char* GANTRY_CALL gantry_output_name(const gantry_job* job, uint64_t position);

typedef int32_t gantry_place;
enum {
    GANTRY_ON_HOST = 0, /* Copied there if need be. */
    GANTRY_IN_PLACE = 1 /* On a CUDA device if it was made there, and else on the host. */
};

/* Describes an output of the latest run. Its memory and its shape are the job's, to be read only,
 * and last until the job is changed, run again or released. */
GANTRY_API gantry_result GANTRY_CALL gantry_get_output(gantry_job* job, const char* name,
                                                       gantry_place place, DLTensor* tensor,
                                                       gantry_error* error);

/* The report of the latest run, whether or not it succeeded. */
GANTRY_API gantry_result GANTRY_CALL gantry_get_report(gantry_job* job, char** json,
                                                       gantry_error* error);

#ifdef __cplusplus
}
#endif

#endif
