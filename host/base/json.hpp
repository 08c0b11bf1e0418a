// JSON as people write it, read so that every complaint can name its place.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/number.hpp"

namespace gantry {

// Every accessor refuses a value of another type.
class JsonNode {
public:
    static constexpr int max_depth = 32;
    static constexpr std::int64_t max_file_bytes = 16 << 20;

    // Accepts comments and a byte-order mark, and refuses a repeated key. Messages call the text
    // `source`: a file's path, or a flag such as "--set alpha".
    static JsonNode parse(std::string text, std::string source);

    [[nodiscard]] bool is_bool() const;
    [[nodiscard]] bool is_number() const;
    [[nodiscard]] bool is_string() const { return kind_ == Kind::string; }
    [[nodiscard]] bool is_array() const { return kind_ == Kind::array; }
    [[nodiscard]] bool is_object() const { return kind_ == Kind::object; }

    [[nodiscard]] bool as_bool() const;
    [[nodiscard]] std::int64_t as_integer() const;
    [[nodiscard]] double as_double() const;
    [[nodiscard]] Number as_number() const;  // Takes a boolean too.
    [[nodiscard]] const std::string& as_string() const;
    [[nodiscard]] const std::vector<JsonNode>& items() const;
    // The items of an array; any other value is its own only item.
    [[nodiscard]] std::span<const JsonNode> one_or_more() const;

    // In the order written. Each knows its key().
    [[nodiscard]] const std::vector<JsonNode>& members() const;
    [[nodiscard]] const std::string& key() const { return key_; }
    [[nodiscard]] const JsonNode* find(std::string_view key) const;
    [[nodiscard]] const JsonNode& require(std::string_view key) const;
    // Refuses any other key, naming the nearest of these.
    void allow_keys(const std::vector<std::string_view>& known) const;

    // The value as it was written.
    [[nodiscard]] std::string_view written() const;
    // Such as "job.json:4:13: inputs.u".
    [[nodiscard]] std::string place() const;

    template <typename... Pieces>
    [[noreturn]] void refuse(const Pieces&... pieces) const {
        gantry::refuse(place(), ": ", pieces...);
    }

private:
    enum class Kind { null, number, string, array, object };
    struct Document;
    class Builder;

    void expect(bool holds, std::string_view wanted) const;

    Kind kind_ = Kind::null;
    Number number_;
    std::string string_;
    std::vector<JsonNode> children_;
    std::string key_;
    std::shared_ptr<const Document> document_;
    std::size_t trail_ = 0;  // Its entry in Document::trail.
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
};

}  // namespace gantry
