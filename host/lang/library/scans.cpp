// Running totals and differences.
#include "lang/library/scans.hpp"

#include "gantry/ext/nonzero.h"
#include "gantry/ext/scan.h"
#include "lang/library/extension.hpp"
#include "lang/library/joining.hpp"
#include "lang/library/library.hpp"
#include "lang/library/reductions.hpp"
#include "lang/library/ufunc.hpp"
#include "lang/library/views.hpp"

namespace gantry::lang::library {
namespace {

// Each result within a block is a reduction of its own, so a longer block means fewer kernels but
// more work.
constexpr std::int64_t block = 16;

// Along the middle of three axes. With `lag` 1, each element itself is left out.
Term short_scan(gantry_combine combine, const Term& values, int lag) {
    const std::int64_t length = values.shape()[1];
    const Term is_earlier = iota(length) + lag <= iota(length).reshape({length, 1, 1});
    const Term candidates = values.moved(1, 2).with_axis(1);
    return where(is_earlier, candidates, identity_of(combine, values.type())).reduce(combine, 3);
}

// Scans the totals of the blocks, and starts each block from the total before it.
Term blocked_scan(gantry_combine combine, const Term& values, int lag) {
    const std::int64_t outer = values.shape()[0];
    const std::int64_t length = values.shape()[1];
    const std::int64_t inner = values.shape()[2];
    if (length <= block) {
        return short_scan(combine, values, lag);
    }
    const std::int64_t blocks = (length + block - 1) / block;
    const Term grouped = values.resized(1, blocks * block).reshape({outer * blocks, block, inner});
    const Term totals = grouped.reduce(combine, 1).reshape({outer, blocks, inner});
    const Term starts = blocked_scan(combine, totals, 1).reshape({outer * blocks, 1, inner});
    return combined(combine, {starts}, {short_scan(combine, grouped, lag)})
        .re.reshape({outer, blocks * block, inner})
        .resized(1, length);
}

// For what needs both parts at once.
Parts doubling_scan(gantry_combine combine, Parts values, int axis) {
    const std::int64_t length = values.shape()[axis];
    Shape line(values.shape().size(), 1);
    line[axis] = length;
    for (std::int64_t reach = 1; reach < length; reach *= 2) {
        const Parts earlier =
            values.map([&](const Term& part) { return graph::roll(part, axis, reach); });
        values = where(Term(graph::inside(length, reach, length)).reshape(line),
                       combined(combine, earlier, values), values);
    }
    return values;
}

// In each uint32, by adding neighbouring fields of 1, 2, 4 and then 8 bits.
Term count_of_ones(const Term& words) {
    const Term pairs = words - ((words >> 1) & 0x55555555);
    const Term fours = (pairs & 0x33333333) + ((pairs >> 2) & 0x33333333);
    return (((fours + (fours >> 4)) & 0x0f0f0f0f) * 0x01010101) >> 24;
}

std::int64_t last_of(const Term& counts) {
    return session().element(counts.flat().at(0, counts.size() - 1)).i;
}

// `ranks` say how many of the `count` true flags come before each.
Term positions_by_rank(std::int64_t count, const Term& ranks, const Term& flags) {
    return graph::scatter(graph::uninitialised(DType::int64, {count}), ranks.cast(DType::int64),
                          iota(flags.size()).reshape(flags.shape()), GANTRY_COMBINE_NONE, flags);
}

// Packs the flags into words, so that only the words' counts are scanned.
Term packed_true_positions(const Term& flags) {
    constexpr std::int64_t word_bits = 32;
    const std::int64_t word_count = (flags.size() + word_bits - 1) / word_bits;
    const Term bit = iota(word_bits).cast(DType::uint32);
    const Term rows = flags.resized(0, word_count * word_bits).reshape({word_count, word_bits});
    const Term words = (rows.cast(DType::uint32) << bit).reduce_over(GANTRY_COMBINE_SUM, 2);
    const DType type = flags.size() <= INT32_MAX ? DType::int32 : DType::int64;
    const Term ends = scan(GANTRY_COMBINE_SUM, count_of_ones(words).cast(type), 0);
    session().compute({words, ends});
    const Term from_here = words >> bit;
    return positions_by_rank(last_of(ends), ends - count_of_ones(from_here).cast(type),
                             (from_here & 1) != 0);
}

Term listed_true_positions(const Term& flags, const ProgramPtr& nonzero) {
    const DType type = flags.size() <= INT32_MAX ? DType::int32 : DType::int64;
    const Term total = flags.cast(type).reduce_all(GANTRY_COMBINE_SUM);
    session().compute({flags, total});
    const std::int64_t count = session().element(total).i;
    if (count == 0) {
        return iota(0);
    }
    return graph::external(
        "nonzero", nonzero,
        {graph::Port::read(flags), graph::Port::write(DType::int64, {count})})[0];
}

Value accumulate(const Call& call, gantry_combine combine) {
    const bool is_flat = !call.has("axis") && !call.function().ends_with(".accumulate");
    const Array a = is_flat ? flattened(call.array("a")) : with_rank(call.array("a"), 1);
    const int axis = is_flat ? 0 : call.axis("axis", a.rank());
    const DType natural =
        combine <= GANTRY_COMBINE_PRODUCT ? accumulator_type(a.dtype()) : a.dtype();
    const Parts values = Parts::of(a, call.dtype().value_or(natural));
    if (values.is_complex() && combine != GANTRY_COMBINE_SUM) {
        return doubling_scan(combine, values, axis).array();
    }
    // Scanning both parts at once saves launches, but laying them out reads the array twice.
    constexpr std::int64_t most_scanned_together = 1 << 22;
    if (!values.is_complex() || a.size() > most_scanned_together) {
        return values.map([&](const Term& part) { return scan(combine, part, axis); }).array();
    }
    const Term both = scan(combine, graph::stack({values.re, values.im}, 0), axis + 1);
    return Array(both.at(0, 0), both.at(0, 1));
}

Array with_ends(const Call& call, const Array& a, int axis) {
    std::vector<Array> pieces;
    for (const std::string_view name : {"prepend", "a", "append"}) {
        if (call.given(name)) {
            const Array piece = call.array(name);
            Shape end = a.shape();
            end[axis] = 1;
            pieces.push_back(piece.rank() == 0 ? piece.viewed(piece.layout().broadcast_to(end))
                                               : piece);
        }
    }
    return pieces.size() == 1 ? a : concatenated(pieces, axis);
}

Value difference(const Call& call) {
    const std::int64_t order = call.integer("n", 1);
    if (order < 0) {
        refuse("the order 'n' cannot be negative");
    }
    Array a = call.array("a");
    if (order == 0) {
        return call["a"];
    }
    const int axis = call.axis("axis", a.rank(), -1);
    a = with_ends(call, a, axis).copy();
    for (std::int64_t k = 0; k < order && a.shape()[axis] > 0; ++k) {
        const auto from = [&](std::int64_t start) {
            return a.viewed(a.layout().sliced(axis, start, a.shape()[axis] - 1));
        };
        a = ufunc(a.dtype() == DType::boolean ? "np.not_equal" : "np.subtract", from(1), from(0));
    }
    return a;
}

}  // namespace

Term scan(gantry_combine combine, const Term& values, int axis) {
    const DType type = values.type();
    if (values.size() == 0 || values.shape()[axis] == 1) {
        return values;
    }
    if (byte_size(type) < 4) {
        const bool is_logical = type == DType::boolean && combine == GANTRY_COMBINE_SUM;
        return scan(is_logical ? gantry_combine{GANTRY_COMBINE_MAX} : combine,
                    values.cast(DType::int32), axis)
            .cast(type);
    }
    const Shape lines{extent_product(values.shape(), 0, axis), values.shape()[axis],
                      extent_product(values.shape(), axis + 1, values.rank())};
    const gantry_scan description{sizeof description, abi_type(type), combine,
                                  lines[0],           lines[1],       lines[2]};
    if (const auto program = library_program<gantry_ext_scan>(GANTRY_EXT_SCAN, description)) {
        return graph::external(
            "scan", program,
            {graph::Port::read(values), graph::Port::write(type, values.shape())})[0];
    }
    return blocked_scan(combine, values.reshape(lines), 0).reshape(values.shape());
}

graph::NodePtr true_positions(const graph::NodePtr& mask) {
    // Below this, the packing takes longer to describe than it saves.
    constexpr std::int64_t shortest_packed = 1 << 15;
    const Term flags = Term(mask).flat();
    if (flags.size() == 0) {
        return iota(0);
    }
    const gantry_nonzero description{sizeof description, GANTRY_BOOL, flags.size()};
    if (const auto program = library_program<gantry_ext_nonzero>(GANTRY_EXT_NONZERO, description)) {
        return listed_true_positions(flags, program);
    }
    if (flags.size() >= shortest_packed) {
        return packed_true_positions(flags);
    }
    const Term ranks = scan(GANTRY_COMBINE_SUM, flags.cast(DType::int32), 0);
    session().compute({ranks});
    return positions_by_rank(last_of(ranks), ranks - 1, flags);
}

void define_scans(Registry& r) {
    const auto define = [&](std::string_view paths, gantry_combine combine) {
        r.function(paths, "a axis? dtype? out?",
                   [combine](const Call& call) { return accumulate(call, combine); });
    };
    define("np.cumsum array.cumsum", GANTRY_COMBINE_SUM);
    define("np.cumprod array.cumprod", GANTRY_COMBINE_PRODUCT);
    define("np.add.accumulate", GANTRY_COMBINE_SUM);
    define("np.multiply.accumulate", GANTRY_COMBINE_PRODUCT);
    define("np.minimum.accumulate", GANTRY_COMBINE_MIN);
    define("np.maximum.accumulate", GANTRY_COMBINE_MAX);
    r.function("np.diff", "a n? axis? prepend? append?", difference);
}

}  // namespace gantry::lang::library
