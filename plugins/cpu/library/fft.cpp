// A transform is a series of passes, each over all the lines along one axis.
#include <cmath>
#include <optional>

#include "gantry/plugin.hpp"
#include "library/fft_lines.hpp"
#include "library/library.hpp"

namespace gantry::cpu {
namespace {

// A group of lines this long still fits in the last-level cache.
constexpr std::int64_t longest_line = 1 << 15;
// A line this long is worth folding into a matrix if there are too few to fill the lanes.
constexpr std::int64_t shortest_folded_line = 1 << 11;

enum class Along : std::uint8_t { rows, columns };

// `planes` arrays, each of `lines` lines.
struct PassShape {
    std::uint32_t kind;
    std::int64_t length;
    std::int64_t lines;
    std::int64_t planes = 1;
    Along reads = Along::rows;
    Along writes = Along::rows;
    // Multiplies point k of line j by the k j-th root of unity of the whole plane's order.
    bool twists = false;
};

template <typename Float>
class Pass {
public:
    explicit Pass(const PassShape& shape)
        : shape_(shape),
          is_real_(shape.kind >= GANTRY_FFT_REAL_FORWARD),
          is_halved_(is_real_ && shape.length % 2 == 0),
          points_(is_halved_ ? shape.length / 2 : shape.length),
          transform_(points_) {
        const std::int64_t spectrum = 2 * (is_real_ ? (shape.length / 2) + 1 : shape.length);
        read_numbers_ = shape.kind == GANTRY_FFT_REAL_FORWARD ? shape.length : spectrum;
        written_numbers_ = shape.kind == GANTRY_FFT_REAL_INVERSE ? shape.length : spectrum;
        const bool writes_pairs = shape.kind != GANTRY_FFT_REAL_INVERSE || is_halved_;
        for (std::int64_t at = 0; at < written_numbers_; ++at) {
            const std::int64_t k = writes_pairs ? at / 2 : at;
            // A forward transform read backwards is the inverse.
            const std::int64_t place =
                k == points_ ? k : transform_.place_of(is_inverse() && k > 0 ? points_ - k : k);
            places_.push_back(static_cast<std::int32_t>((2 * place) + (writes_pairs ? at % 2 : 0)));
        }
        for (std::int64_t k = 0; is_halved_ && 2 * k <= points_; ++k) {
            unfolding_.emplace_back(unit_root(k, shape.length));
        }
        if (shape.twists) {
            plan_twists();
        }
    }

    void run(ThreadPool& pool, Float* input, Float* output) const {
        const std::int64_t groups = divide_up(shape_.lines, lanes);
        const std::int64_t total = groups * shape_.planes;
        const std::int64_t share =
            std::max<std::int64_t>(1024 / points_, total / (std::int64_t{8} * pool.threads())) + 1;
        const double nanoseconds = static_cast<double>(total * transform_.room()) * 12;
        pool.run(divide_up(total, share), nanoseconds, [&](std::int64_t task, int worker) {
            auto* const points = reinterpret_cast<Point*>(
                pool.scratch(worker, (transform_.room() + 1) * sizeof(Point)));
            for (std::int64_t group = task * share; group < std::min((task + 1) * share, total);
                 ++group) {
                const std::int64_t line = group % groups * lanes;
                const Group from =
                    group_at(input, shape_.reads, read_numbers_, group / groups, line);
                const Group to =
                    group_at(output, shape_.writes, written_numbers_, group / groups, line);
                const auto body = [&] { run_group(from, to, line, points); };
                if (instruction_set() >= InstructionSet::avx2) {
                    with_avx2(body);
                } else {
                    with_sse2(body);
                }
            }
        });
    }

private:
    using Point = Lanes<Float>;
    using Group = LineGroup<Float>;
    static constexpr int lanes = Point::count;

    [[nodiscard]] bool is_inverse() const {
        return shape_.kind == GANTRY_FFT_INVERSE || shape_.kind == GANTRY_FFT_REAL_INVERSE;
    }

    Group group_at(Float* array, Along along, std::int64_t numbers, std::int64_t plane,
                   std::int64_t line) const {
        Float* const start = array + (plane * shape_.lines * numbers);
        const int lines = static_cast<int>(std::min<std::int64_t>(lanes, shape_.lines - line));
        return along == Along::rows ? Group{start + (line * numbers), numbers, lines}
                                    : Group{start + (2 * line), 2 * shape_.lines, lines};
    }

    void run_group(const Group& from, const Group& to, std::int64_t line, Point* points) const {
        auto* const vectors = reinterpret_cast<typename Point::Vector*>(points);
        const bool lacks_imaginary = shape_.kind == GANTRY_FFT_REAL_FORWARD && !is_halved_;
        if (lacks_imaginary) {
            std::fill_n(points, points_, Point{});
        }
        if (shape_.reads == Along::rows) {
            from.read_rows(read_numbers_, vectors, lacks_imaginary ? 2 : 1);
        } else {
            from.read_columns(points_, points);
        }
        if (shape_.kind == GANTRY_FFT_REAL_INVERSE) {
            fold_spectrum(points);
        }
        transform_.run(points);
        if (shape_.kind == GANTRY_FFT_REAL_FORWARD && is_halved_) {
            unfold_spectrum(points);
        }
        if (shape_.twists) {
            twist(points, line);
        }
        if (shape_.writes == Along::rows) {
            to.write_rows(written_numbers_, vectors, places_.data());
        } else {
            to.write_columns(points_, vectors, places_.data());
        }
    }

    // A real line of even length is transformed as a complex one of half the length. This turns
    // that spectrum into the real line's.
    void unfold_spectrum(Point* points) const {
        points[points_] = points[places_[0] / 2];
        for (std::int64_t k = 0; 2 * k <= points_; ++k) {
            Point& low = points[places_[2 * k] / 2];
            Point& high = points[places_[2 * (points_ - k)] / 2];
            const Point even = (low + high.conjugate()) * Float{0.5};
            const Point odd = ((low - high.conjugate()) * unfolding_[k]).times_i() * Float{0.5};
            low = even - odd;
            high = (even + odd).conjugate();
        }
    }

    // The reverse or, for an odd length, the mirror image that completes the spectrum.
    void fold_spectrum(Point* points) const {
        points[0].im = typename Point::Vector{};
        points[points_].im = points[0].im;
        for (std::int64_t k = 0; 2 * k <= points_; ++k) {
            Point& low = points[k];
            Point& high = points[points_ - k];
            if (!is_halved_) {
                high = low.conjugate();
                continue;
            }
            const Point even = low + high.conjugate();
            const Point odd = ((low - high.conjugate()) * std::conj(unfolding_[k])).times_i();
            low = even + odd;
            high = (even - odd).conjugate();
        }
    }

    void plan_twists() {
        const std::int64_t order = shape_.length * shape_.lines;
        const auto root = [&](std::int64_t power) {
            return unit_root(is_inverse() ? order - power : power, order);
        };
        lane_twists_.resize(points_);
        for (std::int64_t k = 0; k < points_; ++k) {
            for (int lane = 0; lane < lanes; ++lane) {
                const std::complex<Float> twist(root(k * lane % order));
                lane_twists_[k].re[lane] = twist.real();
                lane_twists_[k].im[lane] = twist.imag();
            }
        }
        for (std::int64_t at = 0; at < fine_twist_count; ++at) {
            fine_twists_.push_back(root(at % order));
        }
        for (std::int64_t power = 0; power < order; power += fine_twist_count) {
            coarse_twists_.push_back(root(power));
        }
    }

    void twist(Point* points, std::int64_t line) const {
        for (std::int64_t k = 1; k < points_; ++k) {
            const std::complex<double> a = coarse_twists_[k * line / fine_twist_count];
            const std::complex<double> b = fine_twists_[k * line % fine_twist_count];
            const std::complex<Float> first((a.real() * b.real()) - (a.imag() * b.imag()),
                                            (a.real() * b.imag()) + (a.imag() * b.real()));
            Point& point = points[places_[2 * k] / 2];
            point = point * (lane_twists_[k] * first);
        }
    }

    static constexpr std::int64_t fine_twist_count = 1024;

    PassShape shape_;
    bool is_real_;
    bool is_halved_;
    std::int64_t points_;
    LaneTransform<Float> transform_;
    std::int64_t read_numbers_;
    std::int64_t written_numbers_;
    std::vector<std::int32_t> places_;  // Of each number that is written, among the vectors.
    std::vector<std::complex<Float>> unfolding_;
    std::vector<Point> lane_twists_;
    std::vector<std::complex<double>> coarse_twists_, fine_twists_;
};

// Long complex lines, each taken as a matrix: its columns are transformed, then its rows.
template <typename Float>
class FoldedLines {
public:
    FoldedLines(std::uint32_t kind, std::int64_t height, std::int64_t width)
        : kind_(kind),
          length_(height * width),
          columns_({kind % 2, height, width, 1, Along::columns, Along::columns, true}),
          rows_({kind % 2, width, height, 1, Along::rows, Along::columns}) {}

    [[nodiscard]] std::uint64_t workspace_bytes() const {
        return (kind_ >= GANTRY_FFT_REAL_FORWARD ? 4 : 2) * length_ * sizeof(Float);
    }

    void run(ThreadPool& pool, std::int64_t lines, Float* input, Float* output,
             Float* workspace) const {
        using Complex = std::complex<Float>;
        Float* const whole = workspace + (2 * length_);
        auto* const points = reinterpret_cast<Complex*>(whole);
        const std::int64_t kept = (length_ / 2) + 1;
        for (std::int64_t line = 0; line < lines; ++line) {
            if (kind_ == GANTRY_FFT_REAL_FORWARD) {
                std::copy_n(input + (line * length_), length_, points);
                transform(pool, whole, whole, workspace);
                std::copy_n(whole, 2 * kept, output + (line * 2 * kept));
            } else if (kind_ == GANTRY_FFT_REAL_INVERSE) {
                const auto* const half = reinterpret_cast<const Complex*>(input) + (line * kept);
                for (std::int64_t k = 0; k < kept; ++k) {
                    points[k] = k == 0 || 2 * k == length_ ? half[k].real() : half[k];
                    points[k == 0 ? 0 : length_ - k] = std::conj(points[k]);
                }
                transform(pool, whole, whole, workspace);
                std::transform(points, points + length_, output + (line * length_),
                               [](Complex each) { return each.real(); });
            } else {
                transform(pool, input + (line * 2 * length_), output + (line * 2 * length_),
                          workspace);
            }
        }
    }

private:
    void transform(ThreadPool& pool, Float* input, Float* output, Float* between) const {
        columns_.run(pool, input, between);
        rows_.run(pool, between, output);
    }

    std::uint32_t kind_;
    std::int64_t length_;
    Pass<Float> columns_;
    Pass<Float> rows_;
};

void require_short(std::int64_t length) {
    if (length > longest_line) {
        throw plugin::Failure(GANTRY_UNSUPPORTED, "a line of the transform is too long");
    }
}

template <typename Float>
class Transform final : public Program {
public:
    explicit Transform(const gantry_fft& fft) : kind_(fft.kind), lines_(fft.batch) {
        buffer_count = 2;
        const std::int64_t length = fft.lengths[fft.rank - 1];
        std::int64_t columns = kind_ >= GANTRY_FFT_REAL_FORWARD ? (length / 2) + 1 : length;
        for (std::uint32_t axis = 0; axis + 1 < fft.rank; ++axis) {
            lines_ *= fft.lengths[axis];
        }
        std::int64_t planes = lines_;
        for (std::uint32_t axis = fft.rank - 1; axis-- > 0; columns *= fft.lengths[axis]) {
            require_short(fft.lengths[axis]);
            planes /= fft.lengths[axis];
            column_passes_.emplace_back(PassShape{kind_ % 2, fft.lengths[axis], columns, planes,
                                                  Along::columns, Along::columns});
        }
        auto height = static_cast<std::int64_t>(std::sqrt(static_cast<double>(length)));
        while (length % height != 0) {
            --height;
        }
        if (length > longest_line ||
            (length >= shortest_folded_line && lines_ <= 2 && height >= 8)) {
            require_short(length / height);
            workspace_bytes = folded_.emplace(kind_, height, length / height).workspace_bytes();
        } else {
            row_pass_.emplace(PassShape{kind_, length, lines_});
        }
    }

    void run(const Launch& launch) override {
        auto* const input = reinterpret_cast<Float*>(launch.buffers[0]);
        auto* const output = reinterpret_cast<Float*>(launch.buffers[1]);
        const auto transform_columns = [&](Float* array) {
            for (const Pass<Float>& pass : column_passes_) {
                pass.run(launch.pool, array, array);
            }
        };
        if (kind_ == GANTRY_FFT_REAL_INVERSE) {
            transform_columns(input);
        }
        if (folded_) {
            folded_->run(launch.pool, lines_, input, output,
                         reinterpret_cast<Float*>(launch.buffers[2]));
        } else {
            row_pass_->run(launch.pool, input, output);
        }
        if (kind_ != GANTRY_FFT_REAL_INVERSE) {
            transform_columns(output);
        }
    }

private:
    std::uint32_t kind_;
    std::int64_t lines_;  // Along the last axis.
    std::vector<Pass<Float>> column_passes_;
    std::optional<Pass<Float>> row_pass_;
    std::optional<FoldedLines<Float>> folded_;
};

}  // namespace

ProgramPtr prepare_fft(const gantry_fft& fft) {
    if (fft.type == GANTRY_FLOAT32) {
        return std::make_unique<Transform<float>>(fft);
    }
    return std::make_unique<Transform<double>>(fft);
}

}  // namespace gantry::cpu
