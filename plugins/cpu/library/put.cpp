// One thread stores the values in order. It waits only for memory, so it fetches far ahead.
#include <xmmintrin.h>

#include <algorithm>

#include "library/library.hpp"

namespace gantry::cpu {
namespace {

constexpr std::int64_t fetched_ahead = 48;

template <typename Bits>
class Put final : public Program {
public:
    explicit Put(std::int64_t count) : count_(count) { buffer_count = 3; }

    void run(const Launch& launch) override {
        const auto* const positions = reinterpret_cast<const std::int64_t*>(launch.buffers[0]);
        const auto* const values = reinterpret_cast<const Bits*>(launch.buffers[1]);
        auto* const target = reinterpret_cast<Bits*>(launch.buffers[2]);
        const std::int64_t last = count_ - 1;
        for (std::int64_t at = 0; at <= last; ++at) {
            const Bits* const later = target + positions[std::min(at + fetched_ahead, last)];
            _mm_prefetch(reinterpret_cast<const char*>(later), _MM_HINT_T0);
            target[positions[at]] = values[at];
        }
    }

private:
    std::int64_t count_;
};

}  // namespace

ProgramPtr prepare_put(const gantry_put& put) {
    switch (gantry_type_bytes(static_cast<gantry_type>(put.type))) {
        case 1: return std::make_unique<Put<std::uint8_t>>(put.count);
        case 2: return std::make_unique<Put<std::uint16_t>>(put.count);
        case 4: return std::make_unique<Put<std::uint32_t>>(put.count);
        default: return std::make_unique<Put<std::uint64_t>>(put.count);
    }
}

}  // namespace gantry::cpu
