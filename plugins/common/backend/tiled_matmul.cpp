// Matrix products for GPUs that have no vendor's library. A block of 16 x 16 threads computes one
// square of the product, each thread holding a small square of it in registers.
#include <algorithm>

#include "backend/portable.hpp"
#include "backend/programs.hpp"

namespace gantry::backend {
namespace {

constexpr std::int64_t threads = 256;
constexpr std::int64_t thinnest = 16;  // Below it, most of each square would be wasted.

// A "line" is a row of the left operand or a column of the right one. Each step brings a slab of
// both into shared memory, while the next slabs are on their way from global memory.
constexpr std::string_view source = R"(
#define SIDE (16 * EACH)
#define SLAB 8
#define LOADS (SIDE * SLAB / THREADS)
#define UNROLLED _Pragma("unroll") for
// Neighbouring threads load neighbouring elements, whichever way the operand lies.
#define LINE(DEEP) (DEEP ? (j * THREADS + THREAD_ID) / SLAB : THREAD_ID % SIDE)
#define DEPTH(DEEP) (DEEP ? THREAD_ID % SLAB : (j * THREADS + THREAD_ID) / SIDE)
// A thread's lines come in fours, which it reads as one vector.
#define OWN(i, position) ((i) / 4 * 64 + (position) * 4 + (i) % 4)

KERNEL multiply(GLOBAL const T* left, GLOBAL const T* right, GLOBAL T* product,
                     i64 rows, i64 depth, i64 columns,
                     i64 left_offset, i64 left_batch, i64 left_line, i64 left_step,
                     i64 right_offset, i64 right_batch, i64 right_line, i64 right_step) {
    SHARED T a[2][SLAB][SIDE + 4] __attribute__((aligned(16)));
    SHARED T b[2][SLAB][SIDE + 4] __attribute__((aligned(16)));
    const i64 across = (columns + SIDE - 1) / SIDE, down = (rows + SIDE - 1) / SIDE;
    const i64 item = BLOCK_ID / across / down;
    const i64 top = BLOCK_ID / across % down * SIDE, first = BLOCK_ID % across * SIDE;

    // Lines past the edge repeat the last one; their results are not stored.
    GLOBAL const T *from_a[LOADS], *from_b[LOADS];
    UNROLLED (int j = 0; j < LOADS; ++j) {
        from_a[j] = left + left_offset + item * left_batch + DEPTH(LEFT_DEEP) * left_step +
                    min(top + LINE(LEFT_DEEP), rows - 1) * left_line;
        from_b[j] = right + right_offset + item * right_batch + DEPTH(RIGHT_DEEP) * right_step +
                    min(first + LINE(RIGHT_DEEP), columns - 1) * right_line;
    }
    T next_a[LOADS], next_b[LOADS];
#define FETCH(left_to_do) \
    UNROLLED (int j = 0; j < LOADS; ++j) { \
        next_a[j] = DEPTH(LEFT_DEEP) < left_to_do ? *from_a[j] : 0; \
        next_b[j] = DEPTH(RIGHT_DEEP) < left_to_do ? *from_b[j] : 0; \
        from_a[j] += SLAB * left_step; \
        from_b[j] += SLAB * right_step; \
    }

    T sums[EACH][EACH] = {{0}};
    FETCH(depth)
    for (int rest = depth, side = 0; rest > 0; rest -= SLAB, side ^= 1) {
        UNROLLED (int j = 0; j < LOADS; ++j) {
            a[side][DEPTH(LEFT_DEEP)][LINE(LEFT_DEEP)] = next_a[j];
            b[side][DEPTH(RIGHT_DEEP)][LINE(RIGHT_DEEP)] = next_b[j];
        }
        BARRIER;
        FETCH(rest - SLAB)
        UNROLLED (int k = 0; k < SLAB; ++k) {
            UNROLLED (int y = 0; y < EACH; ++y) {
                UNROLLED (int x = 0; x < EACH; ++x) {
                    sums[y][x] +=
                        a[side][k][OWN(y, THREAD_ID / 16)] * b[side][k][OWN(x, THREAD_ID % 16)];
                }
            }
        }
    }
    UNROLLED (int y = 0; y < EACH; ++y) {
        UNROLLED (int x = 0; x < EACH; ++x) {
            const i64 row = top + OWN(y, THREAD_ID / 16), column = first + OWN(x, THREAD_ID % 16);
            if (row < rows && column < columns) {
                product[(item * rows + row) * columns + column] = sums[y][x];
            }
        }
    }
}
)";

std::int64_t block_count(const gantry_matmul& matmul, std::int64_t each) {
    return matmul.batch * divide_up(matmul.rows, 16 * each) * divide_up(matmul.columns, 16 * each);
}

class TiledMatmul final : public gantry_program {
public:
    TiledMatmul(gantry_device& device, const gantry_matmul& matmul, std::int64_t each)
        : matmul_(matmul),
          blocks_(block_count(matmul, each)),
          kernels_(device, matmul.type,
                   {{"EACH", std::to_string(each)},
                    {"LEFT_DEEP", matmul.left.column_stride == 1 ? "1" : "0"},
                    {"RIGHT_DEEP", matmul.right.row_stride == 1 ? "1" : "0"}},
                   source, {"multiply"}, threads) {}

    void launch(gantry_buffer* const* buffers, const gantry_scalar* /*scalars*/) override {
        const gantry_matrix& left = matmul_.left;
        const gantry_matrix& right = matmul_.right;
        kernels_.launch(
            0, blocks_,
            {buffers[0], buffers[1], buffers[2], matmul_.rows, matmul_.depth, matmul_.columns,
             left.offset, left.batch_stride, left.row_stride, left.column_stride, right.offset,
             right.batch_stride, right.column_stride, right.row_stride});
    }

private:
    gantry_matmul matmul_;
    std::int64_t blocks_;
    PortableKernels kernels_;
};

}  // namespace

ProgramPtr prepare_tiled_matmul(gantry_device& device, const gantry_matmul& matmul) {
    const generator::Target& target = device.target;
    // A few deep squares would leave most of the device idle, where a reduction splits the depth.
    const bool too_deep = matmul.depth > INT32_MAX ||
                          (matmul.depth > 4096 && 8 * block_count(matmul, 4) < target.units);
    if (target.cpu || target.max_threads < threads || too_deep ||
        std::min(matmul.rows, matmul.columns) < thinnest) {
        throw Failure(GANTRY_UNSUPPORTED, "a reduction suits this product better");
    }
    const bool large = matmul.type == GANTRY_FLOAT32 &&
                       std::min(matmul.rows, matmul.columns) > 64 &&
                       block_count(matmul, 8) >= target.units;
    return std::make_unique<TiledMatmul>(device, matmul, large ? 8 : 4);
}

}  // namespace gantry::backend
