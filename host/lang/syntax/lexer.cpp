#include "lang/syntax/lexer.hpp"

#include <algorithm>
#include <array>
#include <boost/nowide/utf/utf.hpp>

namespace gantry::lang {
namespace {

using namespace std::string_view_literals;

constexpr std::array keywords = {
    "False"sv,  "None"sv,   "True"sv,   "and"sv,    "as"sv,       "assert"sv, "async"sv,
    "await"sv,  "break"sv,  "class"sv,  "def"sv,    "continue"sv, "del"sv,    "elif"sv,
    "else"sv,   "except"sv, "for"sv,    "from"sv,   "finally"sv,  "global"sv, "if"sv,
    "import"sv, "in"sv,     "is"sv,     "lambda"sv, "nonlocal"sv, "not"sv,    "or"sv,
    "pass"sv,   "raise"sv,  "return"sv, "try"sv,    "while"sv,    "with"sv,   "yield"sv};

// Longest first.
constexpr std::array long_symbols = {"**="sv, "//="sv, "<<="sv, ">>="sv, "..."sv, "**"sv,
                                     "//"sv,  "<<"sv,  ">>"sv,  "<="sv,  ">="sv,  "=="sv,
                                     "!="sv,  "+="sv,  "-="sv,  "*="sv,  "/="sv,  "%="sv,
                                     "@="sv,  "&="sv,  "|="sv,  "^="sv,  "->"sv,  ":="sv};
constexpr std::string_view short_symbols = "+-*/%@&|^~<>=.,:;()[]{}";
constexpr std::string_view openers = "([{";
constexpr std::string_view closers = ")]}";

bool is_digit(char32_t c) { return c >= '0' && c <= '9'; }

// Letters that Python's normalisation of names leaves as they are.
bool is_letter(char32_t c) {
    constexpr std::array<std::pair<char32_t, char32_t>, 13> ranges = {{{'a', 'z'},
                                                                       {'A', 'Z'},
                                                                       {'_', '_'},
                                                                       {0xC0, 0xD6},
                                                                       {0xD8, 0xF6},
                                                                       {0xF8, 0x131},
                                                                       {0x141, 0x148},
                                                                       {0x14A, 0x17E},
                                                                       {0x391, 0x3C9},
                                                                       {0x400, 0x481},
                                                                       {0x3041, 0x3096},
                                                                       {0x4E00, 0x9FEF},
                                                                       {0xAC00, 0xD7A3}}};
    return std::ranges::any_of(ranges, [c](auto r) { return r.first <= c && c <= r.second; });
}

struct Character {
    char32_t code;
    std::size_t bytes;
};

Character first_character(std::string_view rest) {
    const char* next = rest.data();
    const char32_t code = boost::nowide::utf::utf_traits<char>::decode(next, next + rest.size());
    return {code, static_cast<std::size_t>(next - rest.data())};
}

class Scanner {
public:
    Scanner(const Lexer& lexer, std::string_view rest, bool is_fragment)
        : lexer_(lexer), rest_(rest), is_fragment_(is_fragment) {}

    std::vector<Token> scan() && {
        start_line();
        while (skip_blanks(), !rest_.empty()) {
            scan_token();
        }
        if (!brackets_.empty()) {
            lexer_.refuse_at(brackets_.back(),
                             text("this '", brackets_.back(), "' is never closed"));
        }
        end_line();
        for (; indents_.size() > 1; indents_.pop_back()) {
            emit(TokenKind::dedent, 0);
        }
        emit(TokenKind::end, 0);
        return std::move(tokens_);
    }

private:
    [[noreturn]] void refuse_here(std::string_view problem) const {
        lexer_.refuse_at(rest_, problem);
    }

    [[nodiscard]] char at(std::size_t offset) const {
        return offset < rest_.size() ? rest_[offset] : '\0';
    }

    void emit(TokenKind kind, std::size_t length) {
        tokens_.push_back({kind, rest_.substr(0, length)});
        rest_.remove_prefix(length);
    }

    [[nodiscard]] bool lines_count() const { return brackets_.empty() && !is_fragment_; }

    void skip_blanks() {
        while (at(0) == ' ' || at(0) == '\t' || at(0) == '\f' || rest_.starts_with("\\\n")) {
            rest_.remove_prefix(at(0) == '\\' ? 2 : 1);
        }
        if (at(0) == '#') {
            rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
        }
    }

    void end_line() {
        if (lines_count() && !tokens_.empty() && tokens_.back().kind != TokenKind::newline) {
            emit(TokenKind::newline, 0);
        }
    }

    // A block's indentation must begin with that of the block around it, so that the width of a
    // tab never matters.
    void start_line() {
        const std::string_view indentation = rest_.substr(0, rest_.find_first_not_of(" \t"));
        skip_blanks();
        if (!lines_count() || rest_.empty() || at(0) == '\n') {
            return;
        }
        if (indentation.size() > indents_.back().size() &&
            indentation.starts_with(indents_.back())) {
            indents_.push_back(indentation);
            emit(TokenKind::indent, 0);
            return;
        }
        const bool mixes = !indents_.back().starts_with(indentation);
        for (; indentation.size() < indents_.back().size(); indents_.pop_back()) {
            emit(TokenKind::dedent, 0);
        }
        if (indentation != indents_.back()) {
            refuse_here(mixes ? "this line mixes tabs and spaces with the lines above; indent "
                                "with spaces only"
                              : "this line's indentation matches no block above; line it up");
        }
    }

    void scan_token() {
        if (at(0) == '\n') {
            end_line();
            rest_.remove_prefix(1);
            start_line();
        } else if (is_digit(at(0)) || (at(0) == '.' && is_digit(at(1)))) {
            scan_number();
        } else if (at(0) == '"' || at(0) == '\'') {
            scan_string(0);
        } else if (is_letter(first_character(rest_).code)) {
            scan_word();
        } else {
            scan_symbol();
        }
    }

    // Takes all that might belong to the number; its parser then names what is wrong.
    void scan_number() {
        const bool is_hexadecimal = at(1) == 'x' || at(1) == 'X';
        std::size_t length = 0;
        for (;; ++length) {
            const char c = at(length);
            const bool is_exponent_sign = (c == '+' || c == '-') && !is_hexadecimal &&
                                          (at(length - 1) == 'e' || at(length - 1) == 'E');
            if (!is_digit(c) && !is_letter(c) && c != '.' && !is_exponent_sign) {
                break;
            }
        }
        emit(TokenKind::number, length);
    }

    void scan_word() {
        std::size_t length = 0;
        while (length < rest_.size()) {
            const Character next = first_character(rest_.substr(length));
            if (!is_letter(next.code) && !is_digit(next.code)) {
                break;
            }
            length += next.bytes;
        }
        const std::string_view word = rest_.substr(0, length);
        if ((at(length) == '"' || at(length) == '\'') && length <= 2 &&
            word.find_first_not_of("rRfFuUbB") == std::string_view::npos) {
            scan_string(length);
            return;
        }
        const bool is_keyword = std::ranges::find(keywords, word) != keywords.end();
        emit(is_keyword ? TokenKind::keyword : TokenKind::name, length);
    }

    void scan_string(std::size_t prefix) {
        const bool is_triple = at(prefix + 1) == at(prefix) && at(prefix + 2) == at(prefix);
        const std::string_view quote = rest_.substr(prefix, is_triple ? 3 : 1);
        for (std::size_t end = prefix + quote.size(); end < rest_.size(); ++end) {
            if (rest_.substr(end).starts_with(quote)) {
                emit(TokenKind::string, end + quote.size());
                return;
            }
            if (at(end) == '\n' && !is_triple) {
                break;
            }
            end += at(end) == '\\' ? 1 : 0;
        }
        refuse_here(text("this string is never closed; end it with ", quote));
    }

    void scan_symbol() {
        for (const std::string_view symbol : long_symbols) {
            if (rest_.starts_with(symbol)) {
                emit(TokenKind::symbol, symbol.size());
                return;
            }
        }
        if (short_symbols.find(at(0)) == std::string_view::npos) {
            refuse_character();
        }
        match_bracket();
        emit(TokenKind::symbol, 1);
    }

    void match_bracket() {
        if (openers.find(at(0)) != std::string_view::npos) {
            brackets_.push_back(rest_.substr(0, 1));
        } else if (const std::size_t kind = closers.find(at(0)); kind != std::string_view::npos) {
            if (brackets_.empty()) {
                refuse_here(text("this '", at(0), "' closes nothing; remove it"));
            }
            if (brackets_.back()[0] != openers[kind]) {
                refuse_here(text("this '", at(0), "' does not match the '", brackets_.back(),
                                 "' on line ", lexer_.place_of(brackets_.back()).line));
            }
            brackets_.pop_back();
        }
    }

    [[noreturn]] void refuse_character() const {
        const char32_t code = first_character(rest_).code;
        if (code == 0 || !boost::nowide::utf::is_valid_codepoint(code)) {
            refuse_here("this is not UTF-8 text; save the program as UTF-8");
        }
        if (code == '!') {
            refuse_here("'!' is no operator; write 'not', or '~' for an array");
        }
        if (code == '\\') {
            refuse_here("a backslash that joins two lines must be the last character on its line");
        }
        refuse_here(text("the character U+", std::hex, std::uppercase, std::uint32_t{code},
                         " has no meaning here; retype it in plain ASCII"));
    }

    const Lexer& lexer_;
    std::string_view rest_;
    bool is_fragment_;
    std::vector<Token> tokens_;
    std::vector<std::string_view> brackets_;
    std::vector<std::string_view> indents_{""};
};

}  // namespace

Lexer::Lexer(const Source& source) : source_(source), line_starts_{0} {
    for (std::size_t at = 0; at < source.text.size(); ++at) {
        if (source.text[at] == '\n') {
            line_starts_.push_back(at + 1);
        }
    }
}

std::vector<Token> Lexer::program() const { return Scanner(*this, source_.text, false).scan(); }

std::vector<Token> Lexer::fragment(std::string_view part) const {
    return Scanner(*this, part, true).scan();
}

Place Lexer::place_of(std::string_view part) const {
    const auto offset = static_cast<std::size_t>(part.data() - source_.text.data());
    const auto next_line = std::ranges::upper_bound(line_starts_, offset);
    return {static_cast<int>(next_line - line_starts_.begin()),
            static_cast<int>(offset - next_line[-1]) + 1};
}

void Lexer::refuse_at(Place place, std::string_view problem) const {
    throw PlacedError(Fault::bad_input, source_, place, problem);
}

}  // namespace gantry::lang
