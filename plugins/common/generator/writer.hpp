// Writes the body of a function as single assignments, and shares values that it has already.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "gantry/base.h"

namespace gantry::generator {

using std::int64_t;
using std::size_t;

// A piece of source: text, or a whole number.
struct Piece {
    Piece(std::string value) : text(std::move(value)) {}
    Piece(const char* value) : text(value) {}
    Piece(std::integral auto value) : text(std::to_string(value)) {}

    std::string text;
};

std::string fill_in(std::string_view pattern, std::initializer_list<Piece> pieces);

// Replaces $0 to $9. Braces, which format strings use, are too common in C.
template <typename... Pieces>
std::string fill(std::string_view pattern, const Pieces&... pieces) {
    return fill_in(pattern, {Piece(pieces)...});
}

std::string join(const std::vector<std::string>& parts, const char* separator);

// What both dialects call a type: bool, i8, u32, f64 and so on.
std::string type_name(gantry_type type);
// The same, but for a bool, which lies in memory as a byte.
std::string stored_type_name(gantry_type type);

class Writer {
public:
    template <typename... Pieces>
    void line(std::string_view pattern, const Pieces&... pieces) {
        append(fill(pattern, pieces...));
    }

    // Starts a block. What is computed in it is forgotten at `close`.
    template <typename... Pieces>
    void open(std::string_view pattern, const Pieces&... pieces) {
        append(fill(pattern, pieces...) + (pattern.empty() ? "{" : " {"));
        scopes_.emplace_back();
    }
    void close();
    // A block that is entered if `condition` holds, or always if that is empty.
    void open_if(const std::string& condition);

    // Names an expression whose value never changes, once however often it is asked for.
    std::string let(gantry_type type, const std::string& expression);
    // Names the value that an expression has now.
    std::string snapshot(gantry_type type, const std::string& expression);
    std::string variable(gantry_type type, const std::string& initial);
    std::string declare(const std::string& type, const std::string& expression);

    void remember(const std::string& key, const std::string& name);
    [[nodiscard]] const std::string* recall(const std::string& key) const;

    [[nodiscard]] const std::string& text() const { return text_; }

private:
    void append(const std::string& line);

    std::string text_;
    std::vector<std::unordered_map<std::string, std::string>> scopes_{1};
    int64_t names_ = 0;
};

// Conditions are text, and an empty one always holds.
std::string both(const std::string& first, const std::string& second);

}  // namespace gantry::generator
