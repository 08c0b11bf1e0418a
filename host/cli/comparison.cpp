#include "cli/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <utility>

#include "base/text.hpp"
#include "io/elements.hpp"
#include "lang/printing/number_text.hpp"

namespace gantry::cli {
namespace {

struct Gap {
    double largest_magnitude = 0;
    double largest_difference = 0;
    std::int64_t position = 0;
};

template <typename Element>
double difference(Element a, Element b) {
    if constexpr (io::is_complex_element<Element>) {
        return std::hypot(difference(a.real(), b.real()), difference(a.imag(), b.imag()));
    } else if constexpr (std::is_integral_v<Element>) {
        return static_cast<double>(static_cast<std::uint64_t>(std::max(a, b)) -
                                   static_cast<std::uint64_t>(std::min(a, b)));
    } else {
        if (a == b || (std::isnan(a) && std::isnan(b))) {
            return 0;
        }
        return std::isnan(a) || std::isnan(b) ? INFINITY : std::abs(double{a} - b);
    }
}

Gap measure(const HostArray& found, const HostArray& reference) {
    Gap gap;
    io::visit_elements(reference, [&]<typename Element>(std::span<Element> expected) {
        const std::span<Element> actual = found.elements<Element>();
        for (std::size_t i = 0; i < expected.size(); ++i) {
            if (const double size = difference(expected[i], Element()); std::isfinite(size)) {
                gap.largest_magnitude = std::max(gap.largest_magnitude, size);
            }
            if (const double off = difference(actual[i], expected[i]);
                off > gap.largest_difference) {
                gap.largest_difference = off;
                gap.position = static_cast<std::int64_t>(i);
            }
        }
    });
    return gap;
}

double usual_tolerance(DType dtype) {
    const DType real = real_type(dtype);
    return real == DType::float32 ? 1e-5 : real == DType::float64 ? 1e-12 : 0;
}

std::string element_text(const HostArray& array, std::int64_t position) {
    return lang::number_text(lang::element_at(array, position), real_type(array.dtype));
}

Shape index_of(std::int64_t position, Shape shape) {
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        position /= std::exchange(shape[axis], position % shape[axis]);
    }
    return shape;
}

}  // namespace

Comparison compare(const HostArray& found, const HostArray& reference,
                   std::optional<double> tolerance) {
    if (found.dtype != reference.dtype || found.shape != reference.shape) {
        return {false, text(found.dtype, ' ', shape_text(found.shape), " instead of ",
                            reference.dtype, ' ', shape_text(reference.shape))};
    }
    if (found.size() == 0 ||
        std::memcmp(found.data.get(), reference.data.get(), found.bytes()) == 0) {
        return {true, "the same bits"};
    }
    const Gap gap = measure(found, reference);
    if (gap.largest_difference == 0) {
        return {true, "the same values"};
    }
    const double share = gap.largest_difference / gap.largest_magnitude;
    const double allowed = tolerance.value_or(usual_tolerance(found.dtype));
    std::string detail = text(std::setprecision(2), "off by ", share, ", allowed ", allowed);
    if (share > allowed) {
        detail += text("; [", joined(index_of(gap.position, found.shape)), "] is ",
                       element_text(found, gap.position), " instead of ",
                       element_text(reference, gap.position));
    }
    return {share <= allowed, detail};
}

}  // namespace gantry::cli
