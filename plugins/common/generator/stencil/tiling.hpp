// How a stencil's grid is cut into tiles, one for each block, and those into a patch for each
// thread. Tiles overlap by a halo, which goes stale from the outside in as the steps pass.
#pragma once

#include "generator/generate.hpp"
#include "generator/stencil/stencil.hpp"

namespace gantry::generator {

struct AxisTiling {
    int64_t threads = 1;
    int64_t patch = 1;
    int64_t before = 0;  // The halo before the core.
    int64_t core = 1;    // The points that a tile stores, and the distance between tiles.
    int64_t tiles = 1;

    [[nodiscard]] int64_t size() const { return threads * patch; }
};

struct Tiling {
    int64_t steps = 1;
    // Whether a block streams along axis 0, through `core` planes, or holds its tile throughout.
    bool streams = false;
    int64_t blocks_per_unit = 1;
    std::array<AxisTiling, most_stencil_axes> axes;
    double cycles = 0;  // An estimate, for all of the kernel's repeats.

    [[nodiscard]] int64_t threads() const { return product(&AxisTiling::threads); }
    [[nodiscard]] int64_t patch_points() const { return product(&AxisTiling::patch); }
    [[nodiscard]] int64_t blocks() const { return product(&AxisTiling::tiles); }
    [[nodiscard]] int64_t product(int64_t AxisTiling::* part) const {
        return axes[0].*part * axes[1].*part * axes[2].*part;
    }
};

// The best number of steps for each shape of block that may fit, the fastest first.
std::vector<Tiling> rank_tilings(const Stencil& stencil, const Target& target);

// Whether neighbours along the last axis are in one warp, and so need no shared memory.
bool shuffles_along_rows(const Stencil& stencil, const Target& target, const Tiling& tiling);

}  // namespace gantry::generator
