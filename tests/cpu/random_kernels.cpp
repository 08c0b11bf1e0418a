#include "cpu/random_kernels.hpp"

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

class RandomKernel {
public:
    RandomKernel(Case& test, int seed) : test_(test), random_(seed) {
        if (below(6) == 0) {
            types_ = {GANTRY_BOOL, GANTRY_INT8, GANTRY_UINT8};
        } else if (below(2) == 0) {
            types_ = {pick(types_), pick<gantry_type>({GANTRY_FLOAT32, GANTRY_FLOAT64})};
        }
    }

    void elementwise() {
        test_.set_space(extents(1 + below(3), true));
        add_leaves();
        grow();
        store_some();
    }

    void reduction() {
        std::vector<Integer> grid = extents(1 + below(3), true);
        const auto split = grid.begin() + below(std::ssize(grid));
        test_.set_space({grid.begin(), split}, {split, grid.end()});
        add_leaves();
        for (std::int64_t count = 1 + below(4); count > 0; --count) {
            grow();
            const Value value = values_.back();
            const bool is_float = gantry_type_is_float(value.type()) != 0;
            const auto combine = static_cast<gantry_combine>(
                is_float || value.type() == GANTRY_BOOL ? 3 + below(4) : 1 + below(6));
            // Adding zero leaves only one kind of zero to be the extreme.
            values_.push_back(test_.reduce(combine, is_float ? value + 0.0 : value));
            test_.expect("a reduction", values_.back());
        }
        grow();
        store_some();
    }

    void loop(bool shifts) {
        test_.set_space(extents(1 + below(3), !shifts));
        test_.set_repeats(1 + below(shifts ? 12 : 30));
        std::vector<Value> fields(1 + below(3));
        for (Value& field : fields) {
            field = values_.emplace_back(test_.field(pick(types_), -20, 20));
        }
        values_.push_back(test_.any(pick(types_), below(8)));
        if (below(4) == 0) {
            values_.push_back(test_.steps_done());
        }
        for (std::int64_t count = 1 + below(4); count > 0; --count) {
            const Value shifted = shifts ? test_.shift(recent(), axis(), below(5) - 2) : recent();
            const Value other = as(shifted.type(), recent());
            values_.push_back(below(2) == 0 ? select(inside(false), shifted, other) : shifted);
            grow();
        }
        const Value moved = shifts ? test_.shift(fields[0], axis(), 1) : fields[0];
        test_.update("the first field", fields[0], binary(as(moved.type(), values_.back()), moved));
        for (std::size_t at = 1; at < fields.size(); ++at) {
            test_.update("a field", fields[at],
                         as(fields[at].type(), below(3) == 0 ? pick(fields) : recent()));
        }
    }

private:
    std::int64_t below(std::int64_t end) { return static_cast<std::int64_t>(random_() % end); }

    template <typename Item>
    Item pick(const std::vector<Item>& items) {
        return items[below(std::ssize(items))];
    }

    int axis() { return static_cast<int>(below(std::ssize(test_.extents()))); }
    Value recent() {
        return values_[values_.size() - 1 - below(std::min<std::int64_t>(std::ssize(values_), 6))];
    }

    Integer number(std::int64_t value, bool may_vary = true) {
        return may_vary && below(8) == 0
                   ? test_.argument(value, below(2) == 0 ? value : 1 + below(300))
                   : value;
    }

    std::vector<Integer> extents(std::int64_t rank, bool may_vary) {
        std::vector<Integer> result;
        for (std::int64_t room = 60'000; std::ssize(result) < rank;) {
            const std::int64_t extent =
                1 + below(std::min(pick<std::int64_t>({3, 10, 40, 300, 20'000}), room));
            result.insert(result.begin() + below(std::ssize(result) + 1), number(extent, may_vary));
            room /= extent;
        }
        return result;
    }

    // A layout that reaches no element twice, unless it may broadcast, and the elements it spans.
    std::pair<Layout, std::int64_t> layout(bool may_broadcast) {
        const Shape shape = test_.extents();
        std::vector<std::size_t> order(shape.size());
        std::iota(order.rbegin(), order.rend(), 0);
        std::rotate(order.begin(), order.begin() + (below(3) == 0 ? axis() : 0), order.end());
        Layout result{std::vector<Integer>(shape.size(), 0), 0,
                      std::vector<Integer>(shape.size(), 0)};
        auto span = pick<std::int64_t>({1, 1, 1, 1, 2, 3});
        std::int64_t offset = 0;
        for (const std::size_t at : order) {
            if (may_broadcast && below(4) == 0) {
                continue;
            }
            const bool is_reversed = below(8) == 0;
            result.strides[at] = number(is_reversed ? -span : span);
            result.rolls[at] = below(6) == 0 ? number(below(shape[at])) : 0;
            offset += is_reversed ? span * (shape[at] - 1) : 0;
            span *= shape[at];
        }
        result.offset = number(offset);
        return {result, span};
    }

    Value inside(bool may_vary) {
        const int along = axis();
        const std::int64_t extent = test_.extents()[along];
        const Integer first = number(below(3), may_vary);
        return test_.inside(
            along, first, number(below(3) == 0 ? below(extent + 1) : extent - below(2), may_vary));
    }

    void add_leaves() {
        for (std::int64_t count = 1 + below(5); count > 0; --count) {
            const auto [place, span] = layout(true);
            const Value moved =
                below(8) == 0
                    ? test_.any(pick<gantry_type>({GANTRY_INT32, GANTRY_INT64}), below(8), 0, 9)
                    : Value{};
            values_.push_back(test_.load(test_.input(test_.random(pick(types_), span + 9, -50, 50)),
                                         place, moved));
        }
        if (below(3) == 0) {
            values_.push_back(below(2) == 0 ? inside(true) : test_.index(axis()));
        }
    }

    // A float is first brought into the range of every integer type.
    static Value as(gantry_type type, Value value) {
        if (gantry_type_is_float(value.type()) != 0 && gantry_type_is_float(type) == 0) {
            value = select((value < 100) & (like(value, 0) < value), value, like(value, 0));
        }
        return cast(type, value);
    }

    Value binary(Value a, Value b) {
        if (a.type() == GANTRY_BOOL) {
            return test_.apply(GANTRY_OP_AND + below(3), a, b);
        }
        const gantry_op last =
            gantry_type_is_float(a.type()) != 0 ? GANTRY_OP_DIVIDE : GANTRY_OP_XOR;
        return test_.apply(
            pick<gantry_op>({GANTRY_OP_ADD, GANTRY_OP_ADD, GANTRY_OP_SUBTRACT, GANTRY_OP_MULTIPLY,
                             GANTRY_OP_MINIMUM, GANTRY_OP_MAXIMUM, last}),
            a, b);
    }

    void grow() {
        for (std::int64_t count = below(below(5) == 0 ? 40 : 6); count > 0; --count) {
            const Value a = recent();
            const Value b = below(5) == 0 ? like(a, static_cast<double>(below(9)))
                                          : as(a.type(), pick(values_));
            switch (below(10)) {
                case 0: values_.push_back(test_.apply(GANTRY_OP_EQUAL + below(4), a, b)); break;
                case 1: values_.push_back(select(cast(GANTRY_BOOL, pick(values_)), a, b)); break;
                case 2: values_.push_back(as(pick(types_), a)); break;
                case 3:
                    // The compiler makes this a call, across which all else must be kept.
                    values_.push_back(a.type() == GANTRY_BOOL
                                          ? b
                                          : test_.apply(GANTRY_OP_REMAINDER, a, like(a, 7)));
                    break;
                default: values_.push_back(binary(a, b));
            }
        }
    }

    void store_some() {
        for (std::int64_t count = 1 + below(3); count > 0; --count) {
            const Value value = recent();
            const auto [place, span] = layout(false);
            const Value where = below(4) == 0 ? cast(GANTRY_BOOL, pick(values_)) : Value{};
            test_.store(test_.output("a store", value.type(), span), place, value,
                        {.where = where});
        }
    }

    Case& test_;
    std::mt19937_64 random_;
    std::vector<gantry_type> types_{GANTRY_BOOL,   GANTRY_INT8,    GANTRY_INT16,  GANTRY_INT32,
                                    GANTRY_INT64,  GANTRY_UINT8,   GANTRY_UINT16, GANTRY_UINT32,
                                    GANTRY_UINT64, GANTRY_FLOAT32, GANTRY_FLOAT64};
    std::vector<Value> values_;
};

}  // namespace

std::vector<conformance::NamedCase> random_kernels(int first_seed, int count) {
    std::vector<conformance::NamedCase> cases;
    for (int seed = first_seed; seed < first_seed + count; ++seed) {
        cases.push_back({text("seed ", seed, "."), [seed](Case& test) {
                             RandomKernel kernel(test, seed);
                             switch (seed % 4) {
                                 case 0: kernel.elementwise(); break;
                                 case 1: kernel.reduction(); break;
                                 default: kernel.loop(seed % 8 != 2);
                             }
                         }});
    }
    return cases;
}

}  // namespace gantry::testing
