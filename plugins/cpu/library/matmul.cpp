// Shares a matrix product among threads. A task is a band of rows times a block of columns. Each
// element is summed in one order however the bands fall.
#include "gantry/plugin.hpp"
#include "library/library.hpp"
#include "library/matmul_tiles.hpp"

namespace gantry::cpu {
namespace {

constexpr std::int64_t tasks_per_thread = 8;
constexpr std::int64_t least_task_strips = 4;
constexpr std::int64_t most_kept_bytes = 2 << 20;
constexpr std::int64_t most_kept_bytes_in_all = 32 << 20;
// A small product of long lines is summed in up to this many slices, for threads to share.
constexpr std::int64_t most_slices = 32;
constexpr std::int64_t most_sliced_elements = 1 << 16;
// Below this size, copying half of a symmetric product takes as long as finding it.
constexpr std::int64_t least_mirrored_side = 96;
constexpr std::int64_t mirrored_rows = 16;

template <typename Float>
class MatrixProduct final : public Program {
public:
    explicit MatrixProduct(const gantry_matmul& shape)
        : shape_(shape),
          elements_(shape.batch * shape.rows * shape.columns),
          blocks_(divide_up(shape.columns, block_columns)) {
        buffer_count = 3;
        if (elements_ <= most_sliced_elements) {
            slices_ = std::clamp<std::int64_t>(shape.depth / (8 * block_depth), 1, most_slices);
        }
    }

    void run(const Launch& launch) override {
        ThreadPool& pool = launch.pool;
        const std::int64_t depth = divide_up(shape_.depth, slices_);
        // A thread keeps its packed columns for its next band, if there is room. If not, packing
        // them again calls for taller bands.
        const bool keeps = depth * block_row_bytes <=
                           std::min(most_kept_bytes, most_kept_bytes_in_all / pool.threads());
        const std::int64_t columns = slices_ * shape_.batch * blocks_;
        const std::int64_t wanted = pool.threads() * tasks_per_thread / (keeps ? 1 : 4);
        const std::int64_t strips = divide_up(shape_.rows, tile_rows);
        const std::int64_t bands =
            std::min(divide_up(wanted, columns), divide_up(strips, least_task_strips));
        auto* const product = reinterpret_cast<Float*>(launch.buffers[2]);
        auto* const later_slices = reinterpret_cast<Float*>(
            pool.shared_scratch((slices_ - 1) * elements_ * sizeof(Float)));
        const bool mirrors = is_symmetric(launch);
        packed_.assign(pool.threads(), GANTRY_NONE);
        const double nanoseconds = static_cast<double>(elements_) *
                                   static_cast<double>(shape_.depth) * 0.005 * sizeof(Float);
        pool.run(columns * bands, nanoseconds, [&](std::int64_t number, int worker) {
            const auto [column, band] = std::div(number, bands);
            const auto [slice, item] = std::div(column / blocks_, shape_.batch);
            const std::int64_t row = strips * band / bands * tile_rows;
            const Task task{
                .item = item,
                .slice = slice,
                .row = row,
                .rows = std::min(strips * (band + 1) / bands * tile_rows, shape_.rows) - row,
                .column = column % blocks_ * block_columns,
                .product = slice == 0 ? product : later_slices + ((slice - 1) * elements_),
                .packed = reinterpret_cast<Float*>(
                    pool.scratch(worker, (keeps ? depth : block_depth) * block_row_bytes)),
                .keeps = keeps && bands > 1,
                .is_packed = keeps && packed_[worker] == column,
                .mirrors = mirrors};
            if (!mirrors || row < task.column + block_columns) {
                packed_[worker] = column;
                run_task(launch, task);
            }
        });
        for (std::int64_t slice = 1; slice < slices_; ++slice) {
            std::transform(product, product + elements_, later_slices + ((slice - 1) * elements_),
                           product, std::plus<>());
        }
        if (mirrors) {
            mirror(pool, product);
        }
    }

private:
    static constexpr std::int64_t block_columns = block_row_bytes / sizeof(Float);

    struct Task {
        std::int64_t item, slice, row, rows, column;
        Float* product;
        Float* packed;
        bool keeps, is_packed, mirrors;
    };

    static Matrix<Float> operand(const std::byte* buffer, const gantry_matrix& place,
                                 std::int64_t item) {
        return {reinterpret_cast<const Float*>(buffer) + place.offset + (item * place.batch_stride),
                place.row_stride, place.column_stride};
    }

    void run_task(const Launch& launch, const Task& task) const {
        const std::int64_t first = shape_.depth * task.slice / slices_;
        const std::int64_t end = shape_.depth * (task.slice + 1) / slices_;
        const std::int64_t corner = ((task.item * shape_.rows) + task.row) * shape_.columns;
        for (std::int64_t k = first; k < end; k += block_depth) {
            multiply<Float>(
                {.left = operand(launch.buffers[0], shape_.left, task.item).from(task.row, k),
                 .right = operand(launch.buffers[1], shape_.right, task.item).from(k, task.column),
                 .product = task.product + corner + task.column,
                 .pitch = shape_.columns,
                 .rows = task.rows,
                 .depth = std::min(block_depth, end - k),
                 .columns = std::min(block_columns, shape_.columns - task.column),
                 .diagonal = task.mirrors ? task.row - task.column : -task.rows,
                 .adds = k > first,
                 .block = task.packed + (task.keeps ? (k - first) * block_columns : 0),
                 .is_packed = task.is_packed});
        }
    }

    // Whether it is a matrix times its own transpose, of which only the upper half need be summed.
    [[nodiscard]] bool is_symmetric(const Launch& launch) const {
        const gantry_matrix& left = shape_.left;
        const gantry_matrix& right = shape_.right;
        return launch.buffers[0] == launch.buffers[1] && left.offset == right.offset &&
               left.row_stride == right.column_stride && left.column_stride == right.row_stride &&
               shape_.batch == 1 && shape_.rows == shape_.columns &&
               std::min(shape_.rows, shape_.depth) >= least_mirrored_side;
    }

    void mirror(ThreadPool& pool, Float* product) const {
        const std::int64_t side = shape_.rows;
        pool.run(divide_up(side, mirrored_rows), static_cast<double>(elements_),
                 [&](std::int64_t band, int /*worker*/) {
                     const std::int64_t first = band * mirrored_rows;
                     const std::int64_t end = std::min(first + mirrored_rows, side);
                     for (std::int64_t column = 0; column < end; ++column) {
                         for (std::int64_t row = std::max(first, column + 1); row < end; ++row) {
                             product[(row * side) + column] = product[(column * side) + row];
                         }
                     }
                 });
    }

    gantry_matmul shape_;
    std::int64_t elements_;
    std::int64_t blocks_;  // Of columns.
    std::int64_t slices_ = 1;
    std::vector<std::int64_t> packed_;  // For each worker, which columns its scratch holds.
};

}  // namespace

ProgramPtr prepare_matmul(const gantry_matmul& matmul) {
    if (matmul.rows == 1 || matmul.columns == 1 || matmul.rows * matmul.columns <= 16) {
        throw plugin::Failure(GANTRY_UNSUPPORTED, "the product is too narrow to fill a tile");
    }
    if (matmul.type == GANTRY_FLOAT32) {
        return std::make_unique<MatrixProduct<float>>(matmul);
    }
    return std::make_unique<MatrixProduct<double>>(matmul);
}

}  // namespace gantry::cpu
