// Blocks of the right matrix are packed to stay in the second-level cache, while strips of the
// left one pass by. A tile of the product is summed in registers.
#include <algorithm>

#include "gantry/plugin.hpp"
#include "library/library.hpp"
#include "library/simd.hpp"

namespace gantry::cpu {
namespace {

constexpr std::int64_t tile_rows = 6;
constexpr std::int64_t block_depth = 256;
constexpr std::int64_t block_row_bytes = 1024;
constexpr std::int64_t least_task_rows = 8 * tile_rows;
// A small product of long lines is summed in up to this many slices, for threads to share.
constexpr std::int64_t most_slices = 32;
constexpr std::int64_t most_sliced_elements = 1 << 16;

template <typename Float>
struct Matrix {
    const Float* start;
    std::int64_t row_stride, column_stride;

    [[nodiscard]] Matrix from(std::int64_t row, std::int64_t column) const {
        return {&(*this)(row, column), row_stride, column_stride};
    }
    const Float& operator()(std::int64_t row, std::int64_t column) const {
        return start[(row * row_stride) + (column * column_stride)];
    }
};

// product = left @ right, where `columns` fit in one block.
template <typename Float>
struct Task {
    Matrix<Float> left, right;
    Float* product;
    std::int64_t pitch, rows, depth, columns;
    Float* scratch;
};

template <typename Float, int Bytes, int Vectors>
class Multiplier {
public:
    static void multiply(const Task<Float>& task) {
        Float* const strip = task.scratch;
        Float* const block = strip + (tile_rows * block_depth);
        for (std::int64_t done = 0; done < task.depth; done += block_depth) {
            const std::int64_t depth = std::min(block_depth, task.depth - done);
            pack_block(task.right.from(done, 0), depth, task.columns, block);
            for (std::int64_t row = 0; row < task.rows; row += tile_rows) {
                const std::int64_t rows = std::min(tile_rows, task.rows - row);
                pack_strip(task.left.from(row, done), rows, depth, strip);
                for (std::int64_t column = 0; column < task.columns; column += width) {
                    const Target target{task.product + (row * task.pitch) + column, task.pitch,
                                        rows, std::min(width, task.columns - column), done > 0};
                    sum_tile(strip, block + (column * depth), depth, target);
                }
            }
        }
    }

private:
    using Vector = Simd<Float, Bytes>;
    static constexpr std::int64_t lanes = Bytes / sizeof(Float);
    static constexpr std::int64_t width = Vectors * lanes;

    struct Target {
        Float* start;
        std::int64_t pitch, rows, columns;
        bool adds;
    };

    // As panels of `width` columns, padded with zeros.
    static void pack_block(const Matrix<Float>& right, std::int64_t depth, std::int64_t columns,
                           Float* block) {
        const std::int64_t copied = right.column_stride == 1 ? columns / width * width : 0;
        for (std::int64_t k = 0; k < depth; ++k) {
            for (std::int64_t first = 0; first < copied; first += width) {
                std::memcpy(block + (first * depth) + (k * width), &right(k, first),
                            width * sizeof(Float));
            }
        }
        for (std::int64_t column = copied; column < round_up(columns, width); ++column) {
            Float* const target = block + (column / width * width * depth) + (column % width);
            for (std::int64_t k = 0; k < depth; ++k) {
                target[k * width] = column < columns ? right(k, column) : 0;
            }
        }
    }

    // Missing rows repeat the last one.
    static void pack_strip(const Matrix<Float>& left, std::int64_t rows, std::int64_t depth,
                           Float* strip) {
        for (std::int64_t row = 0; row < tile_rows; ++row) {
            const Matrix<Float> line = left.from(std::min(row, rows - 1), 0);
            if (left.column_stride == 1) {
                std::copy_n(line.start, depth, strip + (row * block_depth));
                continue;
            }
            for (std::int64_t k = 0; k < depth; ++k) {
                strip[(row * block_depth) + k] = line(0, k);
            }
        }
    }

    static void sum_tile(const Float* strip, const Float* panel, std::int64_t depth,
                         const Target& target) {
        for (std::int64_t row = 0; row < target.rows; ++row) {
            __builtin_prefetch(target.start + (row * target.pitch) + width - 1);
        }
        Vector sums[tile_rows * Vectors] = {};
        const auto* across = reinterpret_cast<const Vector*>(panel);
#pragma GCC unroll 4
        for (std::int64_t k = 0; k < depth; ++k, across += Vectors) {
#pragma GCC unroll 32
            for (int at = 0; at < tile_rows * Vectors; ++at) {
                sums[at] += strip[(at / Vectors * block_depth) + k] * across[at % Vectors];
            }
        }
        const bool is_whole = target.rows == tile_rows && target.columns == width;
        Float spare[tile_rows * width];
#pragma GCC unroll 32
        for (int at = 0; at < tile_rows * Vectors; ++at) {
            Float* const place = (is_whole ? target.start + (at / Vectors * target.pitch)
                                           : spare + (at / Vectors * width)) +
                                 (at % Vectors * lanes);
            Vector earlier = {};
            if (is_whole && target.adds) {
                load_vector(earlier, place);
            }
            store_vector(place, earlier + sums[at]);
        }
        for (std::int64_t row = 0; row < target.rows && !is_whole; ++row) {
            for (std::int64_t column = 0; column < target.columns; ++column) {
                Float& element = target.start[(row * target.pitch) + column];
                element = (target.adds ? element : 0) + spare[(row * width) + column];
            }
        }
    }
};

template <typename Float>
void multiply(const Task<Float>& task) {
    switch (instruction_set()) {
        case InstructionSet::avx512:
            with_avx512([&] { Multiplier<Float, 64, 4>::multiply(task); });
            break;
        case InstructionSet::avx2:
            with_avx2([&] { Multiplier<Float, 32, 2>::multiply(task); });
            break;
        default: with_sse2([&] { Multiplier<Float, 16, 2>::multiply(task); });
    }
}

template <typename Float>
class MatrixProduct final : public Program {
public:
    explicit MatrixProduct(const gantry_matmul& shape)
        : shape_(shape), elements_(shape.batch * shape.rows * shape.columns) {
        buffer_count = 3;
        if (elements_ <= most_sliced_elements) {
            slices_ = std::clamp<std::int64_t>(shape.depth / (8 * block_depth), 1, most_slices);
        }
    }

    void run(const Launch& launch) override {
        const std::int64_t blocks = divide_up(shape_.columns, block_columns);
        const std::int64_t unsplit = slices_ * shape_.batch * blocks;
        const std::int64_t wanted = launch.pool.threads() == 1 ? 1 : 4 * launch.pool.threads();
        const std::int64_t band =
            std::max(round_up(divide_up(shape_.rows, divide_up(wanted, unsplit)), tile_rows),
                     least_task_rows);
        const std::int64_t bands = divide_up(shape_.rows, band);
        auto* const product = reinterpret_cast<Float*>(launch.buffers[2]);
        auto* const later_slices = reinterpret_cast<Float*>(
            launch.pool.shared_scratch((slices_ - 1) * elements_ * sizeof(Float)));
        const double nanoseconds = static_cast<double>(elements_) *
                                   static_cast<double>(shape_.depth) * 0.005 * sizeof(Float);
        launch.pool.run(unsplit * bands, nanoseconds, [&](std::int64_t task, int worker) {
            const std::int64_t column = task % blocks * block_columns;
            const std::int64_t row = task / blocks % bands * band;
            const auto [slice, item] = std::div(task / blocks / bands, shape_.batch);
            const std::int64_t first = shape_.depth * slice / slices_;
            Float* const target = slice == 0 ? product : later_slices + ((slice - 1) * elements_);
            multiply<Float>({operand(launch.buffers[0], shape_.left, item).from(row, first),
                             operand(launch.buffers[1], shape_.right, item).from(first, column),
                             target + (((item * shape_.rows) + row) * shape_.columns) + column,
                             shape_.columns, std::min(band, shape_.rows - row),
                             (shape_.depth * (slice + 1) / slices_) - first,
                             std::min(block_columns, shape_.columns - column),
                             reinterpret_cast<Float*>(launch.pool.scratch(worker, scratch_bytes))});
        });
        for (std::int64_t slice = 1; slice < slices_; ++slice) {
            std::transform(product, product + elements_, later_slices + ((slice - 1) * elements_),
                           product, std::plus<>());
        }
    }

private:
    static constexpr std::int64_t block_columns = block_row_bytes / sizeof(Float);
    static constexpr std::size_t scratch_bytes =
        (tile_rows + block_columns) * block_depth * sizeof(Float);

    static Matrix<Float> operand(const std::byte* buffer, const gantry_matrix& place,
                                 std::int64_t item) {
        return {reinterpret_cast<const Float*>(buffer) + place.offset + (item * place.batch_stride),
                place.row_stride, place.column_stride};
    }

    gantry_matmul shape_;
    std::int64_t elements_;
    std::int64_t slices_ = 1;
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
