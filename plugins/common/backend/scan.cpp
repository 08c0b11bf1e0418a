// Scans in a fixed order. CUB's single-pass scan groups floats by the timing of its blocks, so
// its results do not repeat.
//
// Each line is cut into chunks. The chunks' totals form a shorter scan, which is done the same way
// in the workspace, and each chunk is then scanned from the total of those before it.
#include <algorithm>

#include "backend/portable.hpp"
#include "backend/programs.hpp"
#include "generator/operations.hpp"

namespace gantry::backend {
namespace {

constexpr std::int64_t items = 8;  // What a thread loads at a time.

constexpr std::string_view parameters =
    "GLOBAL const T* in, GLOBAL T* out, GLOBAL T* totals, i64 offset, i64 totals_offset, "
    "i64 outer, i64 length, i64 inner, i64 chunks, i64 chunk_length";

// A thread for each chunk. Neighbours along the inner axis read neighbouring elements.
constexpr std::string_view thread_source = R"(
#define FIND_CHUNK \
    const i64 id = BLOCK_ID * THREADS + THREAD_ID; \
    if (id >= outer * chunks * inner) return; \
    const i64 chunk = id / inner % chunks, first = chunk * chunk_length; \
    const i64 count = min(chunk_length, length - first); \
    const i64 base = offset + (id / inner / chunks * length + first) * inner + id % inner;
#define LOAD_ITEMS \
    T values[ITEMS]; \
    for (int k = 0; k < ITEMS; ++k) { \
        values[k] = i + k < count ? in[base + (i + k) * inner] : NEUTRAL; \
    }

KERNEL total_chunks(PARAMETERS) {
    FIND_CHUNK
    T total = NEUTRAL;
    for (i64 i = 0; i < count; i += ITEMS) {
        LOAD_ITEMS
        for (int k = 0; k < ITEMS; ++k) total = combine(total, values[k]);
    }
    totals[totals_offset + id] = total;
}

KERNEL scan_chunks(PARAMETERS) {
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
    const i64 chunk = BLOCK_ID % chunks, first = chunk * chunk_length; \
    const i64 count = min(chunk_length, length - first); \
    const i64 base = offset + BLOCK_ID / chunks * length + first; \
    SHARED T sums[THREADS];
#define SCAN_THREADS(sum) \
    sums[THREAD_ID] = sum; \
    BARRIER; \
    for (int step = 1; step < THREADS; step *= 2) { \
        if (THREAD_ID >= step) sum = combine(sums[THREAD_ID - step], sum); \
        BARRIER; \
        sums[THREAD_ID] = sum; \
        BARRIER; \
    }
#define STRIPED (k * THREADS + THREAD_ID)
#define PADDED(at) ((at) + (at) / ITEMS)

KERNEL total_chunks(PARAMETERS) {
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
    if (THREAD_ID == THREADS - 1) totals[totals_offset + BLOCK_ID] = total;
}

KERNEL scan_chunks(PARAMETERS) {
    FIND_CHUNK
    SHARED T tile[PADDED(THREADS * ITEMS)];
    T carry = chunk > 0 ? totals[totals_offset + BLOCK_ID - 1] : NEUTRAL;
    for (i64 i = 0; i < count; i += THREADS * ITEMS) {
        for (int k = 0; k < ITEMS; ++k) {
            tile[PADDED(STRIPED)] = i + STRIPED < count ? in[base + i + STRIPED] : NEUTRAL;
        }
        BARRIER;
        T values[ITEMS];
        T total = NEUTRAL;
        for (int k = 0; k < ITEMS; ++k) {
            values[k] = total = combine(total, tile[PADDED(THREAD_ID * ITEMS) + k]);
        }
        SCAN_THREADS(total)
        const T before = THREAD_ID > 0 ? combine(carry, sums[THREAD_ID - 1]) : carry;
        carry = combine(carry, sums[THREADS - 1]);
        for (int k = 0; k < ITEMS; ++k) {
            tile[PADDED(THREAD_ID * ITEMS) + k] = combine(before, values[k]);
        }
        BARRIER;
        for (int k = 0; k < ITEMS; ++k) {
            if (i + STRIPED < count) out[base + i + STRIPED] = tile[PADDED(STRIPED)];
        }
    }
}
)";

enum Entry : std::uint8_t { total_chunks, scan_chunks };

std::string neutral_element(const gantry_scan& scan) {
    // The first result is the first element, even if that is -0.
    const bool sums_floats =
        scan.combine == GANTRY_COMBINE_SUM && gantry_type_is_float(scan.type) != 0;
    return sums_floats ? "((T)-0.0f)" : generator::identity(scan.combine, scan.type);
}

std::string source_of(const gantry_scan& scan, bool by_blocks) {
    const std::string combined =
        generator::operation(generator::op_of(scan.combine), scan.type, scan.type, {"a", "b"});
    return generator::fill("FUNCTION T combine(T a, T b) { return $0; }", combined) +
           std::string(by_blocks ? block_source : thread_source);
}

class Scan final : public gantry_program {
public:
    Scan(gantry_device& device, const gantry_scan& scan)
        : outer_(scan.outer),
          inner_(scan.inner),
          by_blocks_(!device.target.cpu && scan.inner == 1 && scan.length >= 64),
          kernels_(device, scan.type,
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
            return std::clamp<std::int64_t>(generator::power_of_two_up(length / items), 32, 256);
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
