#include "io/table/numbers.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <limits>
#include <string>

namespace gantry::io {
namespace {

constexpr std::string_view digits = "0123456789";

std::optional<double> parse_plain(std::string_view cell, char decimal) {
    double value = 0;
    const char* const begin = cell.data();
    const char* const end = begin + cell.size();
    const auto result = fast_float::from_chars_advanced(
        begin, end, value, fast_float::parse_options(fast_float::chars_format::general, decimal));
    // Out of range, the value is still the right infinity or zero.
    if (result.ptr != end || result.ec == std::errc::invalid_argument || cell.front() == ',' ||
        cell.back() == ',') {
        return std::nullopt;
    }
    return value;
}

bool take(std::string_view& rest, std::string_view start) {
    const bool found = rest.starts_with(start);
    rest.remove_prefix(found ? start.size() : 0);
    return found;
}

std::string_view take_digits(std::string_view& rest) {
    const std::string_view found = rest.substr(0, rest.find_first_not_of(digits));
    rest.remove_prefix(found.size());
    return found;
}

// With a plus sign, a typographic minus, groups of thousands or Fortran's exponent.
std::optional<double> parse_decorated(std::string_view rest, char decimal) {
    const std::array<std::string_view, 6> separators = {
        decimal == '.' ? "," : ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x99"};
    const auto take_separator = [&] {
        return std::ranges::any_of(separators, [&](auto mark) { return take(rest, mark); });
    };
    const bool negative = !take(rest, "+") && (take(rest, "-") || take(rest, "\xE2\x88\x92"));
    std::string plain(take_digits(rest));
    if (!plain.empty() && plain.size() <= 3 && plain[0] != '0') {
        while (take_separator()) {
            const std::string_view group = take_digits(rest);
            if (group.size() != 3) {
                return std::nullopt;
            }
            plain += group;
        }
    }
    plain += rest;
    std::ranges::replace(plain, 'D', 'E');
    const auto value = plain.starts_with('-') ? std::nullopt : parse_plain(plain, decimal);
    return value && negative ? -*value : value;
}

}  // namespace

bool same_word(std::string_view cell, std::string_view word) {
    return cell.size() == word.size() && boost::iequals(cell, word, std::locale::classic());
}

bool is_missing(std::string_view cell) {
    static constexpr std::array marks = {"", "nan", "na", "n/a", "#n/a", "null", "none"};
    return std::ranges::any_of(marks, [&](const char* mark) { return same_word(cell, mark); });
}

std::optional<double> parse_number(std::string_view cell, char decimal) {
    if (const auto value = parse_plain(cell, decimal)) {
        return value;
    }
    if (is_missing(cell)) {
        return std::numeric_limits<double>::quiet_NaN();
    }
    if (same_word(cell, "true") || same_word(cell, "false")) {
        return same_word(cell, "true") ? 1 : 0;
    }
    return parse_decorated(cell, decimal);
}

bool is_number(std::string_view cell) {
    return !is_missing(cell) && (parse_number(cell, '.') || parse_number(cell, ','));
}

}  // namespace gantry::io
