#include "generator/points.hpp"

namespace gantry::generator {

std::string position(const Function& function, const Coordinate& coordinate) {
    if (coordinate.offset == 0) {
        return coordinate.base;
    }
    return fill("($0 + $1)", coordinate.base, function.index(coordinate.offset));
}

Points locate(Function& function, Axes axes, const std::string& first, int64_t offset,
              int64_t width, const Point& others) {
    Point point = others;
    if (axes.count() == 0) {
        return {point};
    }
    Coordinate rest{first, offset, width};
    for (std::uint32_t axis = axes.last(); axis > axes.begin; --axis) {
        const std::string number = position(function, rest);
        point[axis] = {function.let_index("$0 % $1", number, function.extent(axis)), 0,
                       rest.multiple};
        rest = {function.let_index("$0 / $1", number, function.extent(axis))};
    }
    point[axes.begin] = rest;
    if (const gantry_number& extent = function.kernel.extents[axes.last()];
        is_fixed(extent) && extent.value.i == width) {
        point[axes.last()] = {function.index(0), 0, 0};
    }
    Points points;
    for (int64_t lane = 0; lane < width; ++lane) {
        points.push_back(point);
        points.back()[axes.last()].offset += lane;
    }
    return points;
}

std::vector<Pack> take_packs(Function& function, Axes axes, const Share& share,
                             const std::string& first, const std::string& end, int64_t whole) {
    std::vector<Pack> packs;
    for (int64_t pack = 0; pack < share.packs; ++pack) {
        const int64_t offset = pack * share.threads * share.width;
        const std::string number = position(function, {first, offset});
        if (pack < whole) {
            packs.push_back({locate(function, axes, first, offset, share.width), number, ""});
            continue;
        }
        const std::string live = function.let(GANTRY_BOOL, fill("$0 < $1", number, end));
        const std::string moved =
            function.let_index("$0 ? $1 : $2 - $3", live, number, end, function.index(share.width));
        packs.push_back({locate(function, axes, moved, 0, share.width), number, live});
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
