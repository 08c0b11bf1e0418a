// Points of the index space, as the generated code knows them.
#pragma once

#include <array>

#include "generator/function.hpp"

namespace gantry::generator {

// The position `base + offset` along an axis. Keeping the two apart shows which loads and stores
// are neighbours in memory.
struct Coordinate {
    std::string base;
    int64_t offset = 0;
    int64_t multiple = 1;  // Of which `base` is known to be one.
    std::string live;      // False where it only stands in for a position, which is another's.
};

using Point = std::array<Coordinate, GANTRY_MAX_AXES>;
using Points = std::vector<Point>;

std::string position(const Function& function, const Coordinate& coordinate);

// Neighbouring points that one thread takes together.
struct Pack {
    Points points;
    std::string first;  // The number of the first point, or of its strip.
    std::string live;   // False where the pack is past the end, and stands in for no point.
};

// Gives a pack of one point the next ones along `axis`, to make `width` of them.
void widen(Pack& pack, std::uint32_t axis, int64_t width);

// How the threads of a block share out the points of some axes, in packs.
struct Share {
    int64_t threads = 1;
    int64_t packs = 1;  // For each thread, `threads` packs apart.
    int64_t width = 1;  // Points in a pack.

    [[nodiscard]] int64_t points() const { return threads * packs * width; }
};

// A thread's packs, starting at the point numbered `first`. The first `whole` of them are known to
// lie before `end`; any other that does not is moved back, so that it is safe to evaluate.
std::vector<Pack> take_packs(Function& function, Axes axes, const Share& share,
                             const std::string& first, const std::string& end, int64_t whole);

Points all_points(const std::vector<Pack>& packs);

}  // namespace gantry::generator
