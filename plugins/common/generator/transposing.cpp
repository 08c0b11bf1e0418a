// A block takes a square tile. Loads that run across the stores pass through shared memory, so
// that both are read and written along their rows.
#include <algorithm>
#include <cstdlib>

#include "generator/evaluate.hpp"
#include "generator/schedules.hpp"

namespace gantry::generator {
namespace {

constexpr int64_t side = 32;
// One more than a row, so that a column does not lie in one bank.
constexpr int64_t pitch = side + 1;
constexpr int64_t most_tiles = 4;

// The stores run along one axis, and some loads across it. A thread takes all `parts` of any axis
// that follows, such as the two of a complex number.
struct Plane {
    std::uint32_t across = 0;
    std::uint32_t along = 0;
    int64_t parts = 1;

    // How many positions along an axis one block takes.
    [[nodiscard]] int64_t span(std::uint32_t axis) const {
        if (axis > along) {
            return parts;
        }
        return axis == across || axis == along ? side : 1;
    }
};

Ids crossing_loads(const gantry_kernel& kernel, const Plane& plane) {
    return find_all(kernel, [&](const gantry_instruction& each) {
        if (each.op != GANTRY_OP_LOAD || !is_direct(each)) {
            return false;
        }
        const gantry_view& view = kernel.views[each.target];
        const int64_t down = std::abs(view.strides[plane.across].value.i);
        return down >= 1 && down <= 2 * plane.parts &&
               std::abs(view.strides[plane.along].value.i) >= side / 2;
    });
}

// The corner of the block's tile.
Point tile_origin(Function& function, const Plane& plane) {
    Point origin;
    if (plane.parts > 1) {
        origin[plane.along + 1] = {function.index(0), 0, 0};
    }
    std::string rest = function.block();
    for (std::uint32_t axis = plane.along + 1; axis-- > 0;) {
        const int64_t size = plane.span(axis);
        const std::string tiles =
            function.let_index("($0 + $1) / $2", function.extent(axis), size - 1, size);
        origin[axis] = {function.let_index("$0 % $1 * $2", rest, tiles, size)};
        rest = function.let_index("$0 / $1", rest, tiles);
    }
    return origin;
}

// A thread's points when threads run along `fast`, kept inside the grid.
std::vector<Pack> tile_packs(Function& function, const Plane& plane, std::uint32_t fast) {
    const Point origin = tile_origin(function, plane);
    const std::uint32_t slow = fast == plane.along ? plane.across : plane.along;
    std::vector<Pack> packs;
    for (int64_t row = 0; row < side; row += function.threads / side) {
        Pack pack{.points = {origin}, .first = fill("(THREAD / $0 + $1)", side, row)};
        for (const auto& [axis, within] :
             {std::pair{fast, fill("THREAD % $0", side)}, std::pair{slow, pack.first}}) {
            const std::string at = function.let_index("$0 + $1", origin[axis].base, within);
            const std::string live = fill("$0 < $1", at, function.extent(axis));
            pack.live = both(pack.live, live);
            pack.points[0][axis] = {
                .base = function.let_index("min($0, $1 - 1)", at, function.extent(axis)),
                .live = live};
        }
        widen(pack, plane.along + 1, plane.parts);
        packs.push_back(std::move(pack));
    }
    return packs;
}

int64_t tile_bytes(const gantry_kernel& kernel, const Ids& loads) {
    int64_t widest = 1;
    for (const Id load : loads) {
        widest = std::max<int64_t>(widest, gantry_type_bytes(kernel.instructions[load].type));
    }
    return side * pitch * widest;
}

void write_tile(Function& function, const Plane& plane, const Ids& loads) {
    // Each part of each load has a tile of its own.
    const auto each_element = [&](const std::vector<Pack>& packs, const auto& visit) {
        int64_t offset = 0;
        for (const Id load : loads) {
            const gantry_type type = function.kernel.instructions[load].type;
            for (int64_t part = 0; part < plane.parts; ++part) {
                const std::string tile = function.shared_array(type, offset, side * pitch);
                offset += tile_bytes(function.kernel, loads);
                for (const Pack& pack : packs) {
                    visit(load, tile, pack.first, pack.points[part]);
                }
            }
        }
    };
    const std::vector<Pack> reading = tile_packs(function, plane, plane.across);
    evaluate(function, loads, all_points(reading));
    each_element(reading, [&](Id load, const auto& tile, const auto& row, const Point& point) {
        function.line("$0[$1 * $2 + THREAD % $3] = $4;", tile, row, pitch, side,
                      value_at(function, load, point));
    });
    function.line("BARRIER;");
    const std::vector<Pack> writing = tile_packs(function, plane, plane.along);
    each_element(writing, [&](Id load, const auto& tile, const auto& row, const Point& point) {
        const std::string element = fill("$0[THREAD % $1 * $2 + $3]", tile, side, pitch, row);
        assign(function, load, point,
               function.snapshot(function.kernel.instructions[load].type, element));
    });
    run_stores(function, find_all(function.kernel, GANTRY_OP_STORE), writing);
}

}  // namespace

std::optional<Program> transposing(const gantry_kernel& kernel, const Target& target) {
    const int64_t threads = block_threads(target, 256);
    const int64_t parts = whole_width(kernel);
    const std::uint32_t long_axes = kernel.rank - (parts > 1 ? 1 : 0);
    const auto is_long = [&](std::uint32_t axis) {
        return kernel.extents[axis].value.i >= side / 2;
    };
    if (long_axes < 2 || threads < side || !is_long(long_axes - 1)) {
        return std::nullopt;
    }
    for (std::uint32_t across = long_axes - 1; across-- > 0;) {
        const Plane plane{across, long_axes - 1, parts};
        Ids loads = crossing_loads(kernel, plane);
        Function function(kernel, target, threads);
        const int64_t tiles =
            std::min(most_tiles, function.shared_limit() / tile_bytes(kernel, loads));
        loads.resize(std::min(std::ssize(loads), tiles / parts));
        if (loads.empty() || !is_long(across)) {
            continue;
        }
        write_tile(function, plane, loads);
        const std::vector extents(kernel.extents, kernel.extents + kernel.rank);
        return single_launch(function, [extents, plane](const gantry_scalar* scalars) {
            int64_t blocks = 1;
            for (std::uint32_t axis = 0; axis < extents.size(); ++axis) {
                blocks *=
                    divide_up(plugin::value_at_launch(extents[axis], scalars).i, plane.span(axis));
            }
            return blocks;
        });
    }
    return std::nullopt;
}

}  // namespace gantry::generator
