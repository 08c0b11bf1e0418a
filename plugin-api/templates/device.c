/* A Gantry plugin with one device, which interprets kernels on the host's processor.
 *
 * It is complete, and slow. To make it yours, replace the memory functions and `compile` and
 * `launch`, and keep `gantry plugin check` passing. gantry/plugin.h states each function's rules
 * and gantry/kernel.h what a kernel means. */
#include <gantry/evaluate.h>
#include <gantry/plugin.h>
#include <stdlib.h>
#include <string.h>

GANTRY_MANIFEST("\"name\": \"@NAME@\", \"device_types\": [\"accelerator\"]");

#define MEMORY_BYTES ((uint64_t)8 << 30)

/* The host sees these three only as pointers. */

struct gantry_device {
    const gantry_host* host;
};

struct gantry_buffer {
    char* bytes;
};

/* A REDUCE under way. */
typedef struct accumulator {
    gantry_scalar value;
    double sum, lost; /* Of floats: the sum, and what rounding has dropped from it. */
    int64_t position; /* Of the extreme, for ARGMIN and ARGMAX. */
} accumulator;

struct gantry_program {
    gantry_kernel kernel; /* Its arrays are the copies below. */
    gantry_number* extents;
    gantry_view* views;
    gantry_instruction* code;
    /* One of each for every instruction. */
    gantry_scalar* values;
    accumulator* accumulators;
};

/* ---- Devices ---- */

/* Only a plugin whose manifest lists "libraries" that it links has anything to answer. */
static const void* GANTRY_CALL bound_address(const char* library, const char* symbol) {
    (void)library;
    (void)symbol;
    return NULL;
}

static gantry_status GANTRY_CALL enumerate(const gantry_host* host,
                                           const gantry_device_visitor* visitor,
                                           gantry_error* error) {
    const gantry_device_info info = {
        .size = sizeof info,
        .type = GANTRY_DEVICE_ACCELERATOR,
        .features = GANTRY_FEATURE_FLOAT64 | GANTRY_FEATURE_EXACT_MATH,
        .memory_bytes = MEMORY_BYTES,
        .max_buffer_bytes = MEMORY_BYTES,
        .max_arguments = 128,
        .name = "@NAME@ interpreter",
    };
    (void)host;
    (void)error;
    visitor->device(visitor->context, &info);
    return GANTRY_OK;
}

static gantry_status GANTRY_CALL open_device(const gantry_host* host, uint32_t index,
                                             const gantry_option* options, uint32_t option_count,
                                             gantry_device** device, gantry_error* error) {
    (void)options;
    if (index > 0) {
        return gantry_fail(error, GANTRY_INVALID, "@NAME@ has one device");
    }
    if (option_count > 0) {
        return gantry_fail(error, GANTRY_INVALID, "@NAME@ has no options");
    }
    *device = malloc(sizeof **device);
    if (*device == NULL) {
        return gantry_fail(error, GANTRY_OUT_OF_MEMORY, "out of memory");
    }
    (*device)->host = host;
    return GANTRY_OK;
}

static void GANTRY_CALL close_device(gantry_device* device) { free(device); }

/* The host does without every extension. Offer those of gantry/ext/ that you can do faster. */
static const void* GANTRY_CALL get_extension(gantry_device* device, const char* name) {
    (void)device;
    (void)name;
    return NULL;
}

/* ---- Memory ---- */

static gantry_status GANTRY_CALL allocate(gantry_device* device, uint64_t bytes,
                                          gantry_buffer** buffer, gantry_error* error) {
    char* memory = bytes <= MEMORY_BYTES ? malloc(bytes) : NULL;
    (void)device;
    *buffer = memory != NULL ? malloc(sizeof **buffer) : NULL;
    if (*buffer == NULL) {
        free(memory);
        return gantry_fail(error, GANTRY_OUT_OF_MEMORY, "there is no room for a buffer");
    }
    (*buffer)->bytes = memory;
    return GANTRY_OK;
}

static void GANTRY_CALL release(gantry_device* device, gantry_buffer* buffer) {
    (void)device;
    free(buffer->bytes);
    free(buffer);
}

static gantry_status GANTRY_CALL write_buffer(gantry_device* device, gantry_buffer* buffer,
                                              uint64_t offset, const void* source, uint64_t bytes,
                                              gantry_error* error) {
    (void)device;
    (void)error;
    memcpy(buffer->bytes + offset, source, bytes);
    return GANTRY_OK;
}

static gantry_status GANTRY_CALL read_buffer(gantry_device* device, gantry_buffer* buffer,
                                             uint64_t offset, void* destination, uint64_t bytes,
                                             gantry_error* error) {
    (void)device;
    (void)error;
    memcpy(destination, buffer->bytes + offset, bytes);
    return GANTRY_OK;
}

/* ---- Compiling ---- */

static void* copy_of(const void* items, size_t bytes) {
    void* copy = malloc(bytes + 1);
    return copy != NULL && bytes > 0 ? memcpy(copy, items, bytes) : copy;
}

static void GANTRY_CALL unload(gantry_device* device, gantry_program* program) {
    (void)device;
    if (program != NULL) {
        free(program->extents);
        free(program->views);
        free(program->code);
        free(program->values);
        free(program->accumulators);
        free(program);
    }
}

/* The kernel is valid only during this call, so an interpreter has to copy it. */
static gantry_status GANTRY_CALL compile(gantry_device* device, const gantry_kernel* kernel,
                                         gantry_program** program, gantry_program_info* info,
                                         gantry_error* error) {
    const size_t count = kernel->instruction_count;
    (void)info;
    if (kernel->flags & GANTRY_KERNEL_REPEATED) {
        return gantry_fail(error, GANTRY_UNSUPPORTED, "loops are left to the host");
    }
    gantry_program* made = malloc(sizeof *made);
    if (made != NULL) {
        made->kernel = *kernel;
        made->extents = copy_of(kernel->extents, kernel->rank * sizeof *made->extents);
        made->views = copy_of(kernel->views, kernel->view_count * sizeof *made->views);
        made->code = copy_of(kernel->instructions, count * sizeof *made->code);
        made->values = calloc(count, sizeof *made->values);
        made->accumulators = calloc(count, sizeof *made->accumulators);
        made->kernel.extents = made->extents;
        made->kernel.views = made->views;
        made->kernel.instructions = made->code;
        made->kernel.buffers = NULL;
    }
    if (!(made && made->extents && made->views && made->code && made->values &&
          made->accumulators)) {
        unload(device, made);
        return gantry_fail(error, GANTRY_OUT_OF_MEMORY, "there is no room for a kernel");
    }
    *program = made;
    return GANTRY_OK;
}

/* ---- Running ---- */

typedef struct run {
    const gantry_kernel* kernel;
    gantry_scalar* values;
    accumulator* accumulators;
    gantry_buffer* const* buffers;
    const gantry_scalar* scalars;
    int64_t extents[GANTRY_MAX_AXES];
    int64_t point[GANTRY_MAX_AXES];
} run;

static gantry_scalar number(const run* r, gantry_number n) {
    return n.argument == GANTRY_NONE ? n.value : r->scalars[n.argument];
}

static gantry_scalar operand(const run* r, int32_t at) {
    const gantry_scalar zero = {0};
    return at == GANTRY_NONE ? zero : r->values[at];
}

/* Steps through the axes from `first` up to `end` in C order. Returns 0 after the last point. */
static int advance(run* r, uint32_t first, uint32_t end) {
    for (uint32_t axis = end; axis-- > first;) {
        if (++r->point[axis] < r->extents[axis]) {
            return 1;
        }
        r->point[axis] = 0;
    }
    return 0;
}

/* The element that a LOAD or STORE reaches at the present point. */
static char* address(const run* r, const gantry_instruction* in) {
    const gantry_view* view = &r->kernel->views[in->target];
    int64_t at = number(r, view->offset).i + operand(r, in->a).i;
    for (uint32_t axis = 0; axis < r->kernel->rank; ++axis) {
        const int64_t rolled = (r->point[axis] + number(r, view->rolls[axis]).i) % r->extents[axis];
        at += number(r, view->strides[axis]).i * rolled;
    }
    return r->buffers[view->buffer]->bytes + (at * gantry_type_bytes(in->type));
}

static gantry_scalar combine(gantry_combine how, gantry_type type, gantry_scalar a,
                             gantry_scalar b) {
    static const gantry_op ops[] = {
        [GANTRY_COMBINE_SUM] = GANTRY_OP_ADD,
        [GANTRY_COMBINE_PRODUCT] = GANTRY_OP_MULTIPLY,
        [GANTRY_COMBINE_MIN] = GANTRY_OP_MINIMUM,
        [GANTRY_COMBINE_MAX] = GANTRY_OP_MAXIMUM,
    };
    return gantry_evaluate(ops[how], type, type, a, b, b);
}

static void store(const run* r, const gantry_instruction* in) {
    if (in->c == GANTRY_NONE || r->values[in->c].u != 0) {
        char* element = address(r, in);
        gantry_scalar value = r->values[in->b];
        if (in->combine != GANTRY_COMBINE_NONE) {
            value = combine(in->combine, in->type, gantry_load(in->type, element, 0), value);
        }
        gantry_store(in->type, element, 0, value);
    }
}

/* A compensated sum, which is at least as accurate as a pairwise one. */
static gantry_scalar add_float(accumulator* total, gantry_type type, double term) {
    const double sum = total->sum + term;
    total->lost +=
        fabs(total->sum) >= fabs(term) ? (total->sum - sum) + term : (term - sum) + total->sum;
    total->sum = sum;
    return gantry_from_double(type, isfinite(sum) && total->lost != 0 ? sum + total->lost : sum);
}

/* Gives the REDUCE at `at` the value at the inner point number `position`. */
static void feed(const run* r, uint32_t at, int64_t position) {
    const gantry_instruction* in = &r->kernel->instructions[at];
    const gantry_type type = r->kernel->instructions[in->a].type;
    const gantry_scalar next = r->values[in->a];
    accumulator* total = &r->accumulators[at];
    if (position == 0) {
        *total = (accumulator){.value = next, .sum = gantry_to_double(type, next)};
    } else if (in->combine >= GANTRY_COMBINE_ARGMIN) {
        const int better = in->combine == GANTRY_COMBINE_ARGMIN
                               ? gantry_less(type, next, total->value)
                               : gantry_less(type, total->value, next);
        const int first_nan =
            !gantry_equal(type, next, next) && gantry_equal(type, total->value, total->value);
        if (better || first_nan) {
            *total = (accumulator){.value = next, .position = position};
        }
    } else if (in->combine == GANTRY_COMBINE_SUM && gantry_type_is_float(type)) {
        total->value = add_float(total, type, gantry_to_double(type, next));
    } else {
        total->value = combine(in->combine, type, total->value, next);
    }
}

static gantry_scalar value_of(const run* r, uint32_t at) {
    const gantry_instruction* in = &r->kernel->instructions[at];
    switch (in->op) {
        case GANTRY_OP_CONSTANT: return number(r, in->first);
        case GANTRY_OP_INDEX: return (gantry_scalar){.i = r->point[in->target]};
        case GANTRY_OP_INSIDE:
            return (gantry_scalar){.u = number(r, in->first).i <= r->point[in->target] &&
                                        r->point[in->target] < number(r, in->second).i};
        case GANTRY_OP_LOAD: return gantry_load(in->type, address(r, in), 0);
        case GANTRY_OP_REDUCE:
            return in->combine >= GANTRY_COMBINE_ARGMIN
                       ? (gantry_scalar){.i = r->accumulators[at].position}
                       : r->accumulators[at].value;
        default:
            return gantry_evaluate(in->op, in->type, r->kernel->instructions[in->a].type,
                                   operand(r, in->a), operand(r, in->b), operand(r, in->c));
    }
}

/* One pass over the code. After the last sweep, only what varies along no inner axis is left. */
static void evaluate(const run* r, uint32_t sweep, int64_t position) {
    const gantry_kernel* kernel = r->kernel;
    for (uint32_t at = 0; at < kernel->instruction_count; ++at) {
        const gantry_instruction* in = &kernel->instructions[at];
        if (sweep == kernel->sweeps && in->varies >> kernel->grid_rank != 0) {
            continue;
        }
        if (in->op == GANTRY_OP_STORE) {
            if (in->stage == sweep) {
                store(r, in);
            }
        } else if (in->stage <= sweep) {
            r->values[at] = value_of(r, at);
        } else if (in->op == GANTRY_OP_REDUCE && in->stage == sweep + 1) {
            feed(r, at, position);
        }
    }
}

static gantry_status GANTRY_CALL launch(gantry_device* device, gantry_program* program,
                                        gantry_buffer* const* buffers, const gantry_scalar* scalars,
                                        gantry_error* error) {
    const gantry_kernel* kernel = &program->kernel;
    run r = {kernel, program->values, program->accumulators, buffers, scalars, {0}, {0}};
    (void)device;
    (void)error;
    for (uint32_t axis = 0; axis < kernel->rank; ++axis) {
        r.extents[axis] = number(&r, kernel->extents[axis]).i;
    }
    do {
        for (uint32_t sweep = 0; sweep < kernel->sweeps; ++sweep) {
            int64_t position = 0;
            do {
                evaluate(&r, sweep, position++);
            } while (advance(&r, kernel->grid_rank, kernel->rank));
        }
        evaluate(&r, kernel->sweeps, 0);
    } while (advance(&r, 0, kernel->grid_rank));
    return GANTRY_OK;
}

/* This device's launches are complete when they return. */
static gantry_status GANTRY_CALL wait_for_device(gantry_device* device, gantry_error* error) {
    (void)device;
    (void)error;
    return GANTRY_OK;
}

/* ---- The one export ---- */

const gantry_plugin* GANTRY_CALL gantry_plugin_entry(uint32_t host_abi_version) {
    static const gantry_plugin table = {
        .size = sizeof table,
        .abi_version = GANTRY_ABI_VERSION,
        .bound_address = bound_address,
        .enumerate = enumerate,
        .open = open_device,
        .close = close_device,
        .get_extension = get_extension,
        .allocate = allocate,
        .release = release,
        .write = write_buffer,
        .read = read_buffer,
        .compile = compile,
        .unload = unload,
        .launch = launch,
        .wait = wait_for_device,
    };
    GANTRY_KEEP_MANIFEST();
    return host_abi_version >> 16 == GANTRY_ABI_MAJOR ? &table : NULL;
}
