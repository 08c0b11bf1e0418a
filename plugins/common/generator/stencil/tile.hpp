// Where a block's tile and a thread's patch lie, as the generated code knows it.
#pragma once

#include "generator/points.hpp"
#include "generator/stencil/tiling.hpp"

namespace gantry::generator {

// Offsets count from the first point of the thread's patch.
class Tile {
public:
    Tile(Function& function, const Stencil& stencil, const Tiling& tiling);

    [[nodiscard]] std::vector<Offset> patch() const;

    // The condition that the tile is far from every end and every mask's end, if any tile is.
    [[nodiscard]] std::optional<std::string> interior_test() const;
    void assume_interior(bool interior) { interior_ = interior; }

    // The first plane that a streaming block stores, and the variable that runs over the planes.
    [[nodiscard]] const std::string& stored_begin() const { return axes_[0].stored_begin; }
    void stream_by(const std::string& plane) { axes_[0].first = plane; }

    // A point of the grid, which for an offset beyond an end is wrapped or else only nearby.
    Point point(const Offset& offset, std::uint32_t varies);
    // The point at which to evaluate a mask.
    Point mask_point(const Offset& offset, std::uint32_t axis);
    // A mask's value, if that is the same for every thread of every such tile.
    [[nodiscard]] Truth fold_mask(const gantry_instruction& mask, const Offset& offset) const;

    // The thread that is some threads away along each axis, wrapping around the tile.
    std::string neighbour(const Offset& threads_away);

    // Stores the points of the patch that are in the core.
    void store_core(const std::function<std::string(Id carry, const Offset&)>& value_of);

    Function& function;
    const Stencil& stencil;
    const Tiling& tiling;

private:
    struct Axis {
        std::string thread;
        std::string origin;  // Of the tile.
        std::string first;   // Of the patch.
        int64_t multiple = 1;
        std::string stored_begin;
        std::string stored_end;
    };

    Coordinate coordinate(std::uint32_t axis, int64_t offset);
    Coordinate unbounded(std::uint32_t axis, int64_t offset);

    std::array<Axis, most_stencil_axes> axes_;
    bool interior_ = false;
};

}  // namespace gantry::generator
