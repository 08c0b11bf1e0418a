#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <vector>

#include "library/library.hpp"

namespace gantry::cpu {
namespace {

// A long line is scanned in blocks. The odd size keeps them out of each other's cache sets.
constexpr std::int64_t block_length = 4112;
constexpr std::int64_t blocks_at_once = 4;
constexpr std::int64_t strip_width = 1024;

// Keeps a NaN, as GANTRY_OP_MINIMUM and GANTRY_OP_MAXIMUM do.
template <typename Precedes>
struct Extreme {
    template <typename Element>
    Element operator()(Element a, Element b) const {
        return Precedes()(a, b) || std::isnan(a) ? a : b;
    }
};

template <typename Element, typename Combine>
class Scan final : public Program {
public:
    explicit Scan(const gantry_scan& shape) : shape_(shape) { buffer_count = 2; }

    void run(const Launch& launch) override {
        const auto* const input = reinterpret_cast<const Element*>(launch.buffers[0]);
        auto* const result = reinterpret_cast<Element*>(launch.buffers[1]);
        const std::int64_t plane = shape_.length * shape_.inner;
        if (shape_.inner == 1 && shape_.length > blocks_at_once * block_length) {
            for (std::int64_t line = 0; line < shape_.outer; ++line) {
                scan_in_blocks(launch.pool, input + (line * plane), result + (line * plane));
            }
            return;
        }
        const std::int64_t strips = divide_up(shape_.inner, strip_width);
        const std::int64_t group = divide_up(block_length, plane);
        launch.pool.run(
            divide_up(shape_.outer, group) * strips, static_cast<double>(shape_.outer * plane),
            [&](std::int64_t task, int /*worker*/) {
                const std::int64_t column = task % strips * strip_width;
                const std::int64_t first = task / strips * group;
                for (std::int64_t at = first; at < std::min(first + group, shape_.outer); ++at) {
                    const std::int64_t start = (at * plane) + column;
                    if (shape_.inner == 1) {
                        scan_line(input + start, result + start, plane, std::identity());
                    } else {
                        scan_strip(input + start, result + start,
                                   std::min(strip_width, shape_.inner - column));
                    }
                }
            });
    }

private:
    template <typename Finish>
    static void scan_line(const Element* input, Element* result, std::int64_t length,
                          const Finish& finish) {
        Element running = input[0];
        result[0] = finish(running);
        for (std::int64_t at = 1; at < length; ++at) {
            running = Combine()(running, input[at]);
            result[at] = finish(running);
        }
    }

    void scan_strip(const Element* input, Element* result, std::int64_t width) const {
        std::copy_n(input, width, result);
        for (std::int64_t at = shape_.inner; at < shape_.length * shape_.inner;
             at += shape_.inner) {
            std::transform(result + at - shape_.inner, result + at - shape_.inner + width,
                           input + at, result + at, Combine());
        }
    }

    // A block's total is found in the very order in which it is later scanned, so a running sum
    // of positive numbers never steps back where two blocks meet.
    void scan_in_blocks(ThreadPool& pool, const Element* input, Element* result) const {
        const std::int64_t blocks = divide_up(shape_.length, block_length);
        const auto nanoseconds = static_cast<double>(shape_.length);
        std::vector<Element> totals(round_up(blocks, blocks_at_once));
        pool.run(divide_up(blocks - 1, blocks_at_once), nanoseconds,
                 [&](std::int64_t task, int /*worker*/) {
                     std::array<const Element*, blocks_at_once> starts;
                     std::array<Element, blocks_at_once> running;
                     for (int which = 0; which < blocks_at_once; ++which) {
                         starts[which] =
                             input +
                             (std::min((task * blocks_at_once) + which, blocks - 2) * block_length);
                         running[which] = *starts[which];
                     }
                     for (std::int64_t at = 1; at < block_length; ++at) {
                         for (int which = 0; which < blocks_at_once; ++which) {
                             running[which] = Combine()(running[which], starts[which][at]);
                         }
                     }
                     std::ranges::copy(running, totals.begin() + (task * blocks_at_once));
                 });
        scan_line(totals.data(), totals.data(), blocks, std::identity());
        pool.run(blocks, nanoseconds, [&](std::int64_t block, int /*worker*/) {
            const std::int64_t start = block * block_length;
            if (block == 0) {
                scan_line(input, result, block_length, std::identity());
                return;
            }
            scan_line(input + start, result + start, std::min(block_length, shape_.length - start),
                      [before = totals[block - 1]](Element running) {
                          return Combine()(before, running);
                      });
        });
    }

    gantry_scan shape_;
};

// Unsigned arithmetic wraps, and gives the same bits as signed.
template <typename Element, typename Wrapping = Element>
ProgramPtr scan_of(const gantry_scan& scan) {
    switch (scan.combine) {
        case GANTRY_COMBINE_SUM: return std::make_unique<Scan<Wrapping, std::plus<>>>(scan);
        case GANTRY_COMBINE_MIN: return std::make_unique<Scan<Element, Extreme<std::less<>>>>(scan);
        case GANTRY_COMBINE_MAX:
            return std::make_unique<Scan<Element, Extreme<std::greater<>>>>(scan);
        default: return std::make_unique<Scan<Wrapping, std::multiplies<>>>(scan);
    }
}

}  // namespace

ProgramPtr prepare_scan(const gantry_scan& scan) {
    switch (scan.type) {
        case GANTRY_FLOAT32: return scan_of<float>(scan);
        case GANTRY_FLOAT64: return scan_of<double>(scan);
        case GANTRY_INT32: return scan_of<std::int32_t, std::uint32_t>(scan);
        case GANTRY_INT64: return scan_of<std::int64_t, std::uint64_t>(scan);
        case GANTRY_UINT32: return scan_of<std::uint32_t>(scan);
        default: return scan_of<std::uint64_t>(scan);
    }
}

}  // namespace gantry::cpu
