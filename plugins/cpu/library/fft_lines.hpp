// Moves lines of an array into the lanes of vectors, and back.
#pragma once

#include <algorithm>

#include "library/fft_lanes.hpp"

namespace gantry::cpu {

// Each step exchanges blocks of one size between pairs of vectors.
template <typename Vector, int Count>
void transpose(Vector (&v)[Count]) {
#pragma GCC unroll 4
    for (int size = 1; size < Count; size *= 2) {
#pragma GCC unroll 8
        for (int at = 0; at < Count; ++at) {
            if ((at & size) != 0 || at + size >= Count) {
                continue;
            }
            const Vector a = v[at];
            const Vector b = v[at + size];
            if constexpr (Count == 4) {
                v[at] = size == 1 ? __builtin_shufflevector(a, b, 0, 4, 2, 6)
                                  : __builtin_shufflevector(a, b, 0, 1, 4, 5);
                v[at + size] = size == 1 ? __builtin_shufflevector(a, b, 1, 5, 3, 7)
                                         : __builtin_shufflevector(a, b, 2, 3, 6, 7);
            } else if (size == 1) {
                v[at] = __builtin_shufflevector(a, b, 0, 8, 2, 10, 4, 12, 6, 14);
                v[at + size] = __builtin_shufflevector(a, b, 1, 9, 3, 11, 5, 13, 7, 15);
            } else if (size == 2) {
                v[at] = __builtin_shufflevector(a, b, 0, 1, 8, 9, 4, 5, 12, 13);
                v[at + size] = __builtin_shufflevector(a, b, 2, 3, 10, 11, 6, 7, 14, 15);
            } else {
                v[at] = __builtin_shufflevector(a, b, 0, 1, 2, 3, 8, 9, 10, 11);
                v[at + size] = __builtin_shufflevector(a, b, 4, 5, 6, 7, 12, 13, 14, 15);
            }
        }
    }
}

// Up to one line for each lane. Rows are contiguous and `pitch` numbers apart. Columns lie side by
// side, and their points are `pitch` numbers apart.
template <typename Float>
struct LineGroup {
    using Point = Lanes<Float>;
    using Vector = typename Point::Vector;
    static constexpr int lanes = Point::count;
    static constexpr std::int64_t rows_fetched_ahead = 24;

    Float* start;
    std::int64_t pitch;
    int lines;

    // Number j of each row goes to vectors[j * step]. Idle lanes repeat the last row.
    void read_rows(std::int64_t numbers, Vector* vectors, int step) const {
        std::int64_t at = 0;
        for (; at + lanes <= numbers; at += lanes) {
            Vector block[lanes];
#pragma GCC unroll 8
            for (int line = 0; line < lanes; ++line) {
                load_vector(block[line], start + (std::min(line, lines - 1) * pitch) + at);
            }
            transpose(block);
#pragma GCC unroll 8
            for (int j = 0; j < lanes; ++j) {
                vectors[(at + j) * step] = block[j];
            }
        }
        for (; at < numbers; ++at) {
            for (int line = 0; line < lanes; ++line) {
                vectors[at * step][line] = start[(std::min(line, lines - 1) * pitch) + at];
            }
        }
    }

    // Number j of each row comes from vectors[places[j]].
    void write_rows(std::int64_t numbers, const Vector* vectors, const std::int32_t* places) const {
        std::int64_t at = 0;
        for (; at + lanes <= numbers; at += lanes) {
            Vector block[lanes];
#pragma GCC unroll 8
            for (int j = 0; j < lanes; ++j) {
                block[j] = vectors[places[at + j]];
            }
            transpose(block);
#pragma GCC unroll 8
            for (int line = 0; line < lanes; ++line) {
                store_vector(start + (std::min(line, lines - 1) * pitch) + at, block[line]);
            }
        }
        for (; at < numbers; ++at) {
            for (int line = 0; line < lines; ++line) {
                start[(line * pitch) + at] = vectors[places[at]][line];
            }
        }
    }

    void read_columns(std::int64_t length, Point* points) const {
        for (std::int64_t at = 0; at < length; ++at) {
            const Float* const row = start + (at * pitch);
            __builtin_prefetch(row + (rows_fetched_ahead * pitch) + (std::ptrdiff_t{2} * lanes) -
                               1);
            if (lines < lanes) {
                for (int line = 0; line < lanes; ++line) {
                    points[at].re[line] = row[2 * std::min<std::ptrdiff_t>(line, lines - 1)];
                    points[at].im[line] = row[(2 * std::min<std::ptrdiff_t>(line, lines - 1)) + 1];
                }
                continue;
            }
            Vector a;
            Vector b;
            load_vector(a, row);
            load_vector(b, row + lanes);
            if constexpr (lanes == 4) {
                points[at] = {__builtin_shufflevector(a, b, 0, 2, 4, 6),
                              __builtin_shufflevector(a, b, 1, 3, 5, 7)};
            } else {
                points[at] = {__builtin_shufflevector(a, b, 0, 2, 4, 6, 8, 10, 12, 14),
                              __builtin_shufflevector(a, b, 1, 3, 5, 7, 9, 11, 13, 15)};
            }
        }
    }

    // `places` is as for write_rows().
    void write_columns(std::int64_t length, const Vector* vectors,
                       const std::int32_t* places) const {
        for (std::int64_t at = 0; at < length; ++at) {
            Float* const row = start + (at * pitch);
            __builtin_prefetch(row + (rows_fetched_ahead * pitch) + (std::ptrdiff_t{2} * lanes) -
                               1);
            const Vector& re = vectors[places[2 * at]];
            const Vector& im = vectors[places[(2 * at) + 1]];
            if (lines < lanes) {
                for (std::int64_t line = 0; line < lines; ++line) {
                    row[2 * line] = re[line];
                    row[(2 * line) + 1] = im[line];
                }
            } else if constexpr (lanes == 4) {
                store_vector(row, __builtin_shufflevector(re, im, 0, 4, 1, 5));
                store_vector(row + lanes, __builtin_shufflevector(re, im, 2, 6, 3, 7));
            } else {
                store_vector(row, __builtin_shufflevector(re, im, 0, 8, 1, 9, 2, 10, 3, 11));
                store_vector(row + lanes,
                             __builtin_shufflevector(re, im, 4, 12, 5, 13, 6, 14, 7, 15));
            }
        }
    }
};

}  // namespace gantry::cpu
