// Threads count the true elements of each block, and then list them from where the last one ends.
#include <emmintrin.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>
#include <vector>

#include "library/library.hpp"

namespace gantry::cpu {
namespace {

using Flags = std::span<const std::uint8_t>;

constexpr std::int64_t block_length = 1 << 14;
constexpr std::size_t word_bits = 64;

// A bit for each of the next 64 flags.
std::uint64_t word_at(const std::uint8_t* flags) {
    std::uint64_t clear = 0;
    for (std::size_t at = 0; at < word_bits; at += sizeof(__m128i)) {
        const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(flags + at));
        const unsigned zeros = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128()));
        clear |= std::uint64_t{zeros} << at;
    }
    return ~clear;
}

// Calls body(first, word) for each 64 flags, the last of them padded with false.
template <typename Body>
void each_word(Flags flags, const Body& body) {
    const std::size_t whole = flags.size() / word_bits * word_bits;
    for (std::size_t first = 0; first < whole; first += word_bits) {
        body(first, word_at(flags.data() + first));
    }
    std::uint8_t rest[word_bits] = {};
    std::ranges::copy(flags.subspan(whole), rest);
    body(whole, word_at(rest));
}

class Nonzero final : public Program {
public:
    explicit Nonzero(std::int64_t length) : length_(length) { buffer_count = 2; }

    void run(const Launch& launch) override {
        const auto block_at = [&](std::int64_t block) {
            const std::int64_t start = block * block_length;
            return Flags(reinterpret_cast<const std::uint8_t*>(launch.buffers[0]) + start,
                         std::min(block_length, length_ - start));
        };
        const std::int64_t blocks = divide_up(length_, block_length);
        const double nanoseconds = 0.2 * static_cast<double>(length_);
        std::vector<std::int64_t> starts(blocks);
        launch.pool.run(blocks - 1, nanoseconds, [&](std::int64_t block, int /*worker*/) {
            std::int64_t count = 0;
            each_word(block_at(block), [&](std::size_t /*first*/, std::uint64_t word) {
                count += std::popcount(word);
            });
            starts[block + 1] = count;
        });
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        launch.pool.run(blocks, nanoseconds, [&](std::int64_t block, int /*worker*/) {
            auto* next = reinterpret_cast<std::uint64_t*>(launch.buffers[1]) + starts[block];
            each_word(block_at(block), [&](std::size_t first, std::uint64_t word) {
                for (first += block * block_length; word != 0; word &= word - 1) {
                    *next++ = first + std::countr_zero(word);
                }
            });
        });
    }

private:
    std::int64_t length_;
};

}  // namespace

ProgramPtr prepare_nonzero(const gantry_nonzero& nonzero) {
    return std::make_unique<Nonzero>(nonzero.length);
}

}  // namespace gantry::cpu
