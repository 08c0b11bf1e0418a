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
constexpr int64_t tile_bytes = side * pitch * 8;

Ids crossing_loads(const gantry_kernel& kernel, std::uint32_t axis) {
    return find_all(kernel, [&](const gantry_instruction& each) {
        if (each.op != GANTRY_OP_LOAD || !is_direct(each)) {
            return false;
        }
        const gantry_view& view = kernel.views[each.target];
        const int64_t down = std::abs(view.strides[axis].value.i);
        return down >= 1 && down <= 2 &&
               std::abs(view.strides[kernel.rank - 1].value.i) >= side / 2;
    });
}

// The corner of the block's tile.
Point tile_origin(Function& function, std::uint32_t across) {
    Point origin;
    std::string rest = function.block();
    for (std::uint32_t axis = function.kernel.rank; axis-- > 0;) {
        const int64_t size = axis == across || axis == function.kernel.rank - 1 ? side : 1;
        const std::string tiles =
            function.let_index("($0 + $1) / $2", function.extent(axis), size - 1, size);
        origin[axis] = {function.let_index("$0 % $1 * $2", rest, tiles, size)};
        rest = function.let_index("$0 / $1", rest, tiles);
    }
    return origin;
}

// A thread's points when threads run along `fast`, kept inside the grid.
std::vector<Pack> tile_packs(Function& function, const Point& origin, std::uint32_t fast,
                             std::uint32_t slow) {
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
        packs.push_back(std::move(pack));
    }
    return packs;
}

void write_tile(Function& function, std::uint32_t across, const Ids& loads) {
    const std::uint32_t along = function.kernel.rank - 1;
    const Point origin = tile_origin(function, across);
    const auto tile = [&](size_t index) {
        return function.shared_array(function.kernel.instructions[loads[index]].type,
                                     static_cast<int64_t>(index) * tile_bytes, side * pitch);
    };
    const std::vector<Pack> reading = tile_packs(function, origin, across, along);
    evaluate(function, loads, all_points(reading));
    for (size_t index = 0; index < loads.size(); ++index) {
        for (const Pack& pack : reading) {
            function.line("$0[$1 * $2 + THREAD % $3] = $4;", tile(index), pack.first, pitch, side,
                          value_at(function, loads[index], pack.points[0]));
        }
    }
    function.line("BARRIER;");
    const std::vector<Pack> writing = tile_packs(function, origin, along, across);
    for (size_t index = 0; index < loads.size(); ++index) {
        for (const Pack& pack : writing) {
            const std::string element =
                fill("$0[THREAD % $1 * $2 + $3]", tile(index), side, pitch, pack.first);
            assign(function, loads[index], pack.points[0],
                   function.snapshot(function.kernel.instructions[loads[index]].type, element));
        }
    }
    run_stores(function, find_all(function.kernel, GANTRY_OP_STORE), writing);
}

}  // namespace

std::optional<Program> transposing(const gantry_kernel& kernel, const Target& target) {
    const int64_t threads = block_threads(target, 256);
    const auto is_long = [&](std::uint32_t axis) {
        return kernel.extents[axis].value.i >= side / 2;
    };
    if (kernel.rank < 2 || threads < side || !is_long(kernel.rank - 1)) {
        return std::nullopt;
    }
    for (std::uint32_t across = kernel.rank - 1; across-- > 0;) {
        Ids loads = crossing_loads(kernel, across);
        if (loads.empty() || !is_long(across)) {
            continue;
        }
        Function function(kernel, target, threads);
        loads.resize(
            std::min<size_t>({loads.size(), 4, size_t(function.shared_limit() / tile_bytes)}));
        write_tile(function, across, loads);
        const std::vector extents(kernel.extents, kernel.extents + kernel.rank);
        return single_launch(function, [extents, across](const gantry_scalar* scalars) {
            int64_t blocks = 1;
            for (size_t axis = 0; axis < extents.size(); ++axis) {
                const bool tiled = axis == across || axis == extents.size() - 1;
                blocks *=
                    divide_up(plugin::value_at_launch(extents[axis], scalars).i, tiled ? side : 1);
            }
            return blocks;
        });
    }
    return std::nullopt;
}

}  // namespace gantry::generator
