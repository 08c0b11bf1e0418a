#include "lang/syntax/literals.hpp"

#include <fast_float/fast_float.h>

#include <boost/nowide/utf/utf.hpp>
#include <cctype>
#include <charconv>
#include <iterator>
#include <limits>
#include <optional>

namespace gantry::lang {
namespace {

// In lower case and without underscores, or nothing if one is misplaced.
std::optional<std::string> plain_digits(std::string_view token) {
    const bool has_base =
        token.size() > 1 && std::string_view("xXoObB").find(token[1]) != std::string_view::npos;
    const auto is_digit = [&](std::size_t at) {
        const unsigned char c = at < token.size() ? token[at] : ' ';
        return has_base ? std::isalnum(c) != 0 : std::isdigit(c) != 0;
    };
    std::string digits;
    for (std::size_t at = 0; at < token.size(); ++at) {
        if (token[at] != '_') {
            digits += static_cast<char>(std::tolower(static_cast<unsigned char>(token[at])));
        } else if (!is_digit(at - 1) || !is_digit(at + 1)) {
            return std::nullopt;
        }
    }
    return digits;
}

std::optional<double> float_value(std::string_view digits) {
    double value = 0;
    const auto [end, error] =
        fast_float::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (end != digits.data() + digits.size()) {
        return std::nullopt;
    }
    if (error == std::errc::result_out_of_range) {
        const bool is_tiny = digits.find("e-") != std::string_view::npos;
        return is_tiny ? 0 : std::numeric_limits<double>::infinity();
    }
    return value;
}

std::optional<Number> integer_value(const Lexer& lexer, std::string_view token,
                                    std::string_view digits, int base) {
    std::uint64_t value = 0;
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
    if (digits.empty() || end != digits.data() + digits.size()) {
        return std::nullopt;
    }
    if (error == std::errc::result_out_of_range) {
        lexer.refuse_at(token, "this integer is over 2**64 - 1; write it as a float");
    }
    if (base == 10 && value != 0 && digits[0] == '0') {
        lexer.refuse_at(token,
                        "an integer cannot start with 0; drop the zero, or write 0o for octal");
    }
    if (value > std::numeric_limits<std::int64_t>::max()) {
        return value;
    }
    return static_cast<std::int64_t>(value);
}

std::optional<Number> plain_value(const Lexer& lexer, std::string_view token,
                                  std::string_view digits) {
    for (const auto& [prefix, base] : {std::pair{"0x", 16}, {"0o", 8}, {"0b", 2}}) {
        if (digits.starts_with(prefix)) {
            return integer_value(lexer, token, digits.substr(2), base);
        }
    }
    if (digits.ends_with('j')) {
        const auto part = float_value(digits.substr(0, digits.size() - 1));
        return part ? std::optional<Number>(std::complex(0.0, *part)) : std::nullopt;
    }
    if (digits.find_first_of(".e") != std::string_view::npos) {
        return float_value(digits);
    }
    return integer_value(lexer, token, digits, 10);
}

// `rest` starts at the backslash.
void take_numeric_escape(const Lexer& lexer, std::string_view& rest, std::string& value) {
    const std::size_t kind = std::string_view("xuU").find(rest[1]);
    const bool is_octal = kind == std::string_view::npos;
    const std::size_t width = is_octal ? 3 : std::size_t{2} << kind;
    const std::string_view digits = rest.substr(is_octal ? 1 : 2, width);
    std::uint32_t code = 0;
    const char* const end =
        std::from_chars(digits.data(), digits.data() + digits.size(), code, is_octal ? 8 : 16).ptr;
    const auto taken = static_cast<std::size_t>(end - digits.data());
    if ((!is_octal && taken != width) || !boost::nowide::utf::is_valid_codepoint(code)) {
        lexer.refuse_at(rest, "this escape names no character; write \\\\ for a backslash");
    }
    boost::nowide::utf::utf_traits<char>::encode(code, std::back_inserter(value));
    rest.remove_prefix(end - rest.data());
}

}  // namespace

Number number_value(const Lexer& lexer, std::string_view token) {
    const auto digits = plain_digits(token);
    const auto value = digits ? plain_value(lexer, token, *digits) : std::nullopt;
    if (!value) {
        lexer.refuse_at(token, "this is not a number; a product needs its '*', as in 2 * x");
    }
    return *value;
}

void take_string_character(const Lexer& lexer, std::string_view& rest, bool is_raw,
                           std::string& value) {
    constexpr std::string_view escapes = "\\'\"abfnrtv";
    constexpr std::string_view meanings = "\\'\"\a\b\f\n\r\t\v";
    const char escape = !is_raw && rest[0] == '\\' && rest.size() > 1 ? rest[1] : '\0';
    if (escape == '\n') {
        rest.remove_prefix(2);
    } else if (const std::size_t which = escapes.find(escape); which != std::string_view::npos) {
        value += meanings[which];
        rest.remove_prefix(2);
    } else if (std::string_view("xuU01234567").find(escape) != std::string_view::npos) {
        take_numeric_escape(lexer, rest, value);
    } else if (escape == 'N') {
        lexer.refuse_at(rest, "named characters are not supported; write the character itself");
    } else {
        value += rest[0];
        rest.remove_prefix(1);
    }
}

}  // namespace gantry::lang
