// A stable sort for any number of rows: blocks sort short runs in shared memory, and each later
// pass merges pairs of runs.
#include <algorithm>
#include <bit>

#include "backend/portable.hpp"
#include "backend/programs.hpp"

namespace gantry::backend {
namespace {

constexpr std::int64_t items = 8;  // Elements for each thread.

constexpr std::string_view source = R"(
#define TILE (THREADS * ITEMS)

FUNCTION bool precedes(T a, T b) { return a < b || (b != b && a == a); }

// A bitonic network over each run of the tile. Every comparison is ascending, so the slots past
// the end of a row can simply be left out. Ties go by old place.
KERNEL sort_runs(GLOBAL const T* in, GLOBAL T* keys, i64 keys_offset, GLOBAL i64* places,
                      i64 rows, i64 length) {
    SHARED T tile[TILE];
    SHARED unsigned short slots[TILE];
    SHARED unsigned short counts[TILE / RUN];
    const i64 runs = (length + RUN - 1) / RUN;
#define FOR_EACH_SLOT \
    for (int slot = THREAD_ID; slot < TILE; slot += THREADS) { \
        const i64 run = BLOCK_ID * (TILE / RUN) + slot / RUN; \
        const i64 row = RUN < TILE ? run : run / runs, first = (run - row * runs) * RUN; \
        const int count = row < rows ? (int)min((i64)RUN, length - first) : 0; \
        const i64 at = row * length + first + slot % RUN;

    FOR_EACH_SLOT
        if (slot % RUN == 0) counts[slot / RUN] = count;
        if (slot % RUN < count) tile[slot] = in[at];
        slots[slot] = slot % RUN;
    }
    BARRIER;
    for (int size = 2; size <= RUN; size *= 2) {
        for (int step = size / 2; step > 0; step /= 2) {
            for (int pair = THREAD_ID; pair < TILE / 2; pair += THREADS) {
                const int low = 2 * pair - (pair & (step - 1));
                const int high = low ^ (2 * step == size ? size - 1 : step);
                if (high % RUN < counts[high / RUN]) {
                    const T a = tile[low], b = tile[high];
                    const unsigned short a_slot = slots[low], b_slot = slots[high];
                    if (precedes(b, a) || (b_slot < a_slot && !precedes(a, b))) {
                        tile[low] = b, slots[low] = b_slot;
                        tile[high] = a, slots[high] = a_slot;
                    }
                }
            }
            BARRIER;
        }
    }
    FOR_EACH_SLOT
        if (slot % RUN < count && (!POSITIONS || runs > 1)) keys[keys_offset + at] = tile[slot];
        if (slot % RUN < count && POSITIONS) places[at] = first + slots[slot];
    }
}

// Each thread finds by bisection where its few results start in the two runs.
KERNEL merge_runs(GLOBAL const T* in, i64 in_offset, GLOBAL const i64* in_places,
                       GLOBAL T* out, i64 out_offset, GLOBAL i64* out_places,
                       i64 rows, i64 length, i64 run) {
    const i64 shares = (length + ITEMS - 1) / ITEMS, id = BLOCK_ID * THREADS + THREAD_ID;
    if (id >= rows * shares) return;
    const i64 first = id % shares * ITEMS, start = first & -(2 * run);
    const i64 base = id / shares * length + start, rank = first - start;
    const i64 end = min(2 * run, length - start), middle = min(run, end);
    GLOBAL const T* keys = in + in_offset + base;

    i64 left = max((i64)0, rank - (end - middle)), most = min(rank, middle);
    while (left < most) {
        const i64 guess = (left + most) / 2;
        if (precedes(keys[middle + rank - 1 - guess], keys[guess])) most = guess;
        else left = guess + 1;
    }
    i64 right = middle + rank - left;
    i64 from[ITEMS];
    for (int k = 0; k < ITEMS; ++k) {
        const bool take_right =
            left == middle || (right < end && precedes(keys[right], keys[left]));
        from[k] = take_right ? right++ : left++;
    }
    for (int k = 0; k < ITEMS; ++k) {
        if (rank + k < end) {
            out[out_offset + base + rank + k] = keys[from[k]];
            if (POSITIONS) out_places[base + rank + k] = in_places[base + from[k]];
        }
    }
}
)";

enum Entry : std::uint8_t { sort_runs, merge_runs };

class MergeSort final : public gantry_program {
public:
    MergeSort(gantry_device& device, const gantry_sort& sort, std::int64_t threads)
        : sort_(sort),
          run_(std::min(threads * items, generator::power_of_two_up(sort.length))),
          kernels_(device, sort.type,
                   {{"ITEMS", std::to_string(items)},
                    {"RUN", std::to_string(run_)},
                    {"POSITIONS", std::to_string(sort.positions)}},
                   source, {"sort_runs", "merge_runs"}, threads) {
        if (run_ < sort.length) {
            const std::int64_t key_bytes = gantry_type_bytes(sort.type);
            const std::int64_t bytes = sort.positions != 0 ? 8 + (2 * key_bytes) : key_bytes;
            workspace_bytes = sort.rows * sort.length * bytes;
        }
    }

    void launch(gantry_buffer* const* buffers, const gantry_scalar* /*scalars*/) override {
        const std::int64_t runs = divide_up(sort_.length, run_);
        auto [to, from] = sides(buffers[1], buffers[workspace_bytes > 0 ? 2 : 1]);
        if (std::bit_width<std::uint64_t>(runs - 1) % 2 == 1) {
            std::swap(to, from);  // So that the last pass writes the result.
        }
        const std::int64_t threads = kernels_.threads();
        kernels_.launch(sort_runs, divide_up(sort_.rows * runs * run_, threads * items),
                        {buffers[0], to.keys, to.offset, to.places, sort_.rows, sort_.length});
        for (std::int64_t run = run_; run < sort_.length; run *= 2) {
            std::swap(to, from);
            kernels_.launch(merge_runs,
                            divide_up(sort_.rows * divide_up(sort_.length, items), threads),
                            {from.keys, from.offset, from.places, to.keys, to.offset, to.places,
                             sort_.rows, sort_.length, run});
        }
    }

private:
    // What one pass writes and the next reads.
    struct Side {
        const gantry_buffer* keys;
        std::int64_t offset;
        const gantry_buffer* places;
    };

    // The first side holds the result. For positions, both sides' keys follow the workspace's
    // places.
    [[nodiscard]] std::pair<Side, Side> sides(const gantry_buffer* result,
                                              const gantry_buffer* workspace) const {
        if (sort_.positions == 0) {
            return {{result, 0, result}, {workspace, 0, workspace}};
        }
        const std::int64_t count = sort_.rows * sort_.length;
        const std::int64_t offset = count * 8 / gantry_type_bytes(sort_.type);
        return {{workspace, offset, result}, {workspace, offset + count, workspace}};
    }

    gantry_sort sort_;
    std::int64_t run_;
    PortableKernels kernels_;
};

}  // namespace

ProgramPtr prepare_merge_sort(gantry_device& device, const gantry_sort& sort) {
    // Where threads take turns, merging beats the network's extra comparisons sooner.
    return std::make_unique<MergeSort>(device, sort,
                                       block_size(device, device.target.cpu ? 4 : 256));
}

}  // namespace gantry::backend
