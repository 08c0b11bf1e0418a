#include "lang/printing/format_spec.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <optional>

#include "base/error.hpp"
#include "lang/printing/number_text.hpp"

namespace gantry::lang {
namespace {

constexpr int widest = 10000;

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

bool is_any(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

struct Specification {
    std::string_view written, fill;
    char align = 0, sign = 0, grouping = 0, type = 0;
    bool alternate = false, zero_padded = false;
    std::size_t width = 0;
    std::optional<int> precision;

    explicit Specification(std::string_view rest) : written(rest) {
        const auto take = [&](std::string_view set) {
            const char c = !rest.empty() && is_any(rest[0], set) ? rest[0] : '\0';
            rest.remove_prefix(c != 0 ? 1 : 0);
            return c;
        };
        const auto take_count = [&] {
            int count = 0;
            while (const char digit = take("0123456789")) {
                count = count * 10 + (digit - '0');
                if (count > widest) {
                    refuse("a format's width and precision can be at most ", widest);
                }
            }
            return count;
        };
        const std::size_t first = bytes_of_characters(rest, 1);
        if (first < rest.size() && is_any(rest[first], "<>^=")) {
            fill = rest.substr(0, first);
            rest.remove_prefix(first);
        }
        align = take("<>^=");
        sign = take("+- ");
        alternate = take("#") != 0;
        zero_padded = take("0") != 0;
        fill = !fill.empty() ? fill : zero_padded ? "0" : " ";
        width = take_count();
        grouping = take(",_");
        if (take(".") != 0) {
            precision = take_count();
        }
        type = take("bdeEfFgGosxX%");
        require(rest.empty(), "anything");
    }

    void require(bool condition, std::string_view subject) const {
        if (!condition) {
            refuse("the format \"", written, "\" is not supported for ", subject,
                   "; write one such as \"5d\" for an int, or \"8.3f\" or \".2e\" for a float");
        }
    }

    [[nodiscard]] std::string padded(std::string_view prefix, std::string_view body,
                                     char default_align) const {
        const std::size_t missing = width - std::min(width, prefix.size() + character_count(body));
        const auto padding = [&](std::size_t count) {
            return joined(std::vector(count, fill), "");
        };
        switch (align != 0 ? align : default_align) {
            case '<': return text(prefix, body, padding(missing));
            case '^':
                return text(padding(missing / 2), prefix, body, padding(missing - missing / 2));
            case '=': return text(prefix, padding(missing), body);
            default: return text(padding(missing), prefix, body);
        }
    }
};

// The digits of a number without its sign.
std::string float_digits(double size, const Specification& spec) {
    spec.require(!spec.alternate && (spec.type == 0 || is_any(spec.type, "eEfFgG%")), "a float");
    const int precision = spec.precision.value_or(6);
    switch (std::tolower(spec.type)) {
        case 'e': return rounded_digits(size, std::chars_format::scientific, precision);
        case 'f': return rounded_digits(size, std::chars_format::fixed, precision);
        case 'g': return rounded_digits(size, std::chars_format::general, precision);
        case '%': return rounded_digits(size * 100, std::chars_format::fixed, precision) + '%';
        default: break;
    }
    if (!spec.precision || !std::isfinite(size)) {
        return number_text(size);
    }
    // As 'g', but with room kept for a digit after the point.
    const int significant = std::max(precision, 1);
    std::string digits = rounded_digits(size, std::chars_format::scientific, significant - 1);
    const std::size_t e = digits.find('e');
    const int exponent = std::stoi(digits.substr(e + 1));
    if (exponent >= -4 && exponent < significant - 1) {
        digits = rounded_digits(size, std::chars_format::general, significant);
        return digits.find('.') == std::string::npos ? digits + ".0" : digits;
    }
    const std::size_t last = digits.find_last_not_of("0.", e - 1);
    return digits.substr(0, last == std::string::npos ? 1 : last + 1) + digits.substr(e);
}

std::string grouped(std::string digits, const Specification& spec, std::size_t zero_filled_width) {
    if (spec.grouping == 0 || std::isdigit(digits[0]) == 0) {
        return digits;
    }
    spec.require(!is_any(spec.type, "boxX"), "grouped digits");
    std::size_t leading = std::min(digits.find_first_not_of("0123456789"), digits.size());
    for (; leading > 3; leading -= 3) {
        digits.insert(leading - 3, 1, spec.grouping);
    }
    for (; digits.size() < zero_filled_width; leading = leading % 3 + 1) {
        digits.insert(0, leading == 3 ? text('0', spec.grouping) : "0");
    }
    return digits;
}

std::string in_case(std::string digits, const Specification& spec) {
    if (is_any(spec.type, "EFGX")) {
        std::ranges::transform(digits, digits.begin(), [](char c) { return std::toupper(c); });
    }
    return digits;
}

std::string sign_text(bool is_negative, char sign) {
    if (is_negative) {
        return "-";
    }
    return sign == '+' || sign == ' ' ? std::string(1, sign) : "";
}

std::string finished(std::string prefix, std::string digits, const Specification& spec) {
    const char align = spec.align != 0 ? spec.align : spec.zero_padded ? '=' : '>';
    const std::size_t room = spec.width - std::min(spec.width, prefix.size());
    digits = grouped(std::move(digits), spec, align == '=' && spec.fill == "0" ? room : 0);
    return spec.padded(in_case(std::move(prefix), spec), in_case(std::move(digits), spec), align);
}

std::string format_float(double value, const Specification& spec) {
    return finished(sign_text(std::signbit(value) && !std::isnan(value), spec.sign),
                    float_digits(std::abs(value), spec), spec);
}

std::string format_integer(bool is_negative, std::uint64_t size, const Specification& spec) {
    if (is_any(spec.type, "eEfFgG%")) {
        return format_float(static_cast<double>(size) * (is_negative ? -1 : 1), spec);
    }
    spec.require(!spec.precision && spec.type != 's', "an int");
    const int base = spec.type == 'b'          ? 2
                     : spec.type == 'o'        ? 8
                     : is_any(spec.type, "xX") ? 16
                                               : 10;
    char digits[64];
    return finished(sign_text(is_negative, spec.sign) +
                        (spec.alternate && base != 10 ? text('0', spec.type) : ""),
                    {digits, std::to_chars(digits, std::end(digits), size, base).ptr}, spec);
}

std::string format_complex(std::complex<double> value, const Specification& spec) {
    spec.require(is_any(spec.type, "eEfFgG") && !spec.zero_padded && spec.align != '=',
                 "a complex number");
    Specification part = spec;
    part.width = 0;
    const std::string real = format_float(value.real(), part);
    part.sign = '+';
    return spec.padded("", text(real, format_float(value.imag(), part), 'j'), '>');
}

}  // namespace

std::string format_number(const Number& number, std::string_view specification) {
    if (specification.empty()) {
        return number_text(number);
    }
    const Specification spec(specification);
    if (const auto* value = std::get_if<double>(&number)) {
        return format_float(*value, spec);
    }
    if (const auto* value = std::get_if<std::complex<double>>(&number)) {
        return format_complex(*value, spec);
    }
    if (const auto* value = std::get_if<std::int64_t>(&number)) {
        const auto bits = static_cast<std::uint64_t>(*value);
        return format_integer(*value < 0, *value < 0 ? 0 - bits : bits, spec);
    }
    const auto* large = std::get_if<std::uint64_t>(&number);
    return format_integer(false, large != nullptr ? *large : std::get<bool>(number), spec);
}

std::string format_string(std::string_view string, std::string_view specification) {
    const Specification spec(specification);
    spec.require((spec.type == 0 || spec.type == 's') && spec.sign == 0 && spec.grouping == 0 &&
                     spec.align != '=' && !spec.alternate,
                 "a string");
    if (spec.precision) {
        string = string.substr(0, bytes_of_characters(string, *spec.precision));
    }
    return spec.padded("", string, '<');
}

std::size_t bytes_of_characters(std::string_view string, std::size_t count) {
    std::size_t bytes = 0;
    while (bytes < string.size() && (!starts_character(string[bytes]) || count-- > 0)) {
        ++bytes;
    }
    return bytes;
}

std::size_t character_count(std::string_view string) {
    return std::ranges::count_if(string, starts_character);
}

}  // namespace gantry::lang
