// Pins the ABI. A failure here means that plugins built earlier would break: add to the end of a
// struct or a list instead, or give the extension a new revision.
#include <doctest/doctest.h>

#include <cstddef>
#include <initializer_list>
#include <string_view>

#include "gantry/ext/capture.h"
#include "gantry/ext/fft.h"
#include "gantry/ext/functions.h"
#include "gantry/ext/interop.h"
#include "gantry/ext/listing.h"
#include "gantry/ext/matmul.h"
#include "gantry/ext/nonzero.h"
#include "gantry/ext/put.h"
#include "gantry/ext/scan.h"
#include "gantry/ext/sort.h"
#include "gantry/ext/source.h"

namespace {

struct Pin {
    const char* name;
    long long actual;
    long long pinned;
};

void check(std::initializer_list<Pin> pins) {
    for (const Pin& pin : pins) {
        CHECK_MESSAGE(pin.actual == pin.pinned, std::string_view(pin.name));
    }
}

}  // namespace

#define SIZE(bytes) \
    Pin { "sizeof", sizeof(T), bytes }
#define AT(field, offset) \
    Pin { #field, offsetof(T, field), offset }
#define IS(name, value) \
    Pin { #name, GANTRY_##name, value }

// clang-format off
TEST_CASE("gantry_error") {
    using T = gantry_error;
    check({SIZE(16), AT(message, 0), AT(capacity, 8)});
}

TEST_CASE("gantry_scalar") {
    using T = gantry_scalar;
    check({SIZE(8), AT(i, 0), AT(u, 0), AT(f32, 0), AT(f64, 0)});
}

TEST_CASE("gantry_number") {
    using T = gantry_number;
    check({SIZE(16), AT(value, 0), AT(argument, 8)});
}

TEST_CASE("gantry_view") {
    using T = gantry_view;
    check({SIZE(408), AT(buffer, 0), AT(offset, 8), AT(strides, 24), AT(rolls, 216)});
}

TEST_CASE("gantry_buffer_use") {
    using T = gantry_buffer_use;
    check({SIZE(4), AT(type, 0), AT(loaded, 1), AT(stored, 2), AT(huge, 3)});
}

TEST_CASE("gantry_instruction") {
    using T = gantry_instruction;
    check({SIZE(56), AT(op, 0), AT(type, 1), AT(combine, 2), AT(stage, 3), AT(varies, 4),
           AT(a, 8), AT(b, 12), AT(c, 16), AT(target, 20), AT(first, 24), AT(second, 40)});
}

TEST_CASE("gantry_kernel") {
    using T = gantry_kernel;
    check({SIZE(88), AT(size, 0), AT(flags, 4), AT(rank, 8), AT(grid_rank, 12), AT(sweeps, 16),
           AT(buffer_count, 20), AT(view_count, 24), AT(instruction_count, 28),
           AT(scalar_count, 32), AT(extents, 40), AT(buffers, 48), AT(views, 56),
           AT(instructions, 64), AT(repeats, 72)});
}

TEST_CASE("gantry_sink") {
    using T = gantry_sink;
    check({SIZE(16), AT(context, 0), AT(put, 8)});
}

TEST_CASE("gantry_host") {
    using T = gantry_host;
    check({SIZE(48), AT(size, 0), AT(abi_version, 4), AT(context, 8), AT(library_symbol, 16),
           AT(cache_read, 24), AT(cache_write, 32), AT(starting_driver, 40)});
}

TEST_CASE("gantry_device_info") {
    using T = gantry_device_info;
    check({SIZE(88), AT(size, 0), AT(type, 4), AT(features, 8), AT(memory_bytes, 16),
           AT(max_buffer_bytes, 24), AT(max_arguments, 32), AT(name, 40), AT(vendor, 48),
           AT(driver, 56), AT(uuid, 64), AT(pci_address, 72), AT(unusable_reason, 80)});
}

TEST_CASE("gantry_device_visitor") {
    using T = gantry_device_visitor;
    check({SIZE(32), AT(context, 0), AT(device, 8), AT(fact, 16), AT(problem, 24)});
}

TEST_CASE("gantry_option") {
    using T = gantry_option;
    check({SIZE(16), AT(name, 0), AT(value, 8)});
}

TEST_CASE("gantry_program_info") {
    using T = gantry_program_info;
    check({SIZE(24), AT(size, 0), AT(reserved, 4), AT(workspace_bytes, 8), AT(repeats, 16)});
}

TEST_CASE("gantry_plugin") {
    using T = gantry_plugin;
    check({SIZE(112), AT(size, 0), AT(abi_version, 4), AT(bound_address, 8), AT(enumerate, 16),
           AT(open, 24), AT(close, 32), AT(get_extension, 40), AT(allocate, 48), AT(release, 56),
           AT(write, 64), AT(read, 72), AT(compile, 80), AT(unload, 88), AT(launch, 96),
           AT(wait, 104)});
}

TEST_CASE("gantry_ext_capture") {
    using T = gantry_ext_capture;
    check({SIZE(24), AT(size, 0), AT(begin, 8), AT(end, 16)});
}

TEST_CASE("gantry_fft") {
    using T = gantry_fft;
    check({SIZE(48), AT(size, 0), AT(type, 4), AT(kind, 8), AT(rank, 12), AT(batch, 16),
           AT(lengths, 24)});
}

TEST_CASE("gantry_ext_fft") {
    using T = gantry_ext_fft;
    check({SIZE(16), AT(size, 0), AT(prepare, 8)});
}

TEST_CASE("gantry_argument") {
    using T = gantry_argument;
    check({SIZE(24), AT(number, 0), AT(elements, 8), AT(count, 16)});
}

TEST_CASE("gantry_call") {
    using T = gantry_call;
    check({SIZE(24), AT(size, 0), AT(argument_count, 4), AT(arguments, 8), AT(stream, 16)});
}

TEST_CASE("gantry_ext_functions") {
    using T = gantry_ext_functions;
    check({SIZE(16), AT(size, 0), AT(find, 8)});
}

TEST_CASE("gantry_ext_interop") {
    using T = gantry_ext_interop;
    check({SIZE(32), AT(size, 0), AT(wrap, 8), AT(address, 16), AT(stream, 24)});
}

TEST_CASE("gantry_ext_listing") {
    using T = gantry_ext_listing;
    check({SIZE(16), AT(size, 0), AT(list, 8)});
}

TEST_CASE("gantry_matrix") {
    using T = gantry_matrix;
    check({SIZE(32), AT(offset, 0), AT(batch_stride, 8), AT(row_stride, 16),
           AT(column_stride, 24)});
}

TEST_CASE("gantry_matmul") {
    using T = gantry_matmul;
    check({SIZE(104), AT(size, 0), AT(type, 4), AT(batch, 8), AT(rows, 16), AT(depth, 24),
           AT(columns, 32), AT(left, 40), AT(right, 72)});
}

TEST_CASE("gantry_ext_matmul") {
    using T = gantry_ext_matmul;
    check({SIZE(16), AT(size, 0), AT(prepare, 8)});
}

TEST_CASE("gantry_scan") {
    using T = gantry_scan;
    check({SIZE(40), AT(size, 0), AT(type, 4), AT(combine, 8), AT(outer, 16), AT(length, 24),
           AT(inner, 32)});
}

TEST_CASE("gantry_ext_scan") {
    using T = gantry_ext_scan;
    check({SIZE(16), AT(size, 0), AT(prepare, 8)});
}

TEST_CASE("gantry_nonzero") {
    using T = gantry_nonzero;
    check({SIZE(16), AT(size, 0), AT(type, 4), AT(length, 8)});
}

TEST_CASE("gantry_ext_nonzero") {
    using T = gantry_ext_nonzero;
    check({SIZE(16), AT(size, 0), AT(prepare, 8)});
}

TEST_CASE("gantry_put") {
    using T = gantry_put;
    check({SIZE(16), AT(size, 0), AT(type, 4), AT(count, 8)});
}

TEST_CASE("gantry_ext_put") {
    using T = gantry_ext_put;
    check({SIZE(16), AT(size, 0), AT(prepare, 8)});
}

TEST_CASE("gantry_sort") {
    using T = gantry_sort;
    check({SIZE(32), AT(size, 0), AT(type, 4), AT(rows, 8), AT(length, 16), AT(positions, 24)});
}

TEST_CASE("gantry_ext_sort") {
    using T = gantry_ext_sort;
    check({SIZE(16), AT(size, 0), AT(prepare, 8)});
}

TEST_CASE("gantry_parameter") {
    using T = gantry_parameter;
    check({SIZE(16), AT(name, 0), AT(type, 8), AT(is_array, 12)});
}

TEST_CASE("gantry_source") {
    using T = gantry_source;
    check({SIZE(72), AT(size, 0), AT(flags, 4), AT(text, 8), AT(entry, 16), AT(parameters, 24),
           AT(parameter_count, 32), AT(block, 40), AT(shared_bytes, 64)});
}

TEST_CASE("gantry_ext_source") {
    using T = gantry_ext_source;
    check({SIZE(24), AT(size, 0), AT(language, 8), AT(prepare, 16)});
}

TEST_CASE("constants") {
    check({IS(ABI_MAJOR, 1), IS(MAX_AXES, 12), IS(NONE, -1)});
    check({IS(OK, 0), IS(UNSUPPORTED, 1), IS(OUT_OF_MEMORY, 2), IS(COMPILE_FAILED, 3),
           IS(DEVICE_LOST, 4), IS(UNAVAILABLE, 5), IS(INVALID, 6), IS(FAILED, 7)});
    check({IS(BOOL, 0), IS(INT8, 1), IS(INT16, 2), IS(INT32, 3), IS(INT64, 4), IS(UINT8, 5),
           IS(UINT16, 6), IS(UINT32, 7), IS(UINT64, 8), IS(FLOAT32, 9), IS(FLOAT64, 10),
           IS(TYPE_COUNT, 11)});
    check({IS(OP_CONSTANT, 0), IS(OP_INDEX, 1), IS(OP_INSIDE, 2), IS(OP_LOAD, 3),
           IS(OP_STORE, 4), IS(OP_REDUCE, 5), IS(OP_CARRY, 6), IS(OP_STEP, 7), IS(OP_SHIFT, 8),
           IS(OP_CAST, 16), IS(OP_BITCAST, 17), IS(OP_SELECT, 18), IS(OP_EQUAL, 19),
           IS(OP_NOT_EQUAL, 20), IS(OP_LESS, 21), IS(OP_LESS_EQUAL, 22), IS(OP_ADD, 23),
           IS(OP_SUBTRACT, 24), IS(OP_MULTIPLY, 25), IS(OP_DIVIDE, 26), IS(OP_REMAINDER, 27),
           IS(OP_MINIMUM, 28), IS(OP_MAXIMUM, 29), IS(OP_NEGATE, 30), IS(OP_ABS, 31),
           IS(OP_AND, 32), IS(OP_OR, 33), IS(OP_XOR, 34), IS(OP_NOT, 35), IS(OP_SHIFT_LEFT, 36),
           IS(OP_SHIFT_RIGHT, 37), IS(OP_MULTIPLY_HIGH, 38), IS(OP_SQRT, 39), IS(OP_FLOOR, 40),
           IS(OP_CEIL, 41), IS(OP_TRUNC, 42), IS(OP_RINT, 43), IS(OP_EXP, 44), IS(OP_EXPM1, 45),
           IS(OP_LOG, 46), IS(OP_LOG1P, 47), IS(OP_LOG2, 48), IS(OP_LOG10, 49), IS(OP_SIN, 50),
           IS(OP_COS, 51), IS(OP_TAN, 52), IS(OP_ASIN, 53), IS(OP_ACOS, 54), IS(OP_ATAN, 55),
           IS(OP_SINH, 56), IS(OP_COSH, 57), IS(OP_TANH, 58), IS(OP_ASINH, 59), IS(OP_ACOSH, 60),
           IS(OP_ATANH, 61), IS(OP_ERF, 62), IS(OP_ERFC, 63), IS(OP_POW, 64), IS(OP_ATAN2, 65),
           IS(OP_HYPOT, 66), IS(OP_COUNT, 67)});
    check({IS(COMBINE_NONE, 0), IS(COMBINE_SUM, 1), IS(COMBINE_PRODUCT, 2), IS(COMBINE_MIN, 3),
           IS(COMBINE_MAX, 4), IS(COMBINE_ARGMIN, 5), IS(COMBINE_ARGMAX, 6)});
    check({IS(KERNEL_FAST_MATH, 1), IS(KERNEL_REPEATED, 2), IS(KERNEL_HUGE, 4)});
    check({IS(DEVICE_CPU, 0), IS(DEVICE_GPU, 1), IS(DEVICE_ACCELERATOR, 2)});
    check({IS(FEATURE_FLOAT64, 1), IS(FEATURE_EXACT_MATH, 2), IS(FEATURE_DISCRETE, 4),
           IS(FEATURE_HOST_MEMORY, 8)});
    check({IS(FFT_FORWARD, 0), IS(FFT_INVERSE, 1), IS(FFT_REAL_FORWARD, 2),
           IS(FFT_REAL_INVERSE, 3)});
}
// clang-format on

TEST_CASE("names") {
    using Text = std::string_view;
    CHECK(Text(GANTRY_PLUGIN_ENTRY_NAME) == "gantry_plugin_entry");
    CHECK(Text(GANTRY_MANIFEST_MARKER) == "\x7fGANTRY-MANIFEST\x01");
    CHECK(Text(GANTRY_EXT_CAPTURE) == "gantry.capture/1");
    CHECK(Text(GANTRY_EXT_FFT) == "gantry.fft/1");
    CHECK(Text(GANTRY_EXT_FUNCTIONS) == "gantry.functions/1");
    CHECK(Text(GANTRY_EXT_INTEROP) == "gantry.interop/1");
    CHECK(Text(GANTRY_EXT_LISTING) == "gantry.listing/1");
    CHECK(Text(GANTRY_EXT_MATMUL) == "gantry.matmul/1");
    CHECK(Text(GANTRY_EXT_SCAN) == "gantry.scan/1");
    CHECK(Text(GANTRY_EXT_PUT) == "gantry.put/1");
    CHECK(Text(GANTRY_EXT_NONZERO) == "gantry.nonzero/1");
    CHECK(Text(GANTRY_EXT_SORT) == "gantry.sort/1");
    CHECK(Text(GANTRY_EXT_SOURCE) == "gantry.source/1");
}
