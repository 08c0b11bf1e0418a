// Sorting and searching. NaN comes last, and equal elements keep their order.
#include "lang/library/sorting.hpp"

#include <bit>
#include <cmath>

#include "gantry/ext/sort.h"
#include "lang/library/dtypes.hpp"
#include "lang/library/extension.hpp"
#include "lang/library/indexing.hpp"
#include "lang/library/real_math.hpp"
#include "lang/library/views.hpp"

namespace gantry::lang::library {
namespace {

// Runs of this length are sorted in one kernel, by comparing each element with all the others.
constexpr std::int64_t first_run = 32;

using Keys = std::vector<Term>;

// What the values are ordered by, from the least significant key to the most.
Keys keys_of(const Parts& values) {
    if (!values.is_complex()) {
        return {byte_size(values.re.type()) < 4 ? values.re.cast(DType::int32) : values.re};
    }
    const Term kind =
        is_nan(values.re).cast(DType::int32) * 2 + is_nan(values.im).cast(DType::int32);
    return {values.im, values.re, kind};
}

Term precedes(const Term& a, const Term& b) {
    return is_float(a.type()) ? ~(is_nan(a) | (b <= a)) : a < b;
}

Term precedes(const Keys& a, const Keys& b) {
    Term result = precedes(a[0], b[0]);
    for (std::size_t k = 1; k < a.size(); ++k) {
        result = precedes(a[k], b[k]) | (result & ~precedes(b[k], a[k]));
    }
    return result;
}

// Binary search: for how many positions from 0 `holds` is true, out of `available`, which is at
// most `longest`. It is asked about none from `available` on.
template <typename Predicate>
Term count_leading(std::int64_t longest, const Term& available, const Predicate& holds) {
    Term count = constant(available.type(), 0);
    for (auto step = std::bit_floor(static_cast<std::uint64_t>(longest)); step > 0; step /= 2) {
        const Term more = count + step;
        count = where((more <= available) & holds(minimum(more, available) - 1), more, count);
    }
    return count;
}

// The same for a known length. The first question leaves a power of two less one, so that no later
// one can be out of range.
template <typename Predicate>
Term count_leading(std::int64_t length, DType type, const Predicate& holds) {
    const auto number = [&](std::int64_t value) { return graph::integer_constant(type, value); };
    if (length == 0) {
        return number(0);
    }
    const auto power =
        static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(length)));
    Term last = where(holds(number(power - 1)), number(length - power), number(-1));
    for (std::int64_t step = power / 2; step > 0; step /= 2) {
        const Term further = last + step;
        last = where(holds(further), further, last);
    }
    return last + 1;
}

// Rows of keys in sorted runs, with the places that they came from.
struct Runs {
    Term keys, origins;

    [[nodiscard]] Runs moved_to(const Term& destinations) const {
        const auto moved = [&](const Term& values) {
            return graph::scatter(graph::uninitialised(values.type(), keys.shape()),
                                  destinations.cast(DType::int64), values);
        };
        return {moved(keys), moved(origins)};
    }
};

// Each element's place is its place in its own run, plus how many of the other run precede it.
Runs merged(const Runs& runs, const Term& row_starts, const Term& column, std::int64_t run) {
    const std::int64_t length = column.size();
    const Term is_second = (column & run) != 0;
    const Term within = column & (run - 1);
    const Term other_start = minimum((column - within) ^ run, length);
    const Term count = count_leading(run, minimum(length - other_start, run), [&](const Term& at) {
        const Term other = runs.keys.gather(row_starts + other_start + at);
        return where(is_second, ~precedes(runs.keys, other), precedes(other, runs.keys));
    });
    return runs.moved_to(row_starts + (column - (column & run)) + count);
}

// A merge sort from plain kernels, one for each doubling of the runs.
Runs merge_sorted(const Term& keys) {
    const std::int64_t length = keys.shape()[1];
    const DType index_type = keys.size() < INT32_MAX / 4 ? DType::int32 : DType::int64;
    const Term column = iota(length).cast(index_type);
    const Term row_starts = iota(keys.shape()[0]).cast(index_type).with_axis(1) * length;

    const Term run_start = column - (column & (first_run - 1));
    const Term rival = run_start.with_axis(1) + iota(std::min(first_run, length)).cast(index_type);
    const Term own = keys.with_axis(2);
    const Term other = keys.gather(row_starts.with_axis(2) + minimum(rival, length - 1));
    const Term is_ahead = where(rival < column.with_axis(1), ~precedes(own, other),
                                (rival < length) & precedes(other, own));
    Runs runs = Runs{keys, column}.moved_to(
        row_starts + run_start + is_ahead.cast(index_type).reduce(GANTRY_COMBINE_SUM, 2));
    for (std::int64_t run = first_run; run < length; run *= 2) {
        runs = merged(runs, row_starts, column, run);
    }
    return runs;
}

// Sorts each row of a matrix, and gives the keys or else where they came from.
Term sorted_rows(const Term& keys, bool wants_origins) {
    const Shape& shape = keys.shape();
    if (keys.size() == 0 || shape[1] == 1) {
        return wants_origins ? constant(DType::int64, 0, shape) : keys;
    }
    const gantry_sort description{sizeof description, abi_type(keys.type()), shape[0], shape[1],
                                  wants_origins ? 1U : 0U};
    if (const auto program = library_program<gantry_ext_sort>(GANTRY_EXT_SORT, description)) {
        const DType type = wants_origins ? DType::int64 : keys.type();
        return graph::external("sort", program,
                               {graph::Port::read(keys), graph::Port::write(type, shape)})[0];
    }
    const Runs runs = merge_sorted(keys);
    return wants_origins ? runs.origins.cast(DType::int64) : runs.keys;
}

Term order_of_rows(const Parts& rows) {
    const Keys keys = keys_of(rows);
    Term order = sorted_rows(keys[0], true);
    for (std::size_t k = 1; k < keys.size(); ++k) {
        order = order.take_along(1, sorted_rows(keys[k].take_along(1, order), true));
    }
    return order;
}

Parts values_of_rows(const Parts& rows) {
    if (!rows.is_complex()) {
        return {sorted_rows(keys_of(rows)[0], false).cast(rows.re.type())};
    }
    const Term order = order_of_rows(rows);
    return rows.map([&](const Term& part) { return part.take_along(1, order); });
}

Parts sorted_along(const Array& array, int axis, bool wants_origins) {
    const int last = array.rank() - 1;
    const Parts lines =
        Parts::of(array).map([&](const Term& part) { return part.moved(axis, last); });
    const Shape matrix{extent_product(lines.shape(), 0, last), lines.shape()[last]};
    const Parts rows = lines.map([&](const Term& part) { return part.reshape(matrix); });
    return (wants_origins ? Parts{order_of_rows(rows)} : values_of_rows(rows))
        .map([&](const Term& part) { return part.reshape(lines.shape()).moved(last, axis); });
}

// Every kind of sort may give what the stable one does.
Array sort(const Call& call, bool wants_origins) {
    call.choice("kind", {"stable", "quicksort", "mergesort", "heapsort"});
    const bool is_flat = call.given("axis") && !call.has("axis");
    const Array a =
        is_flat ? flattened(call.array("a")) : with_rank(call.array("a"), wants_origins ? 1 : 0);
    return sorted_along(a, is_flat ? 0 : call.axis("axis", a.rank(), -1), wants_origins).array();
}

Value sort_in_place(const Call& call) {
    if (call.given("axis") && !call.has("axis")) {
        refuse("sorting in place needs an axis; write np.sort(a, axis=None)");
    }
    call.array("a").assign(sort(call, false));
    return {};
}

Value search_sorted(const Call& call) {
    const Array a = call.array("a");
    const Array v = call.array("v");
    if (a.rank() != 1) {
        refuse("np.searchsorted searches a vector, not ", Value(a).description());
    }
    const DType type = promote(a.dtype(), v.dtype());
    Parts sorted = Parts::of(a, type);
    if (call.has("sorter")) {
        const Array sorter = call.array("sorter");
        if (sorter.shape() != a.shape() || !is_integer(sorter.dtype())) {
            refuse("'sorter' must be what np.argsort gives for the array");
        }
        const Term order = checked_positions(sorter.read(), a.size(), 0);
        sorted = sorted.map([&](const Term& part) { return part.gather(order); });
    }
    const bool after_equals = call.choice("side", {"left", "right"}) == "right";
    return Array::or_scalar(insertion_points(sorted, Parts::of(v, type), after_equals));
}

Value median(const Call& call) {
    const Array given = call.array("a");
    const Array a = call.has("axis") ? given : flattened(given);
    const int axis = call.has("axis") ? call.axis("axis", a.rank()) : 0;
    const std::int64_t count = a.shape()[axis];
    if (count == 0 || is_complex(a.dtype())) {
        refuse("np.median needs at least one number, and takes no complex ones");
    }
    const Term sorted = sorted_along(a, axis, false).re.cast(inexact_type(a.dtype()));
    const Term upper = sorted.at(axis, count / 2);
    const Term middle = count % 2 == 1 ? upper : (sorted.at(axis, count / 2 - 1) + upper) / 2;
    const Term result = where(is_nan(sorted.at(axis, count - 1)), NAN, middle);
    if (!call.flag("keepdims")) {
        return Array::or_scalar(result);
    }
    return with_rank(Array(call.has("axis") ? result.with_axis(axis) : result), given.rank());
}

}  // namespace

Term insertion_points(const Parts& sorted, const Parts& values, bool after_equals) {
    const std::int64_t length = sorted.re.size();
    const DType index_type = length < INT32_MAX / 2 ? DType::int32 : DType::int64;
    const Keys wanted = keys_of(values);
    const Term count = count_leading(length, index_type, [&](const Term& at) {
        const Keys found = keys_of(sorted.map([&](const Term& part) { return part.gather(at); }));
        return after_equals ? ~precedes(wanted, found) : precedes(found, wanted);
    });
    return count.cast(DType::int64).broadcast(values.shape());
}

void define_sorting(Registry& r) {
    constexpr std::string_view signature = "a axis? kind? * stable?";
    r.function("np.sort", signature, [](const Call& call) { return sort(call, false); });
    r.function("np.argsort array.argsort", signature,
               [](const Call& call) { return sort(call, true); });
    r.function("array.sort", signature, sort_in_place);
    r.function("np.searchsorted array.searchsorted", "a v side? sorter?", search_sorted);
    r.function("np.median", "a axis? out? * keepdims?", median);
}

}  // namespace gantry::lang::library
