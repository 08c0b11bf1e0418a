// Python's built-in functions.
#include <algorithm>
#include <utility>

#include "lang/library/calculator.hpp"
#include "lang/library/library.hpp"
#include "lang/library/numbers.hpp"
#include "lang/library/real_math.hpp"
#include "lang/library/sequences.hpp"
#include "lang/library/ufunc.hpp"
#include "lang/printing/format_spec.hpp"
#include "lang/values/session.hpp"

namespace gantry::lang::library {
namespace {

using Op = BinaryOperator;

// What zip, enumerate and reversed give. In Python each can be run over only once.
class Iterator : public Object {
public:
    using Item = std::function<Value(const Scalar& position)>;

    Iterator(const Call& call, std::function<std::int64_t()> length, Item item)
        : function_(call.function()),
          sources_(function_ == "zip" ? call.rest() : Values{call[0]}),
          length_(std::move(length)),
          item_(std::move(item)) {
        for (const Value& source : sources_) {
            if (const auto* inner = source.as_object<Iterator>()) {
                depth_ = std::max(depth_, inner->depth_ + 1);
            }
        }
        require_shallow(depth_);
    }

    [[nodiscard]] std::string description() const override { return "the result of " + function_; }
    void begin_iteration() override {
        if (std::exchange(is_used_, true)) {
            refuse(description(), " can be run over only once; keep it in a list(...)");
        }
        for (const Value& source : sources_) {
            lang::begin_iteration(source);
        }
    }
    std::int64_t length() override { return length_(); }
    Value item(const Scalar& position) override { return item_(position); }

private:
    std::string function_;
    Values sources_;
    int depth_ = 0;
    bool is_used_ = false;
    std::function<std::int64_t()> length_;
    Item item_;
};

Scalar combined(Op op, const Scalar& a, const Scalar& b) {
    return Scalar::compute(number_function(op), a, b);
}

Value zip(const Call& call) {
    const auto length = [sequences = call.rest(), strict = call.flag("strict")] {
        std::optional<std::int64_t> least;
        for (const Value& sequence : sequences) {
            const std::int64_t next = length_of(sequence);
            if (strict && least && next != least) {
                refuse("zip was given sequences of the lengths ", *least, ", ", next);
            }
            least = std::min(next, least.value_or(next));
        }
        return least.value_or(0);
    };
    return std::make_shared<Iterator>(call, length, [sequences = call.rest()](const Scalar& at) {
        Values items;
        items.reserve(sequences.size());
        for (const Value& sequence : sequences) {
            items.push_back(item_of(sequence, at));
        }
        return Value::tuple(std::move(items));
    });
}

Value enumerate(const Call& call) {
    const Value& items = call["iterable"];
    const Scalar start =
        call.given("start") ? to_integer_scalar(call["start"], "start") : Scalar(std::int64_t{0});
    return std::make_shared<Iterator>(
        call, [items] { return length_of(items); },
        [items, start](const Scalar& at) {
            return Value::tuple({combined(Op::add, start, at), item_of(items, at)});
        });
}

Value reversed(const Call& call) {
    const Value& items = call[0];
    const std::int64_t length = length_of(items);
    return std::make_shared<Iterator>(
        call, [length] { return length; },
        [items, length](const Scalar& at) {
            if (length_of(items) < length) {
                refuse("this list shrank while a loop ran over it; loop over a copy");
            }
            return item_of(items, combined(Op::subtract, Scalar(length - 1), at));
        });
}

Value range(const Call& call) {
    const auto bound = [&](int at) { return to_integer(call[at], "an argument of range"); };
    if (!call.given("stop")) {
        return Range{0, bound(0), 1};
    }
    const Range result{bound(0), bound(1), call.given("step") ? bound(2) : 1};
    if (result.step == 0) {
        refuse("the step of a range cannot be 0");
    }
    return result;
}

Value length(const Call& call) {
    const auto* string = call[0].as<std::string>();
    return Value::integer(string != nullptr ? static_cast<std::int64_t>(character_count(*string))
                                            : length_of(call[0]));
}

// The winner keeps its own type, so only a choice between equal types can be left to the device.
Value better_of(const Value& best, const Value& next, bool greatest) {
    if (best.is<Scalar>() && next.is<Scalar>()) {
        return Scalar::compute(greatest ? number_max : number_min, *best.as<Scalar>(),
                               *next.as<Scalar>());
    }
    const Value is_better = binary(greatest ? Op::greater : Op::less, next, best);
    if (Element known; find_element(is_better, known)) {
        return known.is_true() ? next : best;
    }
    const auto* a = best.as<Array>();
    const auto* b = next.as<Array>();
    if (a != nullptr && b != nullptr && a->is_scalar() && b->is_scalar() &&
        a->dtype() == b->dtype()) {
        return where(is_better.as<Array>()->read(), Parts::of(*b), Parts::of(*a)).array_or_scalar();
    }
    if (is_better.is<Array>() && is_better.as<Array>()->size() != 1) {
        refuse("min and max compare single numbers; use np.minimum or np.maximum for arrays");
    }
    return truth(is_better) ? next : best;
}

// Null unless it is a real array that is too long to go through one item at a time.
const Array* long_array(const Value& items) {
    constexpr std::int64_t most_single_steps = 16;
    const auto* array = items.as<Array>();
    const bool is_long = array != nullptr && array->rank() > 0 && !is_complex(array->dtype()) &&
                         array->shape()[0] > most_single_steps;
    return is_long ? array : nullptr;
}

// No comparison with NaN holds, so it wins only if it comes first.
Array best_element(const Term& values, bool greatest) {
    return Array::or_scalar(where(is_nan(values), values.at(0, 0), values)
                                .reduce(greatest ? GANTRY_COMBINE_MAX : GANTRY_COMBINE_MIN, 0));
}

Value best_of(const Call& call, bool greatest) {
    const Array* array = call.rest().size() == 1 ? long_array(call.rest()[0]) : nullptr;
    if (array != nullptr && array->rank() == 1) {
        return best_element(array->read(), greatest);
    }
    const Values items = call.rest().size() == 1 ? unpack(call.rest()[0]) : call.rest();
    if (items.empty()) {
        refuse(call.function(), " needs at least one item");
    }
    session().expect_scalars(items.size());
    Value best = items[0];
    for (std::size_t k = 1; k < items.size(); ++k) {
        best = better_of(best, items[k], greatest);
        session().compute_if_backed_up();
    }
    return best;
}

template <Op is_better>
bool best_of_elements(Element& best, std::span<const Element> rest) {
    for (const Element& next : rest) {
        Element verdict = next;
        calculator().binary(is_better, verdict, best);
        best = verdict.is_true() ? next : best;
    }
    return !rest.empty();
}

Value sum(const Call& call) {
    Value total = call.given("start") ? call["start"] : Value::integer(0);
    if (const Array* array = long_array(call[0]); array != nullptr && !call.given("start")) {
        const Term items = Parts::of(*array, result_type({total, call[0]})).re;
        return Array::or_scalar(items.reduce(GANTRY_COMBINE_SUM, 0));
    }
    const Values items = unpack(call[0]);
    session().expect_scalars(items.size());
    for (const Value& item : items) {
        total = binary(Op::add, total, item);
        session().compute_if_backed_up();
    }
    return total;
}

// `any` looks for a true item, and `all` for a false one.
bool holds_item(const Value& items, bool wanted) {
    if (const Array* array = long_array(items); array != nullptr && array->rank() == 1) {
        const Term truths = is_nonzero(Parts::of(*array));
        return truth(Array((wanted ? truths : ~truths).reduce(GANTRY_COMBINE_MAX, 0)));
    }
    return std::ranges::any_of(unpack(items),
                               [&](const Value& item) { return truth(item) == wanted; });
}

Value size_of(const Call& call) {
    if (call[0].is<Array>()) {
        return ufunc("np.abs", call[0]);
    }
    return Scalar::compute(number_abs, to_scalar(call[0]));
}

bool size_of_element(Element& element, std::span<const Element> rest) {
    static const Ufunc& absolute = ufunc_named("np.abs");
    if (!element.is_python) {
        return rest.empty() && calculator().apply(absolute, element, element);
    }
    element.set_python(number_abs(element.number(), {}));
    return rest.empty();
}

Value round(const Call& call) {
    const auto* array = call[0].as<Array>();
    if (array != nullptr && !array->is_scalar()) {
        refuse("round takes one number; use np.round for an array");
    }
    if (!call.has("ndigits")) {
        return Scalar::compute(number_round, to_scalar(call[0]));
    }
    if (array != nullptr) {
        return library::call(*registry().find("np.round"), {{call[0], call[1]}});
    }
    return Scalar::compute(number_round_to, to_scalar(call[0]),
                           to_integer_scalar(call[1], "ndigits"));
}

Scalar number_argument(const Call& call, int position) {
    const auto* array = call[position].as<Array>();
    if (array != nullptr && array->rank() > 0) {
        refuse(call.function(), "() takes one number; index the array, or convert it with .astype");
    }
    return to_scalar(call[position]);
}

Value to_float(const Call& call) {
    if (const auto* word = call[0].as<std::string>()) {
        call.choice("x", {"inf", "-inf", "nan"});
        return Value::real(std::stod(*word));
    }
    return Scalar::compute(number_float, number_argument(call, 0));
}

Value to_complex(const Call& call) {
    const Scalar first = number_argument(call, 0);
    if (!call.given("imag") && first.kind() == NumberKind::complex) {
        return first;
    }
    return Scalar::compute(number_complex, first,
                           call.given("imag") ? number_argument(call, 1) : Scalar(0.0));
}

Value to_bool(const Call& call) {
    const auto* scalar = call[0].as<Scalar>();
    return scalar != nullptr ? Scalar::compute(number_bool, *scalar) : Scalar(truth(call[0]));
}

List items_of(const Call& call) {
    List items({});
    if (call.given("iterable")) {
        extend(items, call[0]);
    }
    return items;
}

Value make_slice(const Call& call) {
    return Value::slice(call.given("stop") ? Values{call[0], call[1], call[2]}
                                           : Values{{}, call[0], {}});
}

Value save(const Call& call) {
    const auto* name = call["name"].as<std::string>();
    if (name == nullptr) {
        refuse("write save(\"name\", array), with a name from the job's \"frames\"");
    }
    session().save(*name, to_host(call.array("array")));
    return {};
}

void define_python_type(Registry& r, const std::string& name, DType dtype,
                        std::string_view signature, Body body, Shortcut shortcut) {
    r.value(name, std::make_shared<ScalarType>(name, dtype, signature, std::move(body),
                                               std::move(shortcut)));
}

}  // namespace

void define_builtins(Registry& r) {
    r.value("__name__", std::string("__main__"));
    r.value("np.newaxis", None{});
    define_python_type(r, "bool", DType::boolean, "x", to_bool, shortcut_to(number_bool));
    define_python_type(
        r, "int", DType::int64, "x",
        [](const Call& call) { return Scalar::compute(number_int, number_argument(call, 0)); },
        shortcut_to(number_int));
    define_python_type(r, "float", DType::float64, "x", to_float, shortcut_to(number_float));
    define_python_type(r, "complex", DType::complex128, "real imag?", to_complex,
                       shortcut_to(number_complex, 2));
    r.function("list", "iterable?", items_of);
    r.function("tuple", "iterable?",
               [](const Call& c) { return Value::tuple(items_of(c).items()); });
    r.function("slice", "start stop? step?", make_slice);
    r.function("range", "start stop? step?", range);
    r.function("zip", "... strict?", zip);
    r.function("enumerate", "iterable start?", enumerate);
    r.function("reversed", "sequence", reversed);
    r.function("len", "sequence", length);
    r.function("abs", "x", size_of, size_of_element);
    r.function("round", "number ndigits?", round, shortcut_to(number_round));
    r.function(
        "min", "...", [](const Call& call) { return best_of(call, false); },
        best_of_elements<Op::less>);
    r.function(
        "max", "...", [](const Call& call) { return best_of(call, true); },
        best_of_elements<Op::greater>);
    r.function("sum", "iterable start?", sum);
    r.function("any", "iterable",
               [](const Call& c) { return Value::boolean(holds_item(c[0], true)); });
    r.function("all", "iterable",
               [](const Call& c) { return Value::boolean(!holds_item(c[0], false)); });
    r.function("pow", "base exp", [](const Call& c) { return binary(Op::power, c[0], c[1]); });
    r.function("divmod", "a b", [](const Call& c) {
        return Value::tuple({binary(Op::floor_divide, c[0], c[1]), binary(Op::modulo, c[0], c[1])});
    });
    r.function("save", "name array", save);
}

}  // namespace gantry::lang::library
