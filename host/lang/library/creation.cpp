// Functions that make new arrays.
#include "lang/library/creation.hpp"

#include <cmath>

#include "lang/library/library.hpp"
#include "lang/library/numbers.hpp"
#include "lang/library/real_math.hpp"
#include "lang/library/ufunc.hpp"
#include "lang/library/views.hpp"

namespace gantry::lang::library {
namespace {

using Op = BinaryOperator;

void require_c_order(const Call& call) { call.choice("order", {"C", "K"}); }

Array filled(const Shape& shape, const Array& value) {
    return Parts::of(value).map([&](const Term& part) { return fit_to(part, shape); }).array();
}

// np.empty gives zeros too, so that a program's result never depends on old memory.
Value full(const Call& call, const Value& value, std::optional<DType> default_type) {
    require_c_order(call);
    return filled(to_shape(call["shape"]),
                  to_array(value, call.has("dtype") ? call.dtype() : default_type));
}

Value full_like(const Call& call, const Value& value) {
    require_c_order(call);
    const Array a = call.array("a");
    return filled(call.has("shape") ? to_shape(call["shape"]) : a.shape(),
                  to_array(value, call.dtype().value_or(a.dtype())));
}

// `copy` is as in NumPy: None copies only where it must.
Array array_from(const Call& call, bool copies_by_default) {
    const Array array = to_array(call[0], call.dtype());
    const bool is_shared = call[0].is<Array>() && !call[0].as<Array>()->is_scalar() &&
                           call[0].as<Array>()->dtype() == array.dtype();
    const bool must_be_contiguous = call.choice("order", {"K", "C"}) == "C";
    const bool must_copy = !is_shared || (must_be_contiguous && !is_contiguous(array));
    if (must_copy && call.has("copy") && !call.flag("copy")) {
        refuse("this needs a copy; remove copy=False");
    }
    return must_copy || call.flag("copy", copies_by_default) ? Parts::of(array).array() : array;
}

Value as_contiguous(const Call& call) {
    const Array array = with_rank(to_array(call[0], call.dtype()), 1);
    return is_contiguous(array) ? array : array.copy();
}

Value as_type(const Call& call) {
    require_c_order(call);
    const Array array = to_array(call["a"]);
    const DType dtype = to_dtype(call["dtype"]);
    const bool keeps = !call.flag("copy", true) && dtype == array.dtype() &&
                       (!call.has("order") || is_contiguous(array));
    return keeps ? array : array.converted(dtype);
}

std::int64_t count_of_steps(const Value& start, const Value& stop, const Value& step) {
    if (!truth(step)) {
        refuse("the step cannot be 0");
    }
    const Value steps = binary(Op::divide, binary(Op::subtract, stop, start), step);
    const double count = std::ceil(to_real(steps, "the number of steps"));
    if (std::isnan(count) || count > 0x1p62) {
        refuse("this range has no end; check its stop and step");
    }
    return static_cast<std::int64_t>(std::max(count, 0.0));
}

// NumPy steps by the difference of the first two elements, as the type holds them.
Array stepped(const Value& start, const Value& stop, const Value& step,
              std::optional<DType> dtype) {
    DType natural = DType::int64;
    for (const Value* bound : {&start, &stop, &step}) {
        natural = promote(natural, to_array(*bound).dtype());
    }
    const DType type = dtype.value_or(natural);
    if (is_complex(type) || type == DType::boolean) {
        refuse("np.arange cannot count in ", type, "; convert its result with .astype");
    }
    const std::int64_t count = count_of_steps(start, stop, step);
    const auto element = [&](const Value& value) {
        return Term(to_array(value, type).read()).reshape({});
    };
    const Term first = count > 0 ? element(start) : constant(type, 0);
    if (count < 2) {
        return Array(first.broadcast({count}));
    }
    const Term second = element(binary(Op::add, start, step));
    const Term stride = second - first;
    const Term steps = iota(count).cast(type);
    const Term distances = stride.known() == 1 ? steps : steps * stride;
    const bool starts_at_zero = first.known() == 0 && (is_integer(type) || stride.known() > 0);
    const Term values = starts_at_zero ? distances : first + distances;
    const bool second_is_exact = is_integer(type) || (first + stride == second).known() == 1;
    return Array(second_is_exact ? values : where(graph::inside(count, 1, 2), second, values));
}

Value arange(const Call& call) {
    const Value zero = Value::integer(0);
    if (!call.has("start") && !call.has("stop")) {
        refuse("np.arange needs its argument 'stop'");
    }
    const bool has_both = call.has("start") && call.has("stop");
    return stepped(has_both ? call["start"] : zero, call.has("stop") ? call["stop"] : call["start"],
                   call.has("step") ? call["step"] : Value::integer(1), call.dtype());
}

Array in_type(const Array& values, std::optional<DType> dtype) {
    if (!dtype) {
        return values;
    }
    return (is_integer(*dtype) ? ufunc("np.floor", values) : values).converted(*dtype);
}

Array spacing_of(const Call& call) {
    return evenly_spaced(call["start"], call["stop"], call.integer("num", 50),
                         call.flag("endpoint", true));
}

Value linspace(const Call& call) {
    const Array spaced = spacing_of(call);
    Array values = in_type(spaced, call.dtype());
    if (!call.flag("retstep")) {
        return values;
    }
    const std::int64_t gaps = spaced.shape()[0] - (call.flag("endpoint", true) ? 1 : 0);
    const Array span = ufunc("np.subtract", to_array(call["stop"], spaced.dtype()),
                             to_array(call["start"], spaced.dtype()));
    return Value::tuple({values, gaps > 0 ? Value(ufunc("np.divide", span, Value::integer(gaps)))
                                          : Value::real(NAN)});
}

Value logspace(const Call& call) {
    const Value base = call.given("base") ? Value(to_scalar(call["base"])) : Value::real(10);
    const Array values = ufunc("np.power", base, spacing_of(call));
    return values.converted(call.dtype().value_or(values.dtype()));
}

Value eye(const Call& call) {
    const std::int64_t rows = call.integer("N");
    const std::int64_t columns = call.integer("M", rows);
    element_count({rows, columns});
    const Term diagonal = iota(columns) - iota(rows).with_axis(1) == call.integer("k");
    return Array(diagonal).converted(call.dtype().value_or(DType::float64));
}

// Each of `axes` along its own dimension of a grid that holds them all.
Values grid_of(const std::vector<Array>& axes, const std::vector<int>& dimensions, bool sparse) {
    Shape full(axes.size());
    for (std::size_t k = 0; k < axes.size(); ++k) {
        full[dimensions[k]] = axes[k].size();
    }
    Values grids;
    for (std::size_t k = 0; k < axes.size(); ++k) {
        Shape line(axes.size(), 1);
        line[dimensions[k]] = axes[k].size();
        const auto spread = [&](const Term& part) {
            return part.reshape(line).broadcast(sparse ? line : full);
        };
        grids.emplace_back(Parts::of(axes[k]).map(spread).array());
    }
    return grids;
}

Value meshgrid(const Call& call) {
    std::vector<Array> axes;
    for (const Value& axis : call.rest()) {
        axes.push_back(to_array(axis));
    }
    const int rank = static_cast<int>(axes.size());
    if (rank == 0) {
        return Value::tuple({});
    }
    const bool swaps = call.choice("indexing", {"xy", "ij"}) == "xy" && rank > 1;
    return Value::tuple(grid_of(axes, order_moving(rank, 0, swaps ? 1 : 0), call.flag("sparse")));
}

// np.mgrid and np.ogrid. An imaginary step gives a count of points, with the stop included.
class Grid : public Named {
public:
    using Named::Named;

    Value subscript(const Value& index) override {
        const bool is_single = !index.is<Tuple>();
        std::vector<Bounds> ranges;
        DType type = DType::int64;
        for (const Value& item : is_single ? Values{index} : *index.items()) {
            ranges.push_back(bounds_of(item));
            type = promote(type, ranges.back().type);
        }
        if (ranges.empty()) {
            refuse_index();
        }
        if (is_single && !ranges[0].is_counted) {
            return stepped(ranges[0].start, ranges[0].stop, ranges[0].step, {});
        }
        std::vector<Array> axes;
        for (const Bounds& range : ranges) {
            const Array steps(iota(range.count).cast(type));
            axes.push_back(ufunc("np.add", ufunc("np.multiply", steps, range.step), range.start));
        }
        if (is_single) {
            return axes[0];
        }
        const bool sparse = path() == "np.ogrid";
        const Value grids =
            Value::tuple(grid_of(axes, order_moving(static_cast<int>(axes.size()), 0, 0), sparse));
        return sparse ? grids : to_array(grids);
    }

private:
    struct Bounds {
        Value start, stop, step;
        DType type = DType::float64;
        bool is_counted = false;
        std::int64_t count = 0;
    };

    [[noreturn]] void refuse_index() const {
        refuse(path(), " takes slices that have a stop, as in ", path(), "[0:4, -1:1:5j]");
    }

    [[nodiscard]] Bounds bounds_of(const Value& item) const {
        const auto* slice = item.as<Slice>();
        if (slice == nullptr || (*slice->parts)[1].is<None>()) {
            refuse_index();
        }
        const Values& parts = *slice->parts;
        const auto part = [&](int at, std::int64_t fallback) {
            return parts[at].is<None>() ? Value::integer(fallback) : Value(to_scalar(parts[at]));
        };
        Bounds range{part(0, 0), part(1, 0), part(2, 1)};
        range.is_counted = range.step.as<Scalar>()->kind() == NumberKind::complex;
        if (!range.is_counted) {
            range.type = result_type({range.start, range.stop, range.step});
            range.count = count_of_steps(range.start, range.stop, range.step);
            return range;
        }
        const Scalar size = Scalar::compute(number_abs, to_scalar(range.step));
        range.count = to_integer(Scalar::compute(number_int, size), "a count");
        range.step = binary(Op::divide, binary(Op::subtract, range.stop, range.start),
                            Value::integer(std::max<std::int64_t>(range.count - 1, 1)));
        return range;
    }
};

void define_fills(Registry& r, const std::string& paths, std::int64_t value) {
    for (const std::string_view path : words_of(paths)) {
        r.function(path, "shape dtype? order?", [value](const Call& call) {
            return full(call, Value::integer(value), DType::float64);
        });
        r.function(std::string(path) + "_like", "a dtype? order? * shape?",
                   [value](const Call& call) { return full_like(call, Value::integer(value)); });
    }
}

}  // namespace

Array evenly_spaced(const Value& start, const Value& stop, std::int64_t count, bool endpoint) {
    element_count({count});
    const Operands ends{start, stop};
    const DType type = result_type({ends[0], ends[1], Value::real(1)});
    const Parts first = ends[0].as(type);
    const Parts last = ends[1].as(type);
    const Parts span = last - first;
    Shape line(span.shape().size() + 1, 1);
    line[0] = count;
    const Term steps = iota(count).cast(real_type(type)).reshape(line);
    const std::int64_t gaps = std::max<std::int64_t>(count - (endpoint ? 1 : 0), 1);
    const Parts step = span.map([&](const Term& part) { return part / gaps; });
    // NumPy divides last if a step is zero, which it can be by underflow.
    const Term all_move = is_nonzero(step).reduce_all(GANTRY_COMBINE_MIN);
    const Parts values = where(all_move, step * Parts{steps}, span * Parts{steps / gaps}) + first;
    if (!endpoint || count < 2) {
        return values.array();
    }
    return where(Term(graph::inside(count, count - 1, count)).reshape(line), last, values).array();
}

void define_creation(Registry& r) {
    define_fills(r, "np.zeros np.empty", 0);
    define_fills(r, "np.ones", 1);
    r.function("np.ndarray", "shape dtype?",
               [](const Call& call) { return full(call, Value::integer(0), DType::float64); });
    r.function("np.full", "shape fill_value dtype? order?",
               [](const Call& call) { return full(call, call["fill_value"], {}); });
    r.function("np.full_like", "a fill_value dtype? order? * shape?",
               [](const Call& call) { return full_like(call, call["fill_value"]); });
    r.function("np.array", "object dtype? * copy? order? ndmin?", [](const Call& call) {
        return with_rank(array_from(call, true), call.integer("ndmin"));
    });
    r.function("np.asarray", "a dtype? order? * copy?",
               [](const Call& call) { return array_from(call, false); });
    r.function("np.copy", "a order?", [](const Call& call) { return array_from(call, true); });
    r.function("array.copy", "a order?", [](const Call& call) {
        require_c_order(call);
        return to_array(call[0]).copy();
    });
    r.function("np.ascontiguousarray", "a dtype?", as_contiguous);
    r.function("np.atleast_1d", "a",
               [](const Call& call) { return with_rank(call.array("a"), 1); });
    r.function("np.atleast_2d", "a",
               [](const Call& call) { return with_rank(call.array("a"), 2); });
    r.function("np.astype array.astype", "a dtype order? * copy?", as_type);
    r.function("np.arange", "start? stop? step? dtype?", arange);
    r.function("np.linspace", "start stop num? endpoint? retstep? dtype?", linspace);
    r.function("np.logspace", "start stop num? endpoint? base? dtype?", logspace);
    r.function("np.eye", "N M? k? dtype?", eye);
    r.function("np.identity", "N dtype?", eye);
    r.function("np.meshgrid", "... indexing? sparse?", meshgrid);
    r.value("np.mgrid", std::make_shared<Grid>("np.mgrid"));
    r.value("np.ogrid", std::make_shared<Grid>("np.ogrid"));
}

}  // namespace gantry::lang::library
