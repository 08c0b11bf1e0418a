#include "lang/printing/array_text.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "lang/printing/number_text.hpp"

namespace gantry::lang {
namespace {

constexpr std::size_t line_width = 75;
constexpr int most_decimals = 8;
constexpr std::int64_t most_elements = 1000;
constexpr std::int64_t edge_items = 3;
constexpr std::int64_t gap = -1;

using Words = std::vector<std::string>;

std::string right_aligned(const std::string& word, std::size_t width, char fill = ' ') {
    return std::string(width - std::min(width, word.size()), fill) + word;
}

std::string_view without_trailing(std::string_view word, char c) {
    return word.substr(0, word.find_last_not_of(c) + 1);
}

Words aligned(Words words, std::size_t width = 0) {
    for (const std::string& word : words) {
        width = std::max(width, word.size());
    }
    for (std::string& word : words) {
        word = right_aligned(word, width);
    }
    return words;
}

struct Digits {
    std::string whole, fraction, exponent;

    explicit Digits(const std::string& digits) {
        const std::size_t e = std::min(digits.find('e'), digits.size());
        const std::size_t point = std::min(digits.find('.'), e);
        whole = digits.substr(0, point);
        fraction = point < e ? digits.substr(point + 1, e - point - 1) : "";
        exponent = digits.substr(e);
    }
};

Digits digits_of(double value, DType type, std::chars_format format) {
    Digits digits(shortest_digits(value, type, format));
    if (digits.fraction.size() > most_decimals) {
        digits = Digits(rounded_digits(value, format, most_decimals));
        digits.fraction.resize(without_trailing(digits.fraction, '0').size());
    }
    return digits;
}

bool needs_exponents(const std::vector<double>& values, DType type) {
    double least = INFINITY;
    double greatest = 0;
    for (const double value : values) {
        if (std::isfinite(value) && value != 0) {
            least = std::min(least, std::abs(value));
            greatest = std::max(greatest, std::abs(value));
        }
    }
    if (type == DType::float32) {
        return greatest >= 1e6 || least < 1e-4F || static_cast<float>(greatest / least) > 1e3F;
    }
    return greatest >= 1e8 || least < 1e-4 || greatest / least > 1e3;
}

// All of one width, with their points in line.
Words float_words(const std::vector<double>& values, DType type, bool always_signed) {
    const bool scientific = needs_exponents(values, type);
    const auto format = scientific ? std::chars_format::scientific : std::chars_format::fixed;
    std::size_t decimals = 0;
    std::size_t exponent_width = 0;
    for (const double value : values) {
        if (std::isfinite(value)) {
            const Digits digits = digits_of(value, type, format);
            decimals = std::max(decimals, digits.fraction.size());
            exponent_width = std::max(exponent_width, digits.exponent.size());
        }
    }
    Words words;
    for (const double value : values) {
        std::string word;
        if (!std::isfinite(value)) {
            word = number_text(value);
        } else if (scientific) {
            Digits digits = digits_of(value, type, format);
            if (digits.fraction.size() < decimals) {
                digits = Digits(rounded_digits(value, format, static_cast<int>(decimals)));
            }
            digits.exponent.insert(2, exponent_width - digits.exponent.size(), '0');
            word = text(digits.whole, '.', digits.fraction, digits.exponent);
        } else {
            Digits digits = digits_of(value, type, format);
            digits.fraction.resize(decimals, ' ');
            word = text(digits.whole, '.', digits.fraction);
        }
        words.push_back(always_signed && word[0] != '-' ? '+' + word : word);
    }
    return aligned(std::move(words));
}

Words element_words(const HostArray& array, const std::vector<std::int64_t>& positions) {
    Words words;
    std::vector<double> reals;
    std::vector<double> imaginaries;
    for (const std::int64_t position : positions) {
        const Number element = element_at(array, position);
        if (const auto* complex = std::get_if<std::complex<double>>(&element)) {
            reals.push_back(complex->real());
            imaginaries.push_back(complex->imag());
        } else if (const auto* real = std::get_if<double>(&element)) {
            reals.push_back(*real);
        } else {
            words.push_back(number_text(element));
        }
    }
    if (reals.empty()) {
        return aligned(words, array.dtype == DType::boolean && !array.shape.empty() ? 5 : 0);
    }
    words = float_words(reals, real_type(array.dtype), false);
    auto word = words.begin();
    for (std::string& imaginary : float_words(imaginaries, real_type(array.dtype), true)) {
        *word++ += imaginary.insert(without_trailing(imaginary, ' ').size(), "j");
    }
    return words;
}

// Lays the elements out in nested brackets. A large array shows only its edges.
class Brackets {
public:
    Brackets(const HostArray& array, std::string_view comma) : comma_(comma) {
        std::vector<std::int64_t> positions{0};
        for (const std::int64_t extent : array.shape) {
            shown_.push_back(shown_along(extent, array.size() > most_elements));
            std::vector<std::int64_t> deeper;
            for (const std::int64_t outer : positions) {
                for (const std::int64_t at : shown_.back()) {
                    if (at != gap) {
                        deeper.push_back(outer * extent + at);
                    }
                }
            }
            positions = std::move(deeper);
        }
        words_ = element_words(array, positions);
    }

    // `indent` is the column at which it starts.
    std::string laid_out(std::size_t indent, std::size_t width, std::size_t axis = 0) {
        if (axis == shown_.size()) {
            return words_[next_word_++];
        }
        const std::size_t axes_within = shown_.size() - 1 - axis;
        const std::string margin(indent + 1, ' ');
        std::string result = "[";
        std::size_t column = margin.size();
        for (const std::int64_t at : shown_[axis]) {
            const std::string item = at == gap ? "..." : laid_out(indent + 1, width - 1, axis + 1);
            if (at != 0 && axes_within > 0) {
                result += text(comma_, std::string(axes_within, '\n'), margin);
            } else if (at != 0) {
                column += comma_.size() + 1;
                result += comma_ + ' ';
                if (column + item.size() >= width) {
                    result.resize(without_trailing(result, ' ').size());
                    result += '\n' + margin;
                    column = margin.size();
                }
            }
            result += item;
            column += item.size();
        }
        return result + ']';
    }

private:
    static std::vector<std::int64_t> shown_along(std::int64_t extent, bool summarise) {
        std::vector<std::int64_t> shown;
        for (std::int64_t at = 0; at < extent; ++at) {
            if (summarise && at == edge_items && extent > 2 * edge_items) {
                shown.push_back(gap);
                at = extent - edge_items;
            }
            shown.push_back(at);
        }
        return shown;
    }

    std::string comma_;
    std::vector<std::vector<std::int64_t>> shown_;
    Words words_;
    std::size_t next_word_ = 0;
};

}  // namespace

std::string array_text(const HostArray& array) {
    if (array.shape.empty()) {
        return number_text(element_at(array, 0), real_type(array.dtype));
    }
    return array.size() == 0 ? "[]" : Brackets(array, "").laid_out(0, line_width);
}

std::string array_repr(const HostArray& array) {
    const std::string opening = "array(";
    const bool is_empty = array.size() == 0;
    const std::string body =
        opening + (is_empty ? "[]" : Brackets(array, ",").laid_out(opening.size(), line_width - 1));
    Words extras;
    if ((is_empty && array.shape.size() > 1) || array.size() > most_elements) {
        extras.push_back("shape=" + shape_text(array.shape));
    }
    constexpr DType implied[] = {DType::boolean, DType::int64, DType::float64, DType::complex128};
    if (is_empty || std::ranges::count(implied, array.dtype) == 0) {
        extras.push_back(text("dtype=", array.dtype));
    }
    if (extras.empty()) {
        return body + ')';
    }
    const std::string ending = joined(extras) + ')';
    const std::size_t last_line = body.size() - (body.rfind('\n') + 1);
    const bool fits = last_line + 2 + ending.size() <= line_width;
    return text(body, ',', fits ? " " : '\n' + std::string(opening.size(), ' '), ending);
}

}  // namespace gantry::lang
