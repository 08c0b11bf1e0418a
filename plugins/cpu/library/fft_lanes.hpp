// Fourier transforms of several lines at once, one in each lane of a vector.
#pragma once

#include <complex>
#include <numbers>
#include <vector>

#include "library/simd.hpp"

namespace gantry::cpu {

// exp(-2 pi i part / whole).
inline std::complex<double> unit_root(std::int64_t part, std::int64_t whole) {
    // Whole quarter turns are taken out first, so that those roots are exact.
    const std::int64_t quarters = ((8 * part) + whole) / (2 * whole);
    const double rest =
        static_cast<double>((4 * part) - (quarters * whole)) / static_cast<double>(whole);
    std::complex<double> root = std::polar(1.0, -std::numbers::pi / 2 * rest);
    for (std::int64_t turn = 0; turn < quarters % 4; ++turn) {
        root = {root.imag(), -root.real()};
    }
    return root;
}

template <typename Float>
struct alignas(32) Lanes {
    using Vector = Simd<Float, 32>;
    static constexpr int count = sizeof(Vector) / sizeof(Float);

    Vector re, im;

    Lanes operator+(const Lanes& other) const { return {re + other.re, im + other.im}; }
    Lanes operator-(const Lanes& other) const { return {re - other.re, im - other.im}; }
    Lanes operator*(Float factor) const { return {re * factor, im * factor}; }
    Lanes operator*(const Lanes& other) const {
        return {(re * other.re) - (im * other.im), (re * other.im) + (im * other.re)};
    }
    Lanes operator*(const std::complex<Float>& factor) const {
        return {(re * factor.real()) - (im * factor.imag()),
                (re * factor.imag()) + (im * factor.real())};
    }
    [[nodiscard]] Lanes conjugate() const { return {re, -im}; }
    [[nodiscard]] Lanes times_i() const { return {-im, re}; }
};

// A forward transform in place, by decimation in frequency, for lengths with no prime factor
// above 7. Other lengths become a convolution of such a length (Bluestein's algorithm).
template <typename Float>
class LaneTransform {
public:
    using Point = Lanes<Float>;

    explicit LaneTransform(std::int64_t length) : length_(length), padded_(length) {
        if (!is_smooth(length)) {
            for (padded_ = (2 * length) - 1; !is_smooth(padded_) || padded_ % 7 == 0;) {
                ++padded_;
            }
        }
        plan_stages();
        if (padded_ != length) {
            plan_convolution();
        }
    }

    // The points that run() needs room for.
    [[nodiscard]] std::int64_t room() const { return chirp_.empty() ? length_ : 2 * padded_; }

    // Where run() leaves frequency k.
    [[nodiscard]] std::int64_t place_of(std::int64_t k) const {
        return chirp_.empty() ? places_[k] : k;
    }

    void run(Point* points) const {
        const bool convolves = !chirp_.empty();
        Point* const second = points + padded_;
        for (std::int64_t at = 0; convolves && at < padded_; ++at) {
            points[at] = at < length_ ? points[at] * chirp_[at] : Point{};
        }
        for (int round = 0; round < (convolves ? 2 : 1); ++round) {
            for (std::int64_t k = 0; round == 1 && k < padded_; ++k) {
                second[k] = points[places_[k]] * filter_[k];
            }
            run_stages(round == 0 ? points : second);
        }
        // A forward transform read backwards is the inverse.
        for (std::int64_t k = 0; convolves && k < length_; ++k) {
            points[k] = second[places_[k == 0 ? 0 : padded_ - k]] * chirp_[k];
        }
    }

private:
    template <typename Other>
    friend class LaneTransform;

    // Parts this short are taken through all their stages while they are in the first-level cache.
    static constexpr std::int64_t cached_points = 256;

    struct Stage {
        int radix;
        std::int64_t span;
        std::vector<std::complex<Float>> twiddles;  // radix - 1 for each butterfly.
        std::vector<std::complex<Float>> roots;     // Of the radix.
    };

    static bool is_smooth(std::int64_t length) {
        for (const int prime : {2, 3, 5, 7}) {
            while (length % prime == 0) {
                length /= prime;
            }
        }
        return length == 1;
    }

    void plan_stages() {
        std::int64_t span = padded_;
        for (const int radix : {4, 2, 3, 5, 7}) {
            for (; span % radix == 0; span /= radix) {
                Stage& stage = stages_.emplace_back(Stage{radix, span});
                for (std::int64_t at = 0; at < span / radix * (radix - 1); ++at) {
                    stage.twiddles.emplace_back(
                        unit_root(at / (radix - 1) * ((at % (radix - 1)) + 1), span));
                }
                for (int at = 0; at < radix; ++at) {
                    stage.roots.emplace_back(unit_root(at, radix));
                }
            }
        }
        places_.resize(padded_);
        for (std::int64_t k = 0; k < padded_; ++k) {
            for (std::int64_t rest = k; const Stage& stage : stages_) {
                places_[k] +=
                    static_cast<std::int32_t>(rest % stage.radix * (stage.span / stage.radix));
                rest /= stage.radix;
            }
        }
    }

    void plan_convolution() {
        std::vector<Lanes<double>> response(padded_);
        for (std::int64_t at = 0; at < length_; ++at) {
            const std::complex<double> chirp = unit_root(at * at % (2 * length_), 2 * length_);
            chirp_.emplace_back(chirp);
            response[at].re[0] = chirp.real();
            response[at].im[0] = -chirp.imag();
            response[(padded_ - at) % padded_] = response[at];
        }
        LaneTransform<double>(padded_).run_stages(response.data());
        for (const std::int32_t place : places_) {
            filter_.emplace_back(std::complex(response[place].re[0], response[place].im[0]) /
                                 static_cast<double>(padded_));
        }
    }

    template <int Radix>
    static void butterfly(Point (&x)[Radix], const std::complex<Float>* roots) {
        if constexpr (Radix == 2) {
            const Point difference = x[0] - x[1];
            x[0] = x[0] + x[1];
            x[1] = difference;
        } else if constexpr (Radix == 4) {
            const Point sums[] = {x[0] + x[2], x[1] + x[3]};
            const Point differences[] = {x[0] - x[2], (x[1] - x[3]).times_i()};
            x[0] = sums[0] + sums[1];
            x[1] = differences[0] - differences[1];
            x[2] = sums[0] - sums[1];
            x[3] = differences[0] + differences[1];
        } else {
            Point y[Radix] = {x[0]};
#pragma GCC unroll 4
            for (int k = 1; k <= Radix / 2; ++k) {
                Point even = x[0];
                Point odd{};
#pragma GCC unroll 4
                for (int j = 1; j <= Radix / 2; ++j) {
                    even = even + ((x[j] + x[Radix - j]) * roots[j * k % Radix].real());
                    odd = odd + ((x[j] - x[Radix - j]) * roots[j * k % Radix].imag());
                }
                y[0] = y[0] + (x[k] + x[Radix - k]);
                y[k] = even + odd.times_i();
                y[Radix - k] = even - odd.times_i();
            }
#pragma GCC unroll 8
            for (int k = 0; k < Radix; ++k) {
                x[k] = y[k];
            }
        }
    }

    template <int Radix>
    static void run_stage(const Stage& stage, Point* points, std::int64_t count) {
        const std::int64_t step = stage.span / Radix;
        const std::complex<Float>* const roots = stage.roots.data();
        for (Point* part = points; part < points + count; part += step * Radix) {
            const std::complex<Float>* twiddles = stage.twiddles.data();
            for (std::int64_t at = 0; at < step; ++at, twiddles += Radix - 1) {
                Point x[Radix];
#pragma GCC unroll 8
                for (int k = 0; k < Radix; ++k) {
                    x[k].re = part[at + (k * step)].re;
                    x[k].im = part[at + (k * step)].im;
                }
                butterfly(x, roots);
#pragma GCC unroll 8
                for (int k = 0; k < Radix; ++k) {
                    const Point turned = k == 0 || at == 0 ? x[k] : x[k] * twiddles[k - 1];
                    part[at + (k * step)].re = turned.re;
                    part[at + (k * step)].im = turned.im;
                }
            }
        }
    }

    void run_stages(Point* points) const {
        std::int64_t part = padded_;
        for (const Stage& stage : stages_) {
            part = part > cached_points ? stage.span : part;
        }
        // A long stage runs just before the first of the parts that it spans.
        for (std::int64_t first = 0; first < padded_; first += part) {
            for (const Stage& stage : stages_) {
                const std::int64_t count = first % stage.span == 0 ? std::max(stage.span, part) : 0;
                switch (stage.radix) {
                    case 2: run_stage<2>(stage, points + first, count); break;
                    case 3: run_stage<3>(stage, points + first, count); break;
                    case 4: run_stage<4>(stage, points + first, count); break;
                    case 5: run_stage<5>(stage, points + first, count); break;
                    default: run_stage<7>(stage, points + first, count);
                }
            }
        }
    }

    std::int64_t length_;
    std::int64_t padded_;
    std::vector<Stage> stages_;
    std::vector<std::int32_t> places_;
    std::vector<std::complex<Float>> chirp_;
    std::vector<std::complex<Float>> filter_;
};

}  // namespace gantry::cpu
