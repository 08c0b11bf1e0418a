#pragma once

#include <unordered_map>

#include "lang/syntax/lexer.hpp"
#include "lang/syntax/tree.hpp"

namespace gantry::lang {

// What all readers of one program share.
struct ParseState {
    const Lexer& lexer;
    std::vector<std::string>& names;
    std::unordered_map<std::string_view, NameId> name_ids;
    int depth = 0;   // Of the parser's own recursion.
    int height = 0;  // Of the part of an expression that is being read.
};

// A position in the tokens of a program, or of an f-string's expression.
class TokenReader {
public:
    TokenReader(ParseState& state, std::vector<Token> tokens)
        : state_(state), tokens_(std::move(tokens)) {}

    [[nodiscard]] ParseState& state() const { return state_; }
    [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
    [[nodiscard]] Place place() const { return state_.lexer.place_of(peek().text); }
    [[nodiscard]] bool at(TokenKind kind) const { return peek().kind == kind; }
    // For a symbol or a keyword.
    [[nodiscard]] bool at(std::string_view word) const { return peek().text == word; }

    Token take();
    template <typename What>
    bool accept(What what) {
        return at(what) && (take(), true);
    }
    void expect(std::string_view word);
    std::string_view expect_name();
    NameId id_of(std::string_view name);

    [[noreturn]] void refuse_here(std::string_view problem) const;
    // Says what to write instead if the next token starts Python that is outside the subset.
    [[noreturn]] void refuse_unexpected(std::string_view expected) const;

private:
    ParseState& state_;
    std::vector<Token> tokens_;
    std::size_t next_ = 0;
};

// Lives while one part of the tree is read. It bounds the tree's height, and with that the stack
// which the parser and the interpreter need.
class Nesting {
public:
    explicit Nesting(const TokenReader& reader);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting();

    // What has been read so far becomes an operand.
    void deepen();

private:
    const TokenReader& reader_;
    int sibling_height_;
};

}  // namespace gantry::lang
