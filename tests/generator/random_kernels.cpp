#include "random_kernels.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "base/text.hpp"

namespace gantry::testing {
namespace {

using conformance::Case;
using conformance::Integer;
using conformance::Layout;
using conformance::Value;
using std::int64_t;

// Not the standard distributions, which differ between libraries.
class Dice {
public:
    explicit Dice(std::uint32_t seed) : engine_(seed) {}

    int64_t between(int64_t low, int64_t high) {
        return low + static_cast<int64_t>(engine_() % (high - low + 1));
    }
    bool one_in(int64_t chances) { return between(1, chances) == 1; }
    template <typename Item>
    Item pick(const std::vector<Item>& items) {
        return items[between(0, std::ssize(items) - 1)];
    }

    // Half of them are multiples of a vector's width.
    int64_t extent(int64_t most) {
        const int64_t size = between(2, std::max<int64_t>(one_in(4) ? most / 8 : most, 2));
        return size <= 3 || one_in(2) ? size : (size + 7) / 8 * 8;
    }

private:
    std::mt19937 engine_;
};

class StencilMaker {
public:
    StencilMaker(Case& test, std::uint32_t seed) : test_(test), dice_(seed) {
        rank_ = static_cast<int>(dice_.pick<int64_t>({1, 2, 2, 2, 3, 3}));
        std::vector<Integer> grid;
        grid.reserve(rank_);
        for (int axis = 0; axis < rank_; ++axis) {
            grid.emplace_back(dice_.extent(rank_ == 1 ? 20'000 : (rank_ == 2 ? 400 : 70)) + 4);
        }
        test.set_space(grid);
        test.set_repeats(dice_.between(1, 14));
        type_ =
            dice_.pick<gantry_type>({GANTRY_FLOAT32, GANTRY_FLOAT32, GANTRY_FLOAT64, GANTRY_INT16});
        periodic_ = dice_.one_in(3);
    }

    void make() {
        const int64_t count = dice_.between(1, 3);
        for (int64_t field = 0; field < count; ++field) {
            fields_.push_back(test_.field(type_, 0, 100));
        }
        sources_ = fields_;
        if (dice_.one_in(2)) {
            sources_.push_back(test_.any(type_, dice_.one_in(2) ? ~0U : dice_.between(0, 7)));
        }
        if (dice_.one_in(4)) {
            sources_.push_back(cast(type_, test_.index(axis()) + test_.steps_done()));
        }
        for (const Value field : fields_) {
            const bool trades = field.at != fields_[0].at && dice_.one_in(3);
            const Value next = trades ? fields_[0] : with_edges(updated(field));
            test_.update("a field", field, next);
            if (dice_.one_in(3)) {
                sources_.push_back(next);
            }
        }
    }

private:
    int axis() { return static_cast<int>(dice_.between(0, rank_ - 1)); }

    Value updated(Value field) {
        const int64_t radius = dice_.one_in(4) ? 2 : 1;
        Value sum = field;
        for (int64_t term = dice_.between(2, 5); term > 0; --term) {
            const int first = axis();
            const int64_t distance = dice_.between(1, radius);
            Value moved = dice_.pick(sources_);
            moved = test_.shift(moved, first, dice_.one_in(2) ? distance : -distance);
            if (rank_ > 1 && dice_.one_in(4)) {
                moved = test_.shift(moved, (first + 1) % rank_, dice_.one_in(2) ? 1 : -1);
            }
            sum = moved - (sum * (type_ == GANTRY_INT16 ? 3 : 0.5));
        }
        if (type_ != GANTRY_INT16 && dice_.one_in(2)) {
            const Value divisor = dice_.one_in(2) ? like(sum, 1.7) : (field * field) + 1;
            sum = sum / divisor;
        }
        if (periodic_) {
            return sum;
        }
        Value inside = test_.inside(0, radius, test_.extents()[0] - radius);
        for (int each = 1; each < rank_; ++each) {
            inside = inside & test_.inside(each, radius, test_.extents()[each] - radius);
        }
        return select(inside, sum, field);
    }

    Value with_edges(Value value) {
        for (int64_t edges = dice_.one_in(2) ? 0 : dice_.between(1, 3); edges > 0; --edges) {
            const int along = axis();
            const int64_t extent = test_.extents()[along];
            const int64_t at = dice_.pick<int64_t>({0, extent - 1, dice_.between(0, extent - 1)});
            const int64_t distance = dice_.pick<int64_t>({1, -1, 2, 2 - extent});
            value =
                select(test_.inside(along, at, at + 1), test_.shift(value, along, distance), value);
        }
        return value;
    }

    Case& test_;
    Dice dice_;
    int rank_ = 1;
    gantry_type type_ = GANTRY_FLOAT32;
    bool periodic_ = false;
    std::vector<Value> fields_;
    std::vector<Value> sources_;
};

class PlainMaker {
public:
    PlainMaker(Case& test, std::uint32_t seed) : test_(test), dice_(seed) {
        const int64_t inner_rank = dice_.pick<int64_t>({0, 1, 1, 2});
        const int64_t grid_rank = dice_.between(inner_rank == 0 ? 1 : 0, 3 - inner_rank);
        const bool given_at_launch = dice_.one_in(5);
        std::vector<Integer> extents;
        int64_t room = 1'000'000;
        for (int64_t left = grid_rank + inner_rank; left > 0; --left) {
            const int64_t extent =
                dice_.extent(left == 1 ? room : dice_.pick<int64_t>({3, 8, 80, 600}));
            room = std::max<int64_t>(room / extent, 2);
            extents.insert(
                extents.begin() + dice_.between(0, std::ssize(extents)),
                given_at_launch ? test.argument(extent, dice_.extent(2 * extent)) : extent);
        }
        test.set_space({extents.begin(), extents.begin() + grid_rank},
                       {extents.begin() + grid_rank, extents.end()});
        reduces_ = inner_rank != 0;
    }

    // In integers, so that every grouping gives the same bits.
    void make() {
        Value value = operand(true);
        for (int64_t more = dice_.between(0, 2); more > 0; --more) {
            const Value other = operand(dice_.one_in(2));
            value = (value * 3) + other;
        }
        for (int64_t sweeps = reduces_ ? dice_.between(1, 3) : 0; sweeps > 0; --sweeps) {
            const auto combine = dice_.pick<gantry_combine>(
                {GANTRY_COMBINE_SUM, GANTRY_COMBINE_MAX, GANTRY_COMBINE_ARGMIN});
            const Value result = cast(GANTRY_INT32, test_.reduce(combine, value));
            test_.expect("a result", result);
            if (sweeps == 1 && dice_.one_in(2)) {
                return;
            }
            value = test_.apply(GANTRY_OP_XOR, value, result);
        }
        test_.expect("the values", cast(type(), value));
        if (!reduces_ && dice_.one_in(2)) {
            tally(value);
        }
    }

private:
    // Whole numbers that are small enough for floats to add exactly.
    void tally(Value value) {
        const int64_t bins = dice_.pick<int64_t>({64, 32768});
        const auto type =
            dice_.pick<gantry_type>({GANTRY_INT32, GANTRY_INT64, GANTRY_FLOAT32, GANTRY_FLOAT64});
        const Value weight =
            dice_.one_in(2) ? test_.constant(type, 1) : cast(type, (value & like(value, 7)) + -3);
        test_.store(test_.output("the totals", type, bins), {}, weight,
                    {.moved_by = value & like(value, static_cast<double>(bins - 1)),
                     .where = dice_.one_in(2) ? value < 20'000 : Value{},
                     .combine = GANTRY_COMBINE_SUM});
    }

    gantry_type type() {
        return dice_.pick<gantry_type>({GANTRY_INT32, GANTRY_INT32, GANTRY_INT64, GANTRY_UINT8});
    }

    // A view that may be transposed, broadcast, rolled or off its alignment.
    Value operand(bool everywhere) {
        const Shape extents = test_.extents();
        std::vector<size_t> order(extents.size());
        std::iota(order.rbegin(), order.rend(), 0);
        if (dice_.one_in(3)) {
            std::swap(order.front(), order[dice_.between(0, std::ssize(order) - 1)]);
        }
        Layout layout{std::vector<Integer>(extents.size(), 0), dice_.pick<int64_t>({0, 0, 0, 1, 6}),
                      std::vector<Integer>(extents.size(), 0)};
        int64_t size = dice_.one_in(8) ? 2 : 1;
        for (const size_t axis : order) {
            if (everywhere || dice_.one_in(2)) {
                layout.strides[axis] = size;
                layout.rolls[axis] = dice_.one_in(6) ? dice_.between(0, extents[axis] - 1) : 0;
                size *= extents[axis];
            }
        }
        const int buffer =
            test_.input(test_.random(type(), size + layout.offset.value.i, 0, 30'000));
        const Value value = cast(GANTRY_INT32, test_.load(buffer, layout));
        if (!dice_.one_in(3)) {
            return value;
        }
        const int64_t axis = dice_.between(0, std::ssize(extents) - 1);
        layout.rolls[axis] = (layout.rolls[axis].value.i + 1) % extents[axis];
        return value - (cast(GANTRY_INT32, test_.load(buffer, layout)) * 5);
    }

    Case& test_;
    Dice dice_;
    bool reduces_ = false;
};

}  // namespace

conformance::NamedCase random_stencil(std::uint32_t seed) {
    return {text("random stencil ", seed, "."),
            [seed](Case& test) { StencilMaker(test, seed).make(); }};
}

conformance::NamedCase random_plain_kernel(std::uint32_t seed) {
    return {text("random kernel ", seed, "."),
            [seed](Case& test) { PlainMaker(test, seed).make(); }};
}

}  // namespace gantry::testing
