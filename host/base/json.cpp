#include "base/json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/nearest.hpp"

namespace gantry {

struct JsonNode::Document {
    // How one value is reached from the value that holds it.
    struct Step {
        std::size_t parent;
        std::string label;   // ".key" or "[3]".
        std::size_t offset;  // Of its key, if it has one.
    };

    [[nodiscard]] std::string place(std::size_t offset) const {
        const std::string_view before = std::string_view(text).substr(0, offset);
        return gantry::text(source, ':', std::ranges::count(before, '\n') + 1, ':',
                            before.size() - before.rfind('\n'));
    }

    std::string source;
    std::string text;
    std::vector<Step> trail;
};

namespace {

// Tells how far the parser has read, which its events do not.
struct TrackedIterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = const char&;

    reference operator*() const { return *at; }
    TrackedIterator& operator++() {
        *reached = ++at;
        return *this;
    }
    bool operator==(const TrackedIterator&) const = default;

    const char* at;
    const char** reached;
};

std::string shortened(std::string_view written) {
    constexpr std::size_t longest = 40;
    const std::string_view line = written.substr(0, std::min(written.find('\n'), longest));
    return text(line, line.size() < written.size() ? "..." : "");
}

std::string syntax_problem(std::string_view message, std::string_view before) {
    const std::size_t previous = before.find_last_not_of(" \t\r\n");
    const bool after_comma = previous != std::string_view::npos && before[previous] == ',';
    const auto mentions = [&](std::string_view words) {
        return message.find(words) != std::string_view::npos;
    };
    if (after_comma && (mentions("unexpected '}'") || mentions("unexpected ']'"))) {
        return "JSON allows no comma before a closing bracket; remove it";
    }
    if (mentions("after backslash") || mentions("'\\u' must be")) {
        return "a backslash in JSON starts an escape; write a path with / or \\\\";
    }
    if (mentions("UTF-8")) {
        return "this is not UTF-8; save the file as UTF-8";
    }
    if (mentions("invalid literal")) {
        return "not valid JSON: text needs plain double quotes, and true and false are lower case";
    }
    const std::size_t cause = mentions(" - ") ? message.find(" - ") + 3 : message.find("] ") + 2;
    message.remove_prefix(cause);
    return text("not valid JSON: ", message.substr(0, message.find("; last read")).substr(0, 200));
}

}  // namespace

// Receives the parser's events.
class JsonNode::Builder {
public:
    explicit Builder(std::shared_ptr<Document> document)
        : document_(std::move(document)),
          text_(document_->text),
          reached_(document_->text.data()) {}

    JsonNode build() {
        // The parser would take it for the end of the text.
        if (const std::size_t zero = text_.find('\0'); zero != std::string_view::npos) {
            gantry::refuse(document_->place(zero), ": a zero byte is not JSON; save it as UTF-8");
        }
        nlohmann::json::sax_parse(TrackedIterator{std::to_address(text_.begin()), &reached_},
                                  TrackedIterator{std::to_address(text_.end()), &reached_}, this,
                                  nlohmann::json::input_format_t::json, /*strict=*/true,
                                  /*ignore_comments=*/true);
        return std::move(root_);
    }

    bool null() { return finish(start(Kind::null)); }
    bool boolean(bool value) { return number(value); }
    bool number_integer(std::int64_t value) { return number(value); }
    bool number_unsigned(std::uint64_t value) {
        return value > INT64_MAX ? number(value) : number(static_cast<std::int64_t>(value));
    }
    bool number_float(double value, const std::string& written) {
        if (written.find_first_not_of("-0123456789") == std::string::npos) {
            start(Kind::number)
                .refuse("this integer is outside -2^63 to 2^64-1; add .0 for a float");
        }
        return number(value);
    }
    bool string(std::string& value) {
        JsonNode node = start(Kind::string);
        node.string_ = std::move(value);
        if (node.string_.find('\0') != std::string::npos) {
            node.refuse("text may not hold a zero character");
        }
        return finish(std::move(node));
    }
    static bool binary(nlohmann::json::binary_t& /*value*/) { return false; }
    bool start_object(std::size_t /*size*/) { return open(Kind::object); }
    bool start_array(std::size_t /*size*/) { return open(Kind::array); }
    bool end_object() { return close(); }
    bool end_array() { return close(); }

    bool key(std::string& key) {
        key_offset_ = next_token();
        consumed_ = reached_ - text_.data();
        if (!open_.back().keys.insert(key).second) {
            gantry::refuse(document_->place(key_offset_), ": the key \"", key,
                           "\" is repeated; keep one");
        }
        key_ = std::move(key);
        return true;
    }

    bool parse_error(std::size_t position, const std::string& /*token*/,
                     const nlohmann::json::exception& error) {
        const std::size_t offset = std::clamp<std::size_t>(position, 1, text_.size() + 1) - 1;
        gantry::refuse(document_->place(offset), ": ",
                       syntax_problem(error.what(), text_.substr(0, offset)));
    }

private:
    struct Container {
        JsonNode node;
        std::set<std::string> keys;
    };

    // Where the token after the last one consumed starts.
    [[nodiscard]] std::size_t next_token() const {
        constexpr std::string_view between = " \t\r\n,:\xEF\xBB\xBF";
        std::size_t at = text_.find_first_not_of(between, consumed_);
        while (text_[at] == '/') {
            at = text_[at + 1] == '*' ? text_.find("*/", at + 2) + 2
                                      : text_.find_first_of("\r\n", at);
            at = text_.find_first_not_of(between, at);
        }
        return at;
    }

    JsonNode start(Kind kind) {
        JsonNode node;
        node.kind_ = kind;
        node.document_ = document_;
        node.begin_ = next_token();
        node.trail_ = document_->trail.size();
        consumed_ = reached_ - text_.data();
        if (open_.empty()) {
            document_->trail.push_back({0, "", node.begin_});
        } else if (const JsonNode& parent = open_.back().node; parent.is_object()) {
            document_->trail.push_back({parent.trail_, "." + key_, key_offset_});
            node.key_ = std::move(key_);
        } else {
            const std::string label = "[" + std::to_string(parent.children_.size()) + "]";
            document_->trail.push_back({parent.trail_, label, node.begin_});
        }
        return node;
    }

    bool finish(JsonNode node) {
        node.end_ = consumed_;
        (open_.empty() ? root_ : open_.back().node.children_.emplace_back()) = std::move(node);
        return true;
    }

    bool number(Number value) {
        JsonNode node = start(Kind::number);
        node.number_ = value;
        // The parser reads one character past a number.
        consumed_ = std::min(text_.find_first_of(" \t\r\n,]}/", node.begin_), consumed_);
        return finish(std::move(node));
    }

    bool open(Kind kind) {
        JsonNode node = start(kind);
        if (open_.size() == max_depth) {
            gantry::refuse(document_->place(node.begin_), ": nested more than ", max_depth,
                           " deep");
        }
        open_.push_back({std::move(node), {}});
        return true;
    }

    bool close() {
        JsonNode node = std::move(open_.back().node);
        open_.pop_back();
        consumed_ = reached_ - text_.data();
        return finish(std::move(node));
    }

    std::shared_ptr<Document> document_;
    std::string_view text_;
    const char* reached_;
    std::size_t consumed_ = 0;
    std::vector<Container> open_;
    std::string key_;
    std::size_t key_offset_ = 0;
    JsonNode root_;
};

JsonNode JsonNode::parse(std::string text, std::string source) {
    return Builder(std::make_shared<Document>(Document{std::move(source), std::move(text), {}}))
        .build();
}

bool JsonNode::is_bool() const {
    return kind_ == Kind::number && std::holds_alternative<bool>(number_);
}

bool JsonNode::is_number() const { return kind_ == Kind::number && !is_bool(); }

bool JsonNode::as_bool() const {
    expect(is_bool(), "true or false");
    return std::get<bool>(number_);
}

std::int64_t JsonNode::as_integer() const {
    expect(is_number() && std::holds_alternative<std::int64_t>(number_), "an integer");
    return std::get<std::int64_t>(number_);
}

double JsonNode::as_double() const {
    expect(is_number(), "a number");
    return std::visit([](auto value) { return static_cast<double>(std::real(value)); }, number_);
}

Number JsonNode::as_number() const {
    expect(kind_ == Kind::number, "a number or a boolean");
    return number_;
}

const std::string& JsonNode::as_string() const {
    expect(is_string(), "a string");
    return string_;
}

const std::vector<JsonNode>& JsonNode::items() const {
    expect(is_array(), "a list");
    return children_;
}

std::span<const JsonNode> JsonNode::one_or_more() const {
    return is_array() ? std::span(children_) : std::span(this, 1);
}

const std::vector<JsonNode>& JsonNode::members() const {
    expect(is_object(), "an object");
    return children_;
}

const JsonNode* JsonNode::find(std::string_view key) const {
    const auto found = std::ranges::find(members(), key, &JsonNode::key);
    return found == children_.end() ? nullptr : &*found;
}

const JsonNode& JsonNode::require(std::string_view key) const {
    const JsonNode* member = find(key);
    if (member == nullptr) {
        refuse("the key \"", key, "\" is missing");
    }
    return *member;
}

void JsonNode::allow_keys(const std::vector<std::string_view>& known) const {
    for (const JsonNode& member : members()) {
        if (std::ranges::find(known, member.key_) == known.end()) {
            member.refuse("unknown key \"", member.key_, "\"; ", suggestion(member.key_, known));
        }
    }
}

std::string_view JsonNode::written() const {
    return std::string_view(document_->text).substr(begin_, end_ - begin_);
}

std::string JsonNode::place() const {
    std::string path;
    for (std::size_t step = trail_; step != 0; step = document_->trail[step].parent) {
        path.insert(0, document_->trail[step].label);
    }
    const std::string start = document_->place(document_->trail[trail_].offset);
    return path.empty() ? start : text(start, ": ", path.substr(path[0] == '.' ? 1 : 0));
}

void JsonNode::expect(bool holds, std::string_view wanted) const {
    if (!holds) {
        refuse("expected ", wanted, ", but found ", shortened(written()));
    }
}

}  // namespace gantry
