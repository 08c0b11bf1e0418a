#include "generator/stencil/tile.hpp"

#include <algorithm>
#include <numeric>

#include "generator/memory.hpp"

namespace gantry::generator {
namespace {

// Whether some position from `begin` up to `end` is `offset` more than a multiple.
bool any_position(int64_t begin, int64_t end, int64_t offset, int64_t multiple) {
    return begin + modulo(offset - begin, multiple) < end;
}

}  // namespace

Tile::Tile(Function& function, const Stencil& stencil, const Tiling& tiling)
    : function(function), stencil(stencil), tiling(tiling) {
    const auto let = [&](const std::string& text) { return function.let(GANTRY_INT32, text); };
    int64_t threads_below = 1;
    int64_t tiles_below = 1;
    for (std::uint32_t index = stencil.kernel.rank; index-- > 0;) {
        const AxisTiling& cut = tiling.axes[index];
        const int64_t extent = stencil.axes[index].extent;
        const int64_t outside = stencil.axes[index].wraps ? cut.before : 0;
        const std::string tile = let(fill("BLOCK / $0 % $1", tiles_below, cut.tiles));
        Axis& axis = axes_[index];
        axis.thread = function.let_index("THREAD / $0 % $1", threads_below, cut.threads);
        axis.origin = let(fill("$0 * $1 - $2", tile, cut.core, outside));
        axis.first = let(fill("$0 + (i32)$1 * $2", axis.origin, axis.thread, cut.patch));
        axis.multiple = std::gcd(cut.patch, std::gcd(cut.tiles > 1 ? cut.core : 0, outside));
        axis.stored_begin = let(fill("$0 == 0 ? 0 : $1 + $2", tile, axis.origin, cut.before));
        axis.stored_end = let(fill("$0 == $1 ? $2 : $3 + $4", tile, cut.tiles - 1, extent,
                                   axis.origin, cut.before + cut.core));
        threads_below *= cut.threads;
        tiles_below *= cut.tiles;
    }
}

std::vector<Offset> Tile::patch() const {
    std::vector<Offset> offsets;
    const int64_t middle = tiling.axes[1].patch;
    const int64_t last = tiling.axes[2].patch;
    offsets.reserve(tiling.patch_points());
    for (int64_t point = 0; point < tiling.patch_points(); ++point) {
        offsets.push_back({point / last / middle, point / last % middle, point % last});
    }
    return offsets;
}

std::optional<std::string> Tile::interior_test() const {
    // PoCL miscompiles two branches that both have barriers and end alike.
    if (!has_ptx(function.target)) {
        return std::nullopt;
    }
    std::string test;
    for (std::uint32_t index = 0; index < stencil.kernel.rank; ++index) {
        const StencilAxis& axis = stencil.axes[index];
        const AxisTiling& cut = tiling.axes[index];
        if (axis.interior_end - axis.interior_begin < cut.size() + cut.core) {
            return std::nullopt;
        }
        test = both(test, fill("$0 >= $1 && $0 <= $2", axes_[index].origin, axis.interior_begin,
                               axis.interior_end - cut.size()));
    }
    return test;
}

Coordinate Tile::unbounded(std::uint32_t axis, int64_t offset) {
    return {function.let_index("(u32)$0", axes_[axis].first), offset, axes_[axis].multiple};
}

Coordinate Tile::coordinate(std::uint32_t axis, int64_t offset) {
    if (interior_) {
        return unbounded(axis, offset);
    }
    const int64_t extent = stencil.axes[axis].extent;
    const int64_t multiple = std::gcd(axes_[axis].multiple, extent);
    const int64_t within = modulo(offset, multiple);
    const std::string start = fill("$0 + $1", axes_[axis].first, offset - within);
    // Further than any halo or pipeline reaches.
    constexpr int64_t margin = 1 << 16;
    return {
        stencil.axes[axis].wraps
            ? function.let_index("(u32)($0 + $1) % $2u", start, round_up(margin, extent), extent)
            : function.let_index("(u32)min(max($0, 0), $1)", start, extent - multiple),
        within, multiple};
}

Point Tile::point(const Offset& offset, std::uint32_t varies) {
    Point point;
    for (std::uint32_t axis = 0; axis < stencil.kernel.rank; ++axis) {
        if ((varies >> axis & 1U) != 0) {
            point[axis] = coordinate(axis, offset[axis]);
        }
    }
    return point;
}

Point Tile::mask_point(const Offset& offset, std::uint32_t axis) {
    Point point;
    point[axis] =
        stencil.axes[axis].wraps ? coordinate(axis, offset[axis]) : unbounded(axis, offset[axis]);
    return point;
}

Truth Tile::fold_mask(const gantry_instruction& mask, const Offset& offset) const {
    const StencilAxis& axis = stencil.axes[mask.target];
    const int64_t begin = std::clamp<int64_t>(mask.first.value.i, 0, axis.extent);
    const int64_t end = std::clamp<int64_t>(mask.second.value.i, 0, axis.extent);
    if (interior_) {
        return begin <= axis.interior_begin && axis.interior_begin < end;
    }
    const int64_t multiple = std::gcd(axes_[mask.target].multiple, axis.wraps ? axis.extent : 0);
    const int64_t at = offset[mask.target];
    if (!any_position(begin, end, at, multiple)) {
        return false;
    }
    if (!any_position(0, begin, at, multiple) && !any_position(end, axis.extent, at, multiple)) {
        return true;
    }
    return std::nullopt;
}

std::string Tile::neighbour(const Offset& threads_away) {
    std::string thread = "0";
    for (std::uint32_t axis = 0; axis < stencil.kernel.rank; ++axis) {
        const int64_t threads = tiling.axes[axis].threads;
        thread = function.let_index("$0 * $1 + ($2 + $3) % $1", thread, threads, axes_[axis].thread,
                                    modulo(threads_away[axis], threads));
    }
    return thread;
}

void Tile::store_core(const std::function<std::string(Id carry, const Offset&)>& value_of) {
    const std::uint32_t row = stencil.last_axis();
    const AxisTiling& cut = tiling.axes[row];
    // This many neighbours are either all in the core or all outside it.
    const int64_t width =
        std::gcd(std::gcd(axes_[row].multiple, cut.before), stencil.axes[row].extent);
    const std::vector<Offset> offsets = patch();
    for (size_t first = 0; first < offsets.size(); first += width) {
        std::string in_core;
        for (std::uint32_t axis = 0; axis <= row; ++axis) {
            const Axis& at = axes_[axis];
            const std::string position = fill("$0 + $1", at.first, offsets[first][axis]);
            in_core =
                both(in_core, function.let(GANTRY_BOOL, fill("($0 >= $1) & ($0 < $2)", position,
                                                             at.stored_begin, at.stored_end)));
        }
        std::vector<Address> addresses;
        std::vector<std::string> stored;
        for (const Id id : stencil.stores) {
            for (size_t lane = first; lane < first + width; ++lane) {
                Point point;
                for (std::uint32_t axis = 0; axis <= row; ++axis) {
                    point[axis] = unbounded(axis, offsets[lane][axis]);
                }
                addresses.push_back(address_of(function, stencil.at(id), point));
                stored.push_back(value_of(stencil.at(id).b, offsets[lane]));
            }
        }
        function.open_if(in_core);
        store(function, addresses, stored);
        function.close();
    }
}

}  // namespace gantry::generator
