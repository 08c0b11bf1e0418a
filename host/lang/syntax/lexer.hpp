#pragma once

#include <string_view>
#include <vector>

#include "lang/syntax/source.hpp"

namespace gantry::lang {

enum class TokenKind { name, keyword, number, string, symbol, newline, indent, dedent, end };

struct Token {
    TokenKind kind;
    std::string_view text;  // Always a part of the source, which gives the token's place.
};

// Splits a source into tokens. Its lines must end in "\n".
class Lexer {
public:
    explicit Lexer(const Source& source);

    [[nodiscard]] std::vector<Token> program() const;
    // The expression in an f-string's braces.
    [[nodiscard]] std::vector<Token> fragment(std::string_view part) const;

    [[nodiscard]] Place place_of(std::string_view part) const;
    [[noreturn]] void refuse_at(Place place, std::string_view problem) const;
    [[noreturn]] void refuse_at(std::string_view part, std::string_view problem) const {
        refuse_at(place_of(part), problem);
    }

private:
    const Source& source_;
    std::vector<std::size_t> line_starts_;
};

}  // namespace gantry::lang
