#include "generator/points.hpp"

namespace gantry::generator {
namespace {

// The point whose number is `number`. Of a strip, it has the strip's number.
Point locate(Function& function, Axes axes, Coordinate number, int64_t width) {
    Point point;
    if (axes.count() == 0) {
        return point;
    }
    for (std::uint32_t axis = axes.last(); axis > axes.begin; --axis) {
        const std::string rest = position(function, number);
        const std::string extent =
            axis + 1 == axes.last() && axes.rows > 1
                ? function.index(divide_up(function.kernel.extents[axis].value.i, axes.rows))
                : function.extent(axis);
        point[axis] = {function.let_index("$0 % $1", rest, extent), 0, number.multiple,
                       number.live};
        number = {.base = function.let_index("$0 / $1", rest, extent), .live = number.live};
    }
    point[axes.begin] = number;
    const gantry_number& last = function.kernel.extents[axes.last()];
    if (is_fixed(last) && last.value.i == width) {
        point[axes.last()] = {function.index(0), 0, 0};
    }
    return point;
}

// Adds a pack for each row, from a pack that holds only its first point.
void spread(Function& function, Axes axes, int64_t width, Pack pack, std::vector<Pack>& packs) {
    widen(pack, axes.last(), width);
    if (axes.rows == 1) {
        packs.push_back(std::move(pack));
        return;
    }
    // The last strip is moved back to end with the axis, and skips the rows that it repeats.
    const std::uint32_t axis = axes.last() - 1;
    const int64_t extent = function.kernel.extents[axis].value.i;
    const std::string own =
        function.let_index("$0 * $1", position(function, pack.points[0][axis]), axes.rows);
    const std::string top =
        function.let_index("min($0, $1)", own, function.index(extent - axes.rows));
    for (int64_t row = 0; row < axes.rows; ++row) {
        Pack& added = packs.emplace_back(pack);
        if (row < round_up(extent, axes.rows) - extent) {
            added.live = both(pack.live, function.let(GANTRY_BOOL, fill("$0 == $1", own, top)));
        }
        for (Point& point : added.points) {
            point[axis] = {.base = top, .offset = row, .live = added.live};
        }
    }
}

}  // namespace

std::string position(const Function& function, const Coordinate& coordinate) {
    if (coordinate.offset == 0) {
        return coordinate.base;
    }
    return fill("($0 + $1)", coordinate.base, function.index(coordinate.offset));
}

void widen(Pack& pack, std::uint32_t axis, int64_t width) {
    for (int64_t lane = 1; lane < width; ++lane) {
        pack.points.push_back(pack.points.back());
        ++pack.points.back()[axis].offset;
    }
}

std::vector<Pack> take_packs(Function& function, Axes axes, const Share& share,
                             const std::string& first, const std::string& end, int64_t whole) {
    std::vector<Pack> packs;
    for (int64_t index = 0; index < share.packs; ++index) {
        Coordinate number{first, index * share.threads * share.width, share.width};
        Pack pack{.first = position(function, number)};
        if (index >= whole) {
            pack.live = function.let(GANTRY_BOOL, fill("$0 < $1", pack.first, end));
            number.base =
                function.let_index("$0 ? $1 : $2 - $3", pack.live, pack.first, end, share.width);
            number.offset = 0;
            number.live = pack.live;
        }
        pack.points = {locate(function, axes, number, share.width)};
        spread(function, axes, share.width, std::move(pack), packs);
    }
    return packs;
}

Points all_points(const std::vector<Pack>& packs) {
    Points points;
    for (const Pack& pack : packs) {
        points.insert(points.end(), pack.points.begin(), pack.points.end());
    }
    return points;
}

}  // namespace gantry::generator
