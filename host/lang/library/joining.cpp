// Functions that join, repeat, rotate and pick whole slices of arrays.
#include "lang/library/joining.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "lang/library/dtypes.hpp"
#include "lang/library/indexing.hpp"
#include "lang/library/picking.hpp"
#include "lang/library/real_math.hpp"
#include "lang/library/scans.hpp"
#include "lang/library/views.hpp"
#include "lang/values/session.hpp"

namespace gantry::lang::library {
namespace {

using Arrays = std::vector<Array>;

Arrays arrays_of(const Call& call, int least_rank = 0) {
    Arrays arrays;
    for (const Value& item : unpack(call[0])) {
        arrays.push_back(with_rank(to_array(item), least_rank));
    }
    if (arrays.empty()) {
        refuse(call.function(), " needs at least one array");
    }
    return arrays;
}

std::vector<Parts> in_one_type(const Arrays& arrays, std::optional<DType> dtype) {
    const DType type = dtype.value_or(result_type({arrays.begin(), arrays.end()}));
    std::vector<Parts> pieces;
    for (const Array& array : arrays) {
        require_cast_within_kind(array.dtype(), type, "joining these");
        pieces.push_back(Parts::of(array, type));
    }
    return pieces;
}

Value concatenate_arrays(const Call& call) {
    Arrays arrays = arrays_of(call);
    if (call.given("axis") && !call.has("axis")) {
        std::ranges::transform(arrays, arrays.begin(), flattened);
    }
    return concatenated(arrays, call.integer("axis"), call.dtype());
}

Value stack_arrays(const Call& call) {
    const Arrays arrays = arrays_of(call);
    for (const Array& array : arrays) {
        if (array.shape() != arrays[0].shape()) {
            refuse("np.stack needs arrays of one shape, not ", shape_text(arrays[0].shape()),
                   " and ", shape_text(array.shape()));
        }
    }
    return stack(in_one_type(arrays, call.dtype()), call.axis("axis", arrays[0].rank() + 1))
        .array();
}

Value stack_horizontally(const Call& call) {
    const Arrays arrays = arrays_of(call, 1);
    return concatenated(arrays, arrays[0].rank() == 1 ? 0 : 1, call.dtype());
}

Value stack_columns(const Call& call) {
    Arrays arrays = arrays_of(call);
    for (Array& array : arrays) {
        array = array.rank() < 2 ? transposed(with_rank(array, 2)) : array;
    }
    return concatenated(arrays, 1);
}

Value append(const Call& call) {
    const auto operand = [&](int at) {
        return call.has("axis") ? to_array(call[at]) : flattened(to_array(call[at]));
    };
    return concatenated({operand(0), operand(1)}, call.integer("axis"));
}

// The array and the axis to work along; without an axis, the flattened array.
std::pair<Array, int> along_axis(const Call& call) {
    const Array a = with_rank(call.array("a"), 1);
    return call.has("axis") ? std::pair(a, call.axis("axis", a.rank()))
                            : std::pair(flattened(a), 0);
}

Value roll(const Call& call) {
    const Array a = call.array("a");
    const Shape working_shape = call.has("axis") ? a.shape() : Shape{a.size()};
    const auto shifts = to_integers(call["shift"], "a shift");
    const auto axes = call.has("axis") ? to_integers(call["axis"], "an axis") : Shape{0};
    const std::int64_t count = graph::broadcast_shapes({std::ssize(shifts)}, {std::ssize(axes)})[0];
    const auto rolled = [&](const Term& part) {
        Term result = part.reshape(working_shape);
        for (std::int64_t k = 0; k < count; ++k) {
            result = graph::roll(result, checked_axis(axes[k % axes.size()], result.rank()),
                                 shifts[k % shifts.size()]);
        }
        return result.reshape(a.shape());
    };
    return Parts::of(a).map(rolled).array();
}

// Spreads one axis over a new one before or after it, and merges the two.
Parts repeated_along(const Parts& parts, int axis, std::int64_t count, bool each_element) {
    Shape shape = parts.shape();
    shape[axis] = element_count({shape[axis], count});
    return parts.map([&](const Term& part) {
        return part.with_axis(each_element ? axis + 1 : axis, count).reshape(shape);
    });
}

Value tile(const Call& call) {
    const Shape counts = to_shape(call["reps"]);
    const Array a = with_rank(call.array("A"), std::ssize(counts));
    Parts result = Parts::of(a);
    int axis = a.rank() - static_cast<int>(counts.size());
    for (const std::int64_t count : counts) {
        result = repeated_along(result, axis++, count, false);
    }
    return result.array();
}

Term index_array(const Value& value, std::string_view what) {
    const Array array = to_array(value);
    if (array.dtype() >= DType::float32 && array.size() > 0) {
        refuse(what, " must be integers, not ", array.dtype(), "; convert with .astype(int)");
    }
    return array.converted(DType::int64).read();
}

Value repeat(const Call& call) {
    const auto [a, axis] = along_axis(call);
    Term counts = index_array(call["repeats"], "the repeats");
    const auto read = [](const Term& count) { return session().element(count).i; };
    if (counts.size() == 1 && counts.rank() <= 1) {
        return repeated_along(Parts::of(a), axis, read(counts), true).array();
    }
    if (counts.shape() != Shape{a.shape()[axis]}) {
        refuse("give one repeat, or one for each of the axis's ", a.shape()[axis], " elements");
    }
    session().fail_if_any(counts < 0, "a repeat cannot be negative");
    counts = maximum(counts, 0);
    const std::int64_t total = read(counts.reduce_all(GANTRY_COMBINE_SUM));
    // Each result comes from the element whose number is that of the runs which end before it.
    const Term ends = scan(GANTRY_COMBINE_SUM, counts, 0);
    const Term runs_ending =
        graph::scatter(constant(DType::int64, 0, {total}), ends, constant(DType::int64, 1),
                       GANTRY_COMBINE_SUM, ends < total);
    const Term sources = minimum(scan(GANTRY_COMBINE_SUM, runs_ending, 0), counts.size() - 1);
    return Parts::of(a)
        .map([&, at = axis](const Term& part) { return part.take(at, sources); })
        .array();
}

Value take(const Call& call) {
    const auto [a, axis] = along_axis(call);
    const std::int64_t extent = a.shape()[axis];
    Term positions = index_array(call["indices"], "the indices");
    const std::string_view mode = call.choice("mode", {"raise", "wrap", "clip"});
    if (mode == "wrap" && extent > 0) {
        positions = remainder(positions, constant(DType::int64, static_cast<double>(extent)));
    } else if (mode == "clip" && extent > 0) {
        positions = minimum(maximum(positions, 0), extent - 1);
    }
    return gather({.view = a, .pickers = {{positions, axis, axis}}, .picked_axis = axis});
}

Value take_along_axis(const Call& call) {
    const bool is_flat = call.given("axis") && !call.has("axis");
    const Array a = is_flat ? flattened(call.array("arr")) : call.array("arr");
    const int axis = is_flat ? 0 : call.axis("axis", a.rank(), -1);
    const Term indices = index_array(call["indices"], "the indices");
    if (indices.rank() != a.rank()) {
        refuse("the indices need as many dimensions as the array, ", a.rank());
    }
    const Term positions = checked_positions(indices, a.shape()[axis], axis);
    return Parts::of(a)
        .map([&](const Term& part) { return part.take_along(axis, positions); })
        .array();
}

}  // namespace

Array concatenated(const Arrays& arrays, std::int64_t axis, std::optional<DType> dtype) {
    if (arrays[0].rank() == 0) {
        refuse("single numbers cannot be concatenated; put them in lists, or use np.stack");
    }
    const int along = checked_axis(axis, arrays[0].rank());
    for (const Array& array : arrays) {
        Shape expected = arrays[0].shape();
        expected[along] = along < array.rank() ? array.shape()[along] : 0;
        if (array.shape() != expected) {
            refuse("arrays of shapes ", shape_text(arrays[0].shape()), " and ",
                   shape_text(array.shape()), " cannot be joined along axis ", along,
                   "; their other extents must match");
        }
    }
    return concatenate(in_one_type(arrays, dtype), along).array();
}

void define_joining(Registry& r) {
    r.function("np.concatenate np.concat", "arrays axis? out? * dtype?", concatenate_arrays);
    r.function("np.stack", "arrays axis? out? * dtype?", stack_arrays);
    r.function("np.hstack", "tup * dtype?", stack_horizontally);
    r.function("np.vstack", "tup * dtype?",
               [](const Call& call) { return concatenated(arrays_of(call, 2), 0, call.dtype()); });
    r.function("np.column_stack", "tup", stack_columns);
    r.function("np.append", "arr values axis?", append);
    r.function("np.roll", "a shift axis?", roll);
    r.function("np.tile", "A reps", tile);
    r.function("np.repeat array.repeat", "a repeats axis?", repeat);
    r.function("np.take array.take", "a indices axis? out? mode?", take);
    r.function("np.take_along_axis", "arr indices axis?", take_along_axis);
}

}  // namespace gantry::lang::library
