#include "lang/library/fourier.hpp"

#include <bit>
#include <cmath>
#include <numbers>

#include "lang/library/real_math.hpp"

namespace gantry::lang::library {
namespace {

// Each is one pass over the data. A length with any other factor goes by Bluestein's method.
constexpr int radices[] = {8, 4, 2, 3, 5, 7, 11, 13};

using Lines = std::vector<Parts>;

Parts with_shape(const Parts& z, const Shape& shape) {
    return z.map([&](const Term& part) { return part.reshape(shape); });
}

// exp(-2 pi i steps / period), for int64 steps from 0 up to the period. Whole quarter turns are
// taken out first, so that the angle is small and float32 computes it to its own precision.
Parts root_of_unity(const Term& steps, std::int64_t period, DType type) {
    const Term quarters =
        ((steps.cast(type) * (4.0 / static_cast<double>(period))) + 0.5).cast(DType::int64);
    const Term angle = (steps * 4 - quarters * period).cast(type) *
                       (std::numbers::pi / 2 / static_cast<double>(period));
    const Parts near{cos(angle), -sin(angle)};
    const Parts turned = where((quarters & 1) != 0, over_i(near), near);
    return where((quarters & 2) != 0, -turned, turned);
}

Parts fixed_root(std::size_t steps, std::size_t period) {
    const double angle =
        -2 * std::numbers::pi * static_cast<double>(steps % period) / static_cast<double>(period);
    return {std::cos(angle), std::sin(angle)};
}

// Pairs the inputs j and radix - j, which halves the multiplications.
Lines odd_butterfly(const Lines& inputs) {
    const std::size_t radix = inputs.size();
    Lines outputs(radix, inputs[0]);
    Lines sums;
    Lines differences;
    for (std::size_t j = 1; j <= radix / 2; ++j) {
        sums.push_back(inputs[j] + inputs[radix - j]);
        differences.push_back(over_i(inputs[radix - j] - inputs[j]));
        outputs[0] = outputs[0] + sums.back();
    }
    for (std::size_t k = 1; k <= radix / 2; ++k) {
        Parts even = inputs[0];
        Parts odd;
        for (std::size_t j = 1; j <= radix / 2; ++j) {
            const Parts root = fixed_root(j * k, radix);
            const Parts term = differences[j - 1] * Parts{root.im};
            even = even + sums[j - 1] * Parts{root.re};
            odd = j == 1 ? term : odd + term;
        }
        outputs[k] = even + odd;
        outputs[radix - k] = even - odd;
    }
    return outputs;
}

// The transform of a few whole arrays, element by element.
Lines butterfly(const Lines& inputs) {
    const std::size_t radix = inputs.size();
    if (radix % 2 == 1) {
        return odd_butterfly(inputs);
    }
    Lines halves[2];
    for (std::size_t j = 0; j < radix; ++j) {
        halves[j % 2].push_back(inputs[j]);
    }
    const Lines even = butterfly(halves[0]);
    const Lines odd = butterfly(halves[1]);
    Lines outputs(radix);
    for (std::size_t k = 0; k < radix / 2; ++k) {
        Parts turned = odd[k];
        if (4 * k == radix) {
            turned = over_i(turned);
        } else if (k > 0) {
            const Parts root = fixed_root(k, radix);
            turned = turned * Parts{root.re.like(turned.re), root.im.like(turned.re)};
        }
        outputs[k] = even[k] + turned;
        outputs[k + radix / 2] = even[k] - turned;
    }
    return outputs;
}

std::optional<std::vector<int>> passes_for(std::int64_t length) {
    std::vector<int> passes;
    for (const int radix : radices) {
        for (; length % radix == 0; length /= radix) {
            passes.push_back(radix);
        }
    }
    return length == 1 ? std::optional(passes) : std::nullopt;
}

// Stockham's method along the middle of three axes. Before each pass, the values are transforms of
// length `done` of interleaved subsequences; the pass merges `radix` of those into one.
Parts stockham(Parts values, const std::vector<int>& passes) {
    const Shape shape = values.shape();
    std::int64_t done = 1;
    for (const int radix : passes) {
        const std::int64_t rest = shape[1] / done / radix * shape[2];
        values = with_shape(values, {shape[0], done, radix, rest});
        Lines inputs;
        for (int j = 0; j < radix; ++j) {
            inputs.push_back(values.map([&](const Term& part) { return part.at(2, j); }));
            if (j > 0 && done > 1) {
                const Parts twiddles =
                    root_of_unity(iota(done) * j, done * radix, values.re.type());
                inputs.back() = inputs.back() * with_shape(twiddles, {done, 1});
            }
        }
        values = stack(butterfly(inputs), 1);
        done *= radix;
    }
    return with_shape(values, shape);
}

// Writes the transform as a convolution with a chirp, which may have any longer length.
Parts bluestein(const Parts& values) {
    const std::int64_t length = values.shape()[1];
    const auto padded =
        static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(2 * length - 1)));
    const auto chirp = [&](const Term& at) {
        return with_shape(root_of_unity(at * at % (2 * length), 2 * length, values.re.type()),
                          {1, at.size(), 1});
    };
    const auto resized = [](const Parts& z, std::int64_t extent) {
        return z.map([&](const Term& part) { return part.resized(1, extent); });
    };
    const std::vector<int> passes = *passes_for(padded);
    const Parts weights = chirp(iota(length));
    const Parts response =
        stockham(conjugate(chirp(minimum(iota(padded), padded - iota(padded)))), passes);
    const Parts spectrum = stockham(resized(values * weights, padded), passes) * response;
    return resized(swapped(stockham(swapped(spectrum), passes)), length) * weights *
           Parts{1 / static_cast<double>(padded)};
}

// Element k is element -k, wrapping around, of the last axis.
Parts mirrored(const Parts& z) {
    return z.map([](const Term& part) {
        const int last = part.rank() - 1;
        const std::int64_t extent = part.shape()[last];
        return graph::roll(part.slice(last, extent - 1, extent, -1), last, 1);
    });
}

}  // namespace

Parts fourier_transform(const Parts& values, int axis, bool inverse) {
    if (inverse) {
        return swapped(fourier_transform(swapped(values), axis, false));
    }
    const Shape& shape = values.shape();
    const Parts lines = with_shape(values, {extent_product(shape, 0, axis), shape[axis],
                                            extent_product(shape, axis + 1, shape.size())});
    const auto passes = passes_for(shape[axis]);
    return with_shape(passes ? stockham(lines, *passes) : bluestein(lines), shape);
}

// An even length goes as half as many complex numbers, whose spectrum is then taken apart.
Parts real_fourier_transform(const Term& values) {
    const int last = values.rank() - 1;
    const std::int64_t length = values.shape()[last];
    const std::int64_t half = length / 2;
    if (length % 2 == 1) {
        return fourier_transform({values, values.filled(0)}, last, false)
            .map([&](const Term& part) { return part.resized(last, half + 1); });
    }
    const Parts packed = fourier_transform(
        {values.slice(last, 0, half, 2), values.slice(last, 1, half, 2)}, last, false);
    const Parts opposite = conjugate(mirrored(packed));
    const Parts even = (packed + opposite) * Parts{0.5};
    const Parts odd = over_i(packed - opposite) * Parts{0.5};
    const Parts highest = (even - odd).map([&](const Term& part) { return part.resized(last, 1); });
    return concatenate({even + odd * root_of_unity(iota(half), length, values.type()), highest},
                       last);
}

Term real_inverse_fourier_transform(const Parts& spectrum, std::int64_t length) {
    const int last = spectrum.re.rank() - 1;
    const std::int64_t half = length / 2;
    const Term has_phase = graph::inside(half + 1, 1, (length + 1) / 2);
    const Parts known{spectrum.re, where(has_phase, spectrum.im, 0)};
    const Parts opposite =
        conjugate(known).map([&](const Term& part) { return part.slice(last, half, half, -1); });
    if (length % 2 == 1) {
        return fourier_transform(concatenate({known, opposite}, last), last, true).re;
    }
    const Parts lower = known.map([&](const Term& part) { return part.resized(last, half); });
    const Parts odd =
        (lower - opposite) * conjugate(root_of_unity(iota(half), length, known.re.type()));
    const Parts packed = fourier_transform(lower + opposite - over_i(odd), last, true);
    Shape shape = spectrum.shape();
    shape[last] = length;
    return Term(graph::stack({packed.re, packed.im}, last + 1)).reshape(shape);
}

}  // namespace gantry::lang::library
