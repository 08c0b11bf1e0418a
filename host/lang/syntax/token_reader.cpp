#include "lang/syntax/token_reader.hpp"

#include <algorithm>
#include <utility>

namespace gantry::lang {
namespace {

constexpr int max_depth = 200;
constexpr int max_height = 1000;

constexpr std::pair<std::string_view, std::string_view> outside_subset[] = {
    {"class", "classes are not supported; use functions and arrays"},
    {"lambda", "lambda is not supported; define the function with def"},
    {"try", "try is not supported; test the condition with if"},
    {"raise", "raise is not supported; write: assert condition, \"message\""},
    {"with",
     "with is not supported; name files in the job's \"inputs\" and \"outputs\", and drop "
     "np.errstate, since Gantry never warns"},
    {"del", "del is not needed, since memory is freed after its last use; remove it"},
    {"global", "global is not supported; return the new value, or update an array in place"},
    {"nonlocal", "nonlocal is not supported; return the new value"},
    {"yield", "generators are not supported; append to a list and return it"},
    {"async", "async is not supported; use a plain def"},
    {"await", "await is not supported; call the function directly"},
    {"for",
     "comprehensions are not supported; use an array expression, or a for loop that "
     "appends to a list"},
    {"{", "dictionaries and sets are not supported; use separate names, a tuple or a list"},
    {":=", "':=' is not supported; assign on a line of its own"},
    {"@", "decorators are not supported, and functions are compiled anyway; remove it"},
    {"**", "'**' cannot stand for keywords; write each one out"},
    {"&", "write 'and' for two conditions, or a single '&' for two arrays"},
    {"|", "write 'or' for two conditions, or a single '|' for two arrays"},
};

std::string described(const Token& token) {
    switch (token.kind) {
        case TokenKind::newline: return "the end of the line";
        case TokenKind::indent: return "an indented line";
        case TokenKind::dedent: return "the end of the block";
        case TokenKind::end: return "nothing more";
        case TokenKind::string: return "a string";
        default: return text('\'', token.text.substr(0, 40), '\'');
    }
}

}  // namespace

const Token& TokenReader::peek(std::size_t ahead) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

Token TokenReader::take() {
    const Token token = peek();
    ++next_;
    return token;
}

void TokenReader::expect(std::string_view word) {
    if (!accept(word)) {
        refuse_unexpected(text('\'', word, '\''));
    }
}

std::string_view TokenReader::expect_name() {
    if (at(TokenKind::keyword)) {
        refuse_here(text('\'', peek().text, "' is reserved by Python; choose another name"));
    }
    if (!at(TokenKind::name)) {
        refuse_unexpected("a name");
    }
    return take().text;
}

NameId TokenReader::id_of(std::string_view name) {
    const auto [entry, is_new] = state_.name_ids.try_emplace(name, state_.names.size());
    if (is_new) {
        state_.names.emplace_back(name);
    }
    return entry->second;
}

void TokenReader::refuse_here(std::string_view problem) const {
    state_.lexer.refuse_at(peek().text, problem);
}

void TokenReader::refuse_unexpected(std::string_view expected) const {
    for (const auto& [word, advice] : outside_subset) {
        if (at(word)) {
            refuse_here(advice);
        }
    }
    refuse_here(text("expected ", expected, ", but found ", described(peek()),
                     at("=") ? "; write '==' to compare" : ""));
}

Nesting::Nesting(const TokenReader& reader)
    : reader_(reader), sibling_height_(std::exchange(reader.state().height, 0)) {
    if (++reader.state().depth > max_depth) {
        reader.refuse_here(
            text("this is nested over ", max_depth, " deep; name some parts, or use functions"));
    }
}

Nesting::~Nesting() {
    ParseState& state = reader_.state();
    state.height = std::max(sibling_height_, state.height);
    --state.depth;
}

void Nesting::deepen() {
    if (++reader_.state().height > max_height) {
        reader_.refuse_here(text("this expression chains over ", max_height,
                                 " operations; split it into several statements"));
    }
}

}  // namespace gantry::lang
