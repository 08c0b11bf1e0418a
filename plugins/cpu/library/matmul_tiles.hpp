// One thread's part of a matrix product. A block of the right matrix is packed to stay in the
// second-level cache, while strips of the left one pass by. Each tile is summed in registers.
#pragma once

#include <algorithm>

#include "core/program.hpp"
#include "library/simd.hpp"

namespace gantry::cpu {

constexpr std::int64_t tile_rows = 6;
constexpr std::int64_t block_depth = 256;
constexpr std::int64_t block_row_bytes = 1024;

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

// product (+)= left @ right, where `right` is at most one block.
template <typename Float>
struct BlockProduct {
    Matrix<Float> left, right;
    Float* product;
    std::int64_t pitch, rows, depth, columns;
    // Row r need not be found in the columns before r + diagonal.
    std::int64_t diagonal;
    bool adds;
    Float* block;
    bool is_packed;  // Whether `block` already holds `right`.
};

template <typename Float, int Bytes, int MostVectors>
class Multiplier {
public:
    static void multiply(const BlockProduct<Float>& task) {
        if (!task.is_packed) {
            pack_block(task);
        }
        alignas(cache_line_bytes) Float copy[tile_rows * block_depth];
        for (std::int64_t row = 0; row < task.rows; row += tile_rows) {
            const std::int64_t rows = std::min(tile_rows, task.rows - row);
            Matrix<Float> strip = task.left.from(row, 0);
            // A strip that few tiles use is not worth copying.
            if (task.columns > 4 * width || rows < tile_rows) {
                strip = packed_strip(strip, rows, task.depth, copy);
            }
            const Matrix<Float> next = task.left.from(row + rows < task.rows ? row + rows : row, 0);
            for (std::int64_t column =
                     std::max<std::int64_t>(row + task.diagonal, 0) / width * width;
                 column < task.columns; column += width) {
                sum_tile<MostVectors>(strip, task.block + (column * task.depth), task.depth,
                                      {task.product + (row * task.pitch) + column, task.pitch, rows,
                                       std::min(width, task.columns - column), task.adds},
                                      next);
            }
        }
    }

private:
    using Vector = Simd<Float, Bytes>;
    static constexpr std::int64_t lanes = Bytes / sizeof(Float);
    static constexpr std::int64_t width = MostVectors * lanes;
    static constexpr std::int64_t per_line = cache_line_bytes / sizeof(Float);
    static constexpr std::int64_t rows_fetched_ahead = 6;

    struct Target {
        Float* start;
        std::int64_t pitch, rows, columns;
        bool adds;
    };

    // As panels of `width` columns, padded with zeros.
    static void pack_block(const BlockProduct<Float>& task) {
        const Matrix<Float> right = task.right;
        const std::int64_t depth = task.depth;
        const std::int64_t columns = task.columns;
        const std::int64_t whole = columns / width * width;
        if (whole < columns) {
            std::fill_n(task.block + (whole * depth), width * depth, Float{0});
        }
        if (right.column_stride != 1) {
            pack_columns(task);
            return;
        }
        for (std::int64_t k = 0; k < depth; ++k) {
            const Float* const ahead = &right(std::min(k + rows_fetched_ahead, depth - 1), 0);
            for (std::int64_t first = 0; first < whole; first += per_line) {
                __builtin_prefetch(ahead + first);
            }
            for (std::int64_t first = 0; first < whole; first += width) {
                std::memcpy(task.block + (first * depth) + (k * width), &right(k, first),
                            width * sizeof(Float));
            }
            copy_short(&right(k, 0) + whole, columns - whole,
                       task.block + (whole * depth) + (k * width));
        }
    }

    static void pack_columns(const BlockProduct<Float>& task) {
        for (std::int64_t column = 0; column < task.columns; ++column) {
            const Matrix<Float> line = task.right.from(0, column);
            Float* const target =
                task.block + (column / width * width * task.depth) + (column % width);
#pragma GCC unroll 4
            for (std::int64_t k = 0; k < task.depth; ++k) {
                target[k * width] = line(k, 0);
            }
        }
    }

    // Up to `width` elements, in pieces of fixed sizes, since a call would take longer.
    static void copy_short(const Float* source, std::int64_t count, Float* target) {
#pragma GCC unroll 8
        for (std::int64_t piece = width; piece > 0; piece /= 2) {
            if ((count & piece) != 0) {
                std::memcpy(target, source, piece * sizeof(Float));
                source += piece;
                target += piece;
            }
        }
    }

    // Copies the strip's rows or its columns, whichever lie together. Missing rows are zeros.
    static Matrix<Float> packed_strip(const Matrix<Float>& left, std::int64_t rows,
                                      std::int64_t depth, Float* copy) {
        if (rows < tile_rows) {
            std::fill_n(copy, tile_rows * depth, Float{0});
        }
        if (left.column_stride == 1) {
            for (std::int64_t row = 0; row < rows; ++row) {
                std::copy_n(&left(row, 0), depth, copy + (row * depth));
            }
            return {copy, depth, 1};
        }
        for (std::int64_t k = 0; k < depth; ++k) {
            __builtin_prefetch(&left(0, k) + per_line, 0, 2);
            copy_short(&left(0, k), rows, copy + (k * tile_rows));
        }
        return {copy, 1, tile_rows};
    }

    // Meanwhile, the `next` strip is fetched.
    template <int Vectors>
    static void sum_tile(const Matrix<Float> strip, const Float* panel, std::int64_t depth,
                         const Target& target, const Matrix<Float> next) {
        if constexpr (Vectors > 1) {
            if (target.columns <= (Vectors - 1) * lanes) {
                sum_tile<Vectors - 1>(strip, panel, depth, target, next);
                return;
            }
        }
        for (std::int64_t row = 0; row < target.rows; ++row) {
            __builtin_prefetch(target.start + (row * target.pitch) + (Vectors * lanes) - 1);
        }
        Vector sums[tile_rows * Vectors] = {};
        const auto* across = reinterpret_cast<const Vector*>(panel);
        const auto add_products = [&](std::int64_t k) {
#pragma GCC unroll 32
            for (int at = 0; at < tile_rows * Vectors; ++at) {
                sums[at] += strip(at / Vectors, k) * across[at % Vectors];
            }
            across += MostVectors;
        };
        std::int64_t k = 0;
        for (; k + per_line <= depth; k += per_line) {
            for (std::int64_t row = 0; row < tile_rows; ++row) {
                __builtin_prefetch(&next(row, k), 0, 2);
            }
#pragma GCC unroll 2
            for (std::int64_t at = k; at < k + per_line; ++at) {
                add_products(at);
            }
        }
        for (; k < depth; ++k) {
            add_products(k);
        }
        store_tile<Vectors>(sums, target);
    }

    template <int Vectors>
    static void store_tile(const Vector (&sums)[tile_rows * Vectors], const Target& target) {
        const bool is_whole = target.rows == tile_rows && target.columns == Vectors * lanes;
        // A ragged tile goes by way of a whole one.
        Float spare[tile_rows * width];
        Float* const start = is_whole ? target.start : spare;
        const std::int64_t pitch = is_whole ? target.pitch : width;
        if (!is_whole && target.adds) {
            std::ranges::fill(spare, Float{0});
            for (std::int64_t row = 0; row < target.rows; ++row) {
                copy_short(target.start + (row * target.pitch), target.columns,
                           spare + (row * width));
            }
        }
#pragma GCC unroll 32
        for (int at = 0; at < tile_rows * Vectors; ++at) {
            Float* const place = start + (at / Vectors * pitch) + (at % Vectors * lanes);
            Vector earlier = {};
            if (target.adds) {
                load_vector(earlier, place);
            }
            store_vector(place, earlier + sums[at]);
        }
        for (std::int64_t row = 0; row < target.rows && !is_whole; ++row) {
            copy_short(spare + (row * width), target.columns, target.start + (row * target.pitch));
        }
    }
};

template <typename Float>
void multiply(const BlockProduct<Float>& task) {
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

}  // namespace gantry::cpu
