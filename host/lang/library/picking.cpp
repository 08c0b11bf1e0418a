#include "lang/library/picking.hpp"

#include <ranges>

#include "gantry/evaluate.h"
#include "gantry/ext/put.h"
#include "graph/build.hpp"
#include "lang/library/extension.hpp"
#include "lang/library/indexing.hpp"
#include "lang/library/library.hpp"
#include "lang/library/term.hpp"
#include "lang/values/session.hpp"

namespace gantry::lang::library {
namespace {

using graph::apply;
using graph::NodePtr;

NodePtr int64(std::int64_t value) { return graph::integer_constant(DType::int64, value); }

// `sum` may be null.
NodePtr plus_multiple(NodePtr sum, NodePtr term, std::int64_t factor) {
    if (factor != 1) {
        term = apply(GANTRY_OP_MULTIPLY, std::move(term), int64(factor));
    }
    return sum ? apply(GANTRY_OP_ADD, std::move(sum), std::move(term)) : term;
}

// Counting a mask waits for the device, so the latest few are remembered. A loop that uses the
// same mask in each step can then be folded.
struct CountedMasks {
    static constexpr std::size_t most = 8;
    std::vector<std::pair<std::weak_ptr<graph::Node>, NodePtr>> positions;
};

NodePtr positions_in_mask(const NodePtr& given) {
    const NodePtr mask = session().settled(given);
    auto& counted = session().state<CountedMasks>().positions;
    std::erase_if(counted, [](const auto& entry) { return entry.first.expired(); });
    for (const auto& [known, positions] : counted) {
        if (known.lock() == mask) {
            return positions;
        }
    }
    if (counted.size() == CountedMasks::most) {
        counted.erase(counted.begin());
    }
    NodePtr positions = true_positions(mask);
    counted.emplace_back(mask, positions);
    return positions;
}

// Where in its storage each picked element lies.
class Places {
public:
    explicit Places(const Selection& selection) : selection_(selection) {
        graph::Layout others = selection.view.layout();
        for (const Picker& picker : selection.pickers) {
            add(picker);
        }
        for (const Picker& picker : std::views::reverse(selection.pickers)) {
            for (int count = picker.axis_count(); count > 0; --count) {
                others = others.at(picker.axis, 0);
            }
        }
        trailing_axes_ = others.rank() - selection.picked_axis;
        shape_ = others.shape;
        shape_.insert(shape_.begin() + selection.picked_axis, keys_->shape.begin(),
                      keys_->shape.end());
        const NodePtr shift = selection.view.shift_node();
        positions_ =
            apply(GANTRY_OP_ADD, spread(offsets_),
                  shift ? plus_multiple(shift, int64(others.offset), 1) : int64(others.offset));
        for (int axis = 0; axis < others.rank(); ++axis) {
            Shape along(shape_.size(), 1);
            along[axis < selection.picked_axis ? axis : axis + keys_->rank()] = others.shape[axis];
            positions_ =
                plus_multiple(positions_, graph::reshape(graph::index(others.shape[axis]), along),
                              others.strides[axis]);
        }
        positions_ = graph::broadcast(positions_, shape_);
    }

    [[nodiscard]] const Shape& shape() const { return shape_; }
    [[nodiscard]] const NodePtr& positions() const { return positions_; }

    // True for the last of each set of picks that name one element; null if there are no repeats.
    [[nodiscard]] NodePtr last_picks() const {
        const std::int64_t count = keys_->size;
        if (count <= 1 || selection_.is_one_mask()) {
            return nullptr;
        }
        const NodePtr keys = graph::reshape(keys_, {count});
        const NodePtr order = pick_numbers();
        NodePtr winners;
        if (count <= key_count_ / count) {
            const NodePtr same = apply(GANTRY_OP_EQUAL, graph::reshape(keys, {count, 1}), keys);
            winners = graph::reduce(
                GANTRY_COMBINE_MAX,
                apply(GANTRY_OP_SELECT, same, order, graph::integer_constant(order->type, 0)), 2);
        } else {
            winners = graph::gather(last_pick_of_each_key(), keys);
        }
        const NodePtr is_last = apply(GANTRY_OP_EQUAL, graph::reshape(winners, {count}), order);
        return spread(graph::reshape(is_last, keys_->shape));
    }

    // Whether one index array makes so many picks that visiting each of its axis's positions pays.
    [[nodiscard]] bool is_dense() const {
        constexpr std::int64_t fewest_picks = 1024;
        const Picker& picker = selection_.pickers.front();
        return selection_.pickers.size() == 1 && !picker.is_mask() &&
               picker.axis == selection_.picked_axis &&
               keys_->size >= std::max(key_count_ / 2, fewest_picks);
    }

    // -1 for a key that is not picked.
    [[nodiscard]] NodePtr last_pick_of_each_key() const {
        const NodePtr order = pick_numbers();
        return graph::scatter(graph::integer_constant(order->type, -1, {key_count_}),
                              graph::reshape(keys_, order->shape), order, GANTRY_COMBINE_MAX);
    }

    [[nodiscard]] std::int64_t pick_count() const { return keys_->size; }

private:
    [[nodiscard]] NodePtr pick_numbers() const {
        return graph::cast(graph::index(keys_->size),
                           keys_->size <= INT32_MAX ? DType::int32 : DType::int64);
    }

    void add(const Picker& picker) {
        const graph::Layout& layout = selection_.view.layout();
        const std::int64_t extent =
            picker.is_mask() ? picker.node->size : layout.shape[picker.axis];
        const NodePtr positions = picker.is_mask()
                                      ? positions_in_mask(picker.node)
                                      : checked_positions(picker.node, extent, picker.array_axis);
        keys_ = plus_multiple(keys_, positions, key_count_);
        key_count_ *= extent;

        const auto first = picker.axis;
        const auto last = picker.axis + picker.axis_count();
        const graph::Layout picked{{layout.shape.begin() + first, layout.shape.begin() + last},
                                   {layout.strides.begin() + first, layout.strides.begin() + last}};
        const graph::Layout merged = picked.reshaped({extent}).value_or(picked);
        NodePtr rest = positions;
        for (int axis = merged.rank() - 1; axis > 0; --axis) {
            const NodePtr length = int64(merged.shape[axis]);
            offsets_ = plus_multiple(offsets_, apply(GANTRY_OP_REMAINDER, rest, length),
                                     merged.strides[axis]);
            rest = apply(GANTRY_OP_DIVIDE, rest, length);
        }
        offsets_ = plus_multiple(offsets_, rest, merged.strides[0]);
    }

    // Lines up a node of the pickers' shape with the result.
    [[nodiscard]] NodePtr spread(const NodePtr& node) const {
        Shape shape = node->shape;
        shape.resize(shape.size() + trailing_axes_, 1);
        return graph::reshape(node, std::move(shape));
    }

    const Selection& selection_;
    NodePtr keys_;  // Equal exactly where the picks are, and less than key_count_.
    std::int64_t key_count_ = 1;
    NodePtr offsets_;
    int trailing_axes_ = 0;
    Shape shape_;
    NodePtr positions_;
};

// Calls `write(storage, part of the values)` for the real part and for any imaginary one.
template <typename Write>
void write_parts(const Array& target, const Array& values, const Shape& shape, const Write& write) {
    target.require_writable();
    const Array converted = values.converted(target.dtype());
    write(*target.storage(), fit_to(converted.read(), shape));
    if (target.imaginary_storage()) {
        write(*target.imaginary_storage(), fit_to(converted.read_imaginary(), shape));
    }
}

// Each element fetches the last value that is meant for it. That takes two passes in random order,
// where finding the last picks and then storing them takes three.
void assign_densely(const Selection& selection, const Places& places, const Array& values) {
    const Array& target = selection.view;
    const int axis = selection.picked_axis;
    Shape by_pick = target.shape();
    by_pick[axis] = places.pick_count();
    Shape line(target.rank() - axis, 1);
    line[0] = target.shape()[axis];
    const Term winners = places.last_pick_of_each_key();
    const Parts fetched = Parts::of(values.converted(target.dtype())).map([&](const Term& part) {
        return Term(fit_to(part, places.shape()))
            .reshape(by_pick)
            .take(axis, where(winners < 0, 0, winners).cast(DType::int64));
    });
    assign_where(target, (winners >= 0).reshape(line), fetched.array());
}

// Null unless the device has a way of its own to assign many single elements in order.
ProgramPtr put_program(const Selection& selection, const Places& places) {
    constexpr std::int64_t least_count = 1 << 12;
    const std::int64_t count = element_count(places.shape());
    if (count < least_count || selection.is_one_mask() || count != places.pick_count()) {
        return nullptr;
    }
    const gantry_put description{sizeof description, abi_type(real_type(selection.view.dtype())),
                                 count};
    return library_program<gantry_ext_put>(GANTRY_EXT_PUT, description);
}

NodePtr checked_on_the_host(const graph::Node& positions, std::int64_t extent) {
    const HostArray result = HostArray::allocate(DType::int64, positions.shape);
    const gantry_type type = abi_type(positions.type);
    std::int64_t next = 0;
    for (std::int64_t& position : result.elements<std::int64_t>()) {
        const Scalar given(gantry_load(type, positions.data.get(), next++).i);
        position = std::get<std::int64_t>(checked_position(given, extent).read());
    }
    return graph::from_host(result);
}

}  // namespace

NodePtr checked_positions(const NodePtr& positions, std::int64_t extent, int axis) {
    if (positions->data) {
        return checked_on_the_host(*positions, extent);
    }
    const std::string problem =
        text("an index is out of range for axis ", axis, ", which has a length of ", extent);
    if (extent == 0 && positions->size > 0) {
        refuse(problem);
    }
    NodePtr wrapped = graph::cast(positions, DType::int64);
    if (!is_unsigned(positions->type) || positions->type == DType::uint64) {
        wrapped = apply(GANTRY_OP_SELECT, apply(GANTRY_OP_LESS, wrapped, int64(0)),
                        apply(GANTRY_OP_ADD, wrapped, int64(extent)), wrapped);
    }
    const NodePtr stray =
        apply(GANTRY_OP_LESS_EQUAL, graph::integer_constant(DType::uint64, extent),
              graph::cast(wrapped, DType::uint64));
    session().fail_if_any(stray, problem);
    return apply(GANTRY_OP_SELECT, stray, int64(0), wrapped);
}

void assign_where(const Array& array, const NodePtr& mask, const Array& values) {
    array.assign(
        Array(apply(GANTRY_OP_SELECT, mask, values.read(), array.read()),
              is_complex(array.dtype())
                  ? apply(GANTRY_OP_SELECT, mask, values.read_imaginary(), array.read_imaginary())
                  : nullptr));
}

Array gather(const Selection& selection) {
    const Places places(selection);
    const auto part = [&](const StoragePtr& storage) {
        return storage ? graph::gather(storage->read(), places.positions()) : nullptr;
    };
    return Array::or_scalar(part(selection.view.storage()),
                            part(selection.view.imaginary_storage()));
}

void scatter(const Selection& selection, const Array& values) {
    if (selection.is_one_mask() && values.rank() == 0) {
        const Picker& mask = selection.pickers.front();
        Shape shape = mask.node->shape;
        shape.resize(selection.view.rank() - mask.axis, 1);
        assign_where(selection.view, graph::reshape(mask.node, std::move(shape)), values);
        return;
    }
    const Places places(selection);
    if (const ProgramPtr put = values.size() > 1 ? put_program(selection, places) : nullptr) {
        write_parts(selection.view, values, places.shape(), [&](Storage& storage, NodePtr part) {
            storage.write(graph::external(
                "put", put,
                {graph::Port::read(places.positions()),
                 graph::Port::read(graph::broadcast(std::move(part), places.shape())),
                 graph::Port::modify(storage.read())})[0]);
        });
        return;
    }
    if (places.is_dense() && values.size() == element_count(places.shape()) && values.size() > 0) {
        assign_densely(selection, places, values);
        return;
    }
    const NodePtr mask = values.size() > 1 ? places.last_picks() : nullptr;
    write_parts(selection.view, values, places.shape(), [&](Storage& storage, NodePtr part) {
        storage.write(graph::scatter(storage.read(), places.positions(), std::move(part),
                                     GANTRY_COMBINE_NONE, mask));
    });
}

void scatter_add(const Selection& selection, const Array& values) {
    const Places places(selection);
    write_parts(selection.view, values, places.shape(), [&](Storage& storage, NodePtr part) {
        // Devices add atomically only to elements of 32 bits or more.
        const DType type = part->type;
        const DType wide = byte_size(type) < 4 ? DType::int32 : type;
        NodePtr sums = graph::scatter(graph::cast(storage.read(), wide), places.positions(),
                                      graph::cast(std::move(part), wide), GANTRY_COMBINE_SUM);
        storage.write(graph::cast(std::move(sums), type));
    });
}

}  // namespace gantry::lang::library
