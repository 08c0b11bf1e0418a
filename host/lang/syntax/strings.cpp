// Strings and f-strings.
#include "lang/syntax/expressions.hpp"
#include "lang/syntax/literals.hpp"

namespace gantry::lang {
namespace {

using namespace tree;
using Piece = FormattedString::Piece;

// Where the expression at the start of an f-string's field ends.
std::size_t expression_length(std::string_view field) {
    int depth = 0;
    char quote = 0;
    for (std::size_t at = 0; at < field.size(); ++at) {
        const char c = field[at];
        const auto is_any = [c](std::string_view set) { return set.find(c) != set.npos; };
        if (quote != 0) {
            quote = c == quote ? '\0' : quote;
        } else if (is_any("'\"")) {
            quote = c;
        } else if (is_any("=!<>") && field.substr(at + 1).starts_with('=')) {
            ++at;
        } else if (depth == 0 && is_any("}:!=")) {
            return at;
        } else {
            depth += (is_any("([{") ? 1 : 0) - (is_any(")]}") ? 1 : 0);
        }
    }
    return field.size();
}

class StringReader {
public:
    StringReader(const TokenReader& reader, std::string_view token)
        : reader_(reader), lexer_(reader.state().lexer) {
        const std::string_view prefix = token.substr(0, token.find_first_of("'\""));
        if (prefix.find_first_of("bB") != std::string_view::npos) {
            lexer_.refuse_at(token, "bytes are not supported; use a string or a uint8 array");
        }
        is_raw_ = prefix.find_first_of("rR") != std::string_view::npos;
        is_formatted_ = prefix.find_first_of("fF") != std::string_view::npos;
        rest_ = token.substr(prefix.size());
        const std::size_t quotes = rest_.size() > 2 && rest_[1] == rest_[0] ? 3 : 1;
        rest_ = rest_.substr(quotes, rest_.size() - 2 * quotes);
    }

    // The last piece is always one without a value.
    void append_to(std::vector<Piece>& pieces, bool is_format = false) {
        while (!rest_.empty() && (!is_format || rest_[0] != '}')) {
            if (!is_formatted_ || (rest_[0] != '{' && rest_[0] != '}')) {
                take_string_character(lexer_, rest_, is_raw_, pieces.back().literal);
            } else if (!is_format && rest_.size() > 1 && rest_[1] == rest_[0]) {
                pieces.back().literal += rest_[0];
                rest_.remove_prefix(2);
            } else if (accept('{')) {
                read_field(pieces.back());
                pieces.emplace_back();
            } else {
                lexer_.refuse_at(rest_, "write '}}' for a brace in an f-string");
            }
        }
    }

    static Expression joined(Place place, std::vector<Piece> pieces) {
        if (pieces.size() == 1) {
            return {place, StringLiteral{std::move(pieces[0].literal)}};
        }
        return {place, FormattedString{std::move(pieces)}};
    }

private:
    bool accept(char c) { return rest_.starts_with(c) && (rest_.remove_prefix(1), true); }

    Child read_value() {
        const std::size_t length = expression_length(rest_);
        if (length == rest_.size()) {
            lexer_.refuse_at(rest_,
                             "this '{' is never closed; inside it, use the other kind of quote");
        }
        TokenReader inner(reader_.state(), lexer_.fragment(rest_.substr(0, length)));
        rest_.remove_prefix(length);
        Child value = as_child(read_expressions(inner));
        if (!inner.at(TokenKind::end)) {
            inner.refuse_unexpected("'}'");
        }
        return value;
    }

    void read_field(Piece& piece) {
        const Nesting nesting(reader_);
        const std::string_view field = rest_;
        piece.value = read_value();
        if (accept('=')) {
            while (accept(' ')) {
            }
            piece.literal += field.substr(0, field.size() - rest_.size());
            piece.conversion = rest_.starts_with(':') ? '\0' : 'r';
        }
        if (accept('!')) {
            piece.conversion = rest_.starts_with('r') ? 'r' : 's';
            if (!accept(piece.conversion)) {
                lexer_.refuse_at(rest_, "write !r or !s");
            }
        }
        if (accept(':')) {
            const Place place = lexer_.place_of(rest_);
            std::vector<Piece> format(1);
            append_to(format, true);
            piece.format = as_child(joined(place, std::move(format)));
        }
        if (!accept('}')) {
            lexer_.refuse_at(rest_, "expected '}' here");
        }
    }

    const TokenReader& reader_;
    const Lexer& lexer_;
    std::string_view rest_;
    bool is_raw_;
    bool is_formatted_;
};

}  // namespace

Expression read_strings(TokenReader& reader) {
    const Place place = reader.place();
    std::vector<Piece> pieces(1);
    while (reader.at(TokenKind::string)) {
        StringReader(reader, reader.peek().text).append_to(pieces);
        reader.take();
    }
    return StringReader::joined(place, std::move(pieces));
}

}  // namespace gantry::lang
