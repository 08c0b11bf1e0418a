// np.fft.
#include "gantry/ext/fft.h"

#include <algorithm>
#include <cmath>

#include "lang/library/extension.hpp"
#include "lang/library/fourier.hpp"
#include "lang/library/library.hpp"
#include "lang/library/ufunc.hpp"

namespace gantry::lang::library {
namespace {

// The most axes that a plugin's library transforms at once.
constexpr std::size_t most_library_axes = 3;

struct Kind {
    bool inverse;
    bool real;  // One side is real, and the other holds half of the last axis.
};

struct Transform {
    Kind kind;
    std::vector<int> axes;
    Shape lengths;  // Of the full signal along each of `axes`.
};

// Keeps the pairs in their own last axis, which a plugin reads as interleaved.
graph::NodePtr interleaved(const Parts& values) {
    return values.is_complex() ? graph::stack({values.re, values.im}, values.re.rank())
                               : values.re.node();
}

// Over the last axes, in order. Nothing if the device has no library for it.
std::optional<Parts> library_transform(const Parts& values, Kind kind, const Shape& lengths) {
    const DType type = values.re.type();
    gantry_fft description{
        sizeof description, abi_type(type), (kind.real ? 2U : 0U) + (kind.inverse ? 1U : 0U),
        static_cast<std::uint32_t>(lengths.size()),
        extent_product(values.shape(), 0, values.shape().size() - lengths.size())};
    std::ranges::copy(lengths, description.lengths);
    const ProgramPtr program = library_program<gantry_ext_fft>(GANTRY_EXT_FFT, description);
    if (!program) {
        return std::nullopt;
    }
    Shape shape = values.shape();
    if (kind.real && kind.inverse) {
        shape.back() = lengths.back();
        return Parts{graph::external(
            "fft", program,
            {graph::Port::modify(interleaved(values)), graph::Port::write(type, shape)})[1]};
    }
    shape.back() = kind.real ? lengths.back() / 2 + 1 : lengths.back();
    shape.push_back(2);
    const Term pairs = graph::external(
        "fft", program,
        {graph::Port::read(interleaved(values)), graph::Port::write(type, shape)})[0];
    return Parts{pairs.at(pairs.rank() - 1, 0), pairs.at(pairs.rank() - 1, 1)};
}

// One axis at a time.
Parts lowered_transform(Parts values, const Transform& transform) {
    const auto& [kind, axes, lengths] = transform;
    const int last = values.re.rank() - 1;
    const auto moved = [](const Parts& parts, int from, int to) {
        return parts.map([&](const Term& part) { return part.moved(from, to); });
    };
    if (kind.real && !kind.inverse) {
        values =
            moved(real_fourier_transform(values.re.moved(axes.back(), last)), last, axes.back());
    }
    for (std::size_t k = 0; k + (kind.real ? 1 : 0) < axes.size(); ++k) {
        values = fourier_transform(values, axes[k], kind.inverse);
    }
    if (!kind.real || !kind.inverse) {
        return values;
    }
    return {real_inverse_fourier_transform(moved(values, axes.back(), last), lengths.back())
                .moved(last, axes.back())};
}

Parts permuted(const Parts& values, const std::vector<int>& order) {
    return values.map([&](const Term& part) { return part.view(part.layout().permuted(order)); });
}

Parts transformed(const Parts& values, const Transform& transform) {
    const auto& [kind, axes, lengths] = transform;
    if (axes.size() > most_library_axes) {
        const Transform first{{kind.inverse, false}, {axes[0]}, {lengths[0]}};
        const Transform rest{
            kind, {axes.begin() + 1, axes.end()}, {lengths.begin() + 1, lengths.end()}};
        return kind.inverse ? transformed(transformed(values, first), rest)
                            : transformed(transformed(values, rest), first);
    }
    std::vector<int> order = to_axes(None{}, values.re.rank());
    for (const int axis : axes) {
        std::erase(order, axis);
        order.push_back(axis);
    }
    const auto result = values.re.size() > 0
                            ? library_transform(permuted(values, order), kind, lengths)
                            : std::nullopt;
    if (!result) {
        return lowered_transform(values, transform);
    }
    std::vector<int> back(order.size());
    for (std::size_t k = 0; k < order.size(); ++k) {
        back[order[k]] = static_cast<int>(k);
    }
    return permuted(*result, back);
}

// `count` is how many last axes to take if the call names none; 0 stands for all.
Transform transform_of(const Call& call, const Array& a, Kind kind, int count) {
    const Value& lengths = call[1];
    const Value& axes = call[2];
    Transform transform{kind};
    if (!lengths.is<None>()) {
        transform.lengths = to_integers(lengths, "a length");
    }
    if (axes.is<None>()) {
        const int taken = count > 0            ? count
                          : lengths.is<None>() ? a.rank()
                                               : static_cast<int>(transform.lengths.size());
        for (int axis = -taken; axis < 0; ++axis) {
            transform.axes.push_back(checked_axis(axis, a.rank()));
        }
    } else {
        transform.axes = to_axes(axes, a.rank());
    }
    if (lengths.is<None>()) {
        for (const int axis : transform.axes) {
            const bool is_halved = kind.real && kind.inverse && axis == transform.axes.back();
            transform.lengths.push_back(is_halved ? 2 * (a.shape()[axis] - 1) : a.shape()[axis]);
        }
    }
    if (transform.axes.empty() || transform.lengths.size() != transform.axes.size() ||
        std::ranges::min(transform.lengths) < 1) {
        refuse(call.function(), " needs at least one axis, and a length of at least 1 for each");
    }
    return transform;
}

Value fft(const Call& call, Kind kind, int count) {
    const Array a = call.array("a");
    const bool takes_reals = kind.real && !kind.inverse;
    if (takes_reals && is_complex(a.dtype())) {
        refuse(call.function(), " takes real numbers; use np.fft.fft, or take .real");
    }
    const Transform transform = transform_of(call, a, kind, count);
    Parts values = Parts::of(a, takes_reals ? inexact_type(a.dtype()) : complex_type(a.dtype()));
    for (std::size_t k = 0; k < transform.axes.size(); ++k) {
        const bool is_halved = kind.real && kind.inverse && k + 1 == transform.axes.size();
        const std::int64_t extent = is_halved ? transform.lengths[k] / 2 + 1 : transform.lengths[k];
        values =
            values.map([&](const Term& part) { return part.resized(transform.axes[k], extent); });
    }
    const std::string_view norm = call.choice("norm", {"backward", "ortho", "forward"});
    const auto points = static_cast<double>(element_count(transform.lengths));
    const double scale = norm == "ortho"                        ? 1 / std::sqrt(points)
                         : (norm == "backward") == kind.inverse ? 1 / points
                                                                : 1;
    if (scale == 1) {
        return transformed(values, transform).array();
    }
    // Scaling the input of a real inverse fuses into the copy that it needs anyway.
    return (kind.inverse ? transformed(values * Parts{scale}, transform)
                         : transformed(values, transform) * Parts{scale})
        .array();
}

Value frequencies(const Call& call, bool real) {
    const std::int64_t n = call.integer("n");
    if (n < 1) {
        refuse("'n' must be at least 1");
    }
    const Value spacing = call.given("d") ? call["d"] : Value::real(1);
    const Value unit = binary(BinaryOperator::divide, Value::real(1),
                              binary(BinaryOperator::multiply, Value::integer(n), spacing));
    const Term cycles =
        real ? iota(n / 2 + 1) : where(graph::inside(n, 0, (n + 1) / 2), iota(n), iota(n) - n);
    return ufunc("np.multiply", Array(cycles), unit);
}

Value shift_to_centre(const Call& call, int direction) {
    const Array x = call.array("x");
    Parts result = Parts::of(x);
    for (const int axis : to_axes(call["axes"], x.rank())) {
        result = result.map([&](const Term& part) {
            return graph::roll(part, axis, direction * (x.shape()[axis] / 2));
        });
    }
    return result.array();
}

}  // namespace

void define_fft(Registry& r) {
    for (const auto& [name, kind] : {std::pair{"np.fft.fft", Kind{false, false}},
                                     {"np.fft.ifft", Kind{true, false}},
                                     {"np.fft.rfft", Kind{false, true}},
                                     {"np.fft.irfft", Kind{true, true}}}) {
        const auto over = [k = kind](int count) {
            return [k, count](const Call& call) { return fft(call, k, count); };
        };
        r.function(name, "a n? axis? norm? out?", over(1));
        r.function(name + std::string("2"), "a s? axes? norm? out?", over(2));
        r.function(name + std::string("n"), "a s? axes? norm? out?", over(0));
    }
    r.function("np.fft.fftfreq", "n d?", [](const Call& call) { return frequencies(call, false); });
    r.function("np.fft.rfftfreq", "n d?", [](const Call& call) { return frequencies(call, true); });
    r.function("np.fft.fftshift", "x axes?",
               [](const Call& call) { return shift_to_centre(call, 1); });
    r.function("np.fft.ifftshift", "x axes?",
               [](const Call& call) { return shift_to_centre(call, -1); });
}

}  // namespace gantry::lang::library
