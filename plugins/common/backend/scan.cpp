// Scans in a fixed order. CUB's single-pass scan groups floats by the timing of its blocks, so
// its results do not repeat.
//
// Each line is cut into chunks. The chunks' totals form a shorter scan, which is done the same way
// in the workspace, and each chunk is then scanned from the total of those before it.
#include <algorithm>
#include <bit>

#include "backend/portable.hpp"
#include "backend/programs.hpp"

namespace gantry::backend {
namespace {

constexpr std::int64_t items = 8;  // What a thread loads at a time.

constexpr std::string_view parameters =
    "GLOBAL const T* in, GLOBAL T* out, GLOBAL T* totals, i64 offset, i64 totals_offset, "
    "i64 outer, i64 length, i64 inner, i64 chunks, i64 chunk_length";

// A thread for each chunk. Neighbours along the inner axis read neighbouring elements.
constexpr std::string_view thread_source = R"(
#define FIND_CHUNK \
    const i64 id = BLOCK * THREADS + THREAD; \
    if (id >= outer * chunks * inner) return; \
    const i64 chunk = id / inner % chunks, first = chunk * chunk_length; \
    const i64 count = min(chunk_length, length - first); \
    const i64 base = offset + (id / inner / chunks * length + first) * inner + id % inner;
#define LOAD_ITEMS \
    T values[ITEMS]; \
    for (int k = 0; k < ITEMS; ++k) values[k] = i + k < count ? in[base + (i + k) * inner] : NEUTRAL;

KERNEL void total_chunks(PARAMETERS) {
    FIND_CHUNK
    T total = NEUTRAL;
    for (i64 i = 0; i < count; i += ITEMS) {
        LOAD_ITEMS
        for (int k = 0; k < ITEMS; ++k) total = combine(total, values[k]);
    }
    totals[totals_offset + id] = total;
}

KERNEL void scan_chunks(PARAMETERS) {
    FIND_CHUNK
    T total = chunk > 0 ? totals[totals_offset + id - inner] : NEUTRAL;
    for (i64 i = 0; i < count; i += ITEMS) {
        LOAD_ITEMS
        for (int k = 0; k < ITEMS; ++k) {
            total = combine(total, values[k]);
            if (i + k < count) out[base + (i + k) * inner] = total;
        }
    }
}
)";

// A block for each chunk of a contiguous line.
constexpr std::string_view block_source = R"(
#define FIND_CHUNK \
    const i64 chunk = BLOCK % chunks, first = chunk * chunk_length; \
    const i64 count = min(chunk_length, length - first); \
    const i64 base = offset + BLOCK / chunks * length + first; \
    SHARED T sums[THREADS];
#define SCAN_THREADS(sum) \
    sums[THREAD] = sum; \
    BARRIER; \
    for (int step = 1; step < THREADS; step *= 2) { \
        if (THREAD >= step) sum = combine(sums[THREAD - step], sum); \
        BARRIER; \
        sums[THREAD] = sum; \
        BARRIER; \
    }
#define STRIPED (k * THREADS + THREAD)
#define PADDED(at) ((at) + (at) / ITEMS)

KERNEL void total_chunks(PARAMETERS) {
    FIND_CHUNK
    T total = NEUTRAL;
    for (i64 i = 0; i < count; i += THREADS * ITEMS) {
        T part = NEUTRAL;
        for (int k = 0; k < ITEMS; ++k) {
            part = combine(part, i + STRIPED < count ? in[base + i + STRIPED] : NEUTRAL);
        }
        total = combine(total, part);
    }
    SCAN_THREADS(total)
    if (THREAD == THREADS - 1) totals[totals_offset + BLOCK] = total;
}

KERNEL void scan_chunks(PARAMETERS) {
    FIND_CHUNK
    SHARED T tile[PADDED(THREADS * ITEMS)];
    T carry = chunk > 0 ? totals[totals_offset + BLOCK - 1] : NEUTRAL;
    for (i64 i = 0; i < count; i += THREADS * ITEMS) {
        for (int k = 0; k < ITEMS; ++k) {
            tile[PADDED(STRIPED)] = i + STRIPED < count ? in[base + i + STRIPED] : NEUTRAL;
        }
        BARRIER;
        T values[ITEMS];
        T total = NEUTRAL;
        for (int k = 0; k < ITEMS; ++k) {
            values[k] = total = combine(total, tile[PADDED(THREAD * ITEMS) + k]);
        }
        SCAN_THREADS(total)
        const T before = THREAD > 0 ? combine(carry, sums[THREAD - 1]) : carry;
        carry = combine(carry, sums[THREADS - 1]);
        for (int k = 0; k < ITEMS; ++k) {
            tile[PADDED(THREAD * ITEMS) + k] = combine(before, values[k]);
        }
        BARRIER;
        for (int k = 0; k < ITEMS; ++k) {
            if (i + STRIPED < count) out[base + i + STRIPED] = tile[PADDED(STRIPED)];
        }
    }
}
)";

enum Entry : std::uint8_t { total_chunks, scan_chunks };

// Signed integers are added and multiplied as unsigned ones, which wrap.
gantry_type scanned_type(const gantry_scan& scan) {
    const bool wraps =
        scan.combine <= GANTRY_COMBINE_PRODUCT && gantry_type_is_signed(scan.type) != 0;
    return wraps ? scan.type - GANTRY_INT8 + GANTRY_UINT8 : scan.type;
}

std::string neutral_element(const gantry_scan& scan) {
    const bool is_float = gantry_type_is_float(scan.type) != 0;
    if (scan.combine <= GANTRY_COMBINE_PRODUCT) {
        return scan.combine == GANTRY_COMBINE_PRODUCT ? "((T)1)"
               : is_float                             ? "((T)-0.0f)"
                                                      : "((T)0)";
    }
    const std::string sign = "((u64)1 << (8 * sizeof(T) - 1))";
    const std::string least = gantry_type_is_signed(scan.type) != 0 ? sign : "(u64)0";
    if (scan.combine == GANTRY_COMBINE_MIN) {
        return is_float ? "((T)FLOAT_INFINITY)" : "((T)~" + least + ")";
    }
    return is_float ? "((T)-FLOAT_INFINITY)" : "((T)" + least + ")";
}

std::string source_of(const gantry_scan& scan, bool by_blocks) {
    // By gantry_combine, from SUM on.
    constexpr const char* combinations[] = {"a + b", "a * b", "a < b || a != a ? a : b",
                                            "a > b || a != a ? a : b"};
    return std::string("FUNCTION T combine(T a, T b) { return ") +
           combinations[scan.combine - GANTRY_COMBINE_SUM] + "; }" +
           std::string(by_blocks ? block_source : thread_source);
}

class Scan final : public gantry_program {
public:
    Scan(gantry_device& device, const gantry_scan& scan)
        : outer_(scan.outer),
          inner_(scan.inner),
          by_blocks_(!device.target.cpu && scan.inner == 1 && scan.length >= 64),
          kernels_(device, scanned_type(scan),
                   {{"NEUTRAL", neutral_element(scan)},
                    {"ITEMS", std::to_string(items)},
                    {"PARAMETERS", std::string(parameters)}},
                   source_of(scan, by_blocks_), {"total_chunks", "scan_chunks"},
                   block_size(device, wanted_threads(device.target, scan.length))) {
        const std::int64_t workers =
            device.target.units * (by_blocks_ || device.target.cpu ? 64 : 1024);
        const std::int64_t unit = by_blocks_ ? kernels_.threads() * items : 4 * items;
        const std::int64_t most_chunks = std::max<std::int64_t>(1, workers / (outer_ * inner_));
        Level level{.length = scan.length};
        while (true) {
            level.chunk_length = divide_up(divide_up(level.length, most_chunks), unit) * unit;
            level.chunks = divide_up(level.length, level.chunk_length);
            levels_.push_back(level);
            if (level.chunks == 1) {
                break;
            }
            level = {.offset = level.totals_offset,
                     .totals_offset = level.totals_offset + (outer_ * level.chunks * inner_),
                     .length = level.chunks};
        }
        workspace_bytes = level.totals_offset * gantry_type_bytes(scan.type);
    }

    void launch(gantry_buffer* const* buffers, const gantry_scalar* /*scalars*/) override {
        scan(0, buffers[0], buffers[1], buffers[workspace_bytes > 0 ? 2 : 1]);
    }

private:
    struct Level {
        std::int64_t offset = 0;  // Of its elements: in the workspace, after the first level.
        std::int64_t totals_offset = 0;
        std::int64_t length = 0;
        std::int64_t chunks = 0;
        std::int64_t chunk_length = 0;
    };

    [[nodiscard]] std::int64_t wanted_threads(const generator::Target& target,
                                              std::int64_t length) const {
        if (by_blocks_) {
            return std::clamp<std::int64_t>(std::bit_ceil<std::uint64_t>(length / items), 32, 256);
        }
        return target.cpu ? 16 : 128;
    }

    void scan(std::size_t depth, const gantry_buffer* in, const gantry_buffer* out,
              const gantry_buffer* totals) const {
        const Level& level = levels_[depth];
        const std::int64_t workers = outer_ * level.chunks * inner_;
        const auto run = [&](Entry entry) {
            kernels_.launch(entry, by_blocks_ ? workers : divide_up(workers, kernels_.threads()),
                            {in, out, totals, level.offset, level.totals_offset, outer_,
                             level.length, inner_, level.chunks, level.chunk_length});
        };
        if (level.chunks > 1) {
            run(total_chunks);
            scan(depth + 1, totals, totals, totals);
        }
        run(scan_chunks);
    }

    std::int64_t outer_;
    std::int64_t inner_;
    bool by_blocks_;
    PortableKernels kernels_;
    std::vector<Level> levels_;
};

}  // namespace

ProgramPtr prepare_scan(gantry_device& device, const gantry_scan& scan) {
    if (scan.combine < GANTRY_COMBINE_SUM || scan.combine > GANTRY_COMBINE_MAX) {
        throw Failure(GANTRY_UNSUPPORTED, "the scan is newer than this plugin");
    }
    return std::make_unique<Scan>(device, scan);
}

}  // namespace gantry::backend
