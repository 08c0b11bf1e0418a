#include "generator/writer.hpp"

#include <array>

namespace gantry::generator {

std::string fill_in(std::string_view pattern, std::initializer_list<Piece> pieces) {
    std::string text;
    for (size_t at = 0; at < pattern.size(); ++at) {
        if (pattern[at] == '$') {
            text += std::data(pieces)[pattern[++at] - '0'].text;
        } else {
            text += pattern[at];
        }
    }
    return text;
}

std::string join(const std::vector<std::string>& parts, const char* separator) {
    std::string text;
    for (const std::string& part : parts) {
        text += (text.empty() ? "" : separator) + part;
    }
    return text;
}

std::string type_name(gantry_type type) {
    static constexpr std::array names{"bool", "i8",  "i16", "i32", "i64", "u8",
                                      "u16",  "u32", "u64", "f32", "f64"};
    return names.at(type);
}

std::string stored_type_name(gantry_type type) {
    return type == GANTRY_BOOL ? "u8" : type_name(type);
}

void Writer::append(const std::string& line) {
    text_.append(2 * scopes_.size(), ' ').append(line).push_back('\n');
}

void Writer::close() {
    scopes_.pop_back();
    append("}");
}

void Writer::open_if(const std::string& condition) {
    open(condition.empty() ? "" : "if ($0)", condition);
}

std::string Writer::let(gantry_type type, const std::string& expression) {
    const std::string key = type_name(type) + " " + expression;
    if (const std::string* known = recall(key)) {
        return *known;
    }
    std::string name = snapshot(type, expression);
    remember(key, name);
    return name;
}

std::string Writer::snapshot(gantry_type type, const std::string& expression) {
    return declare("const " + type_name(type), expression);
}

std::string Writer::variable(gantry_type type, const std::string& initial) {
    return declare(type_name(type), initial);
}

std::string Writer::declare(const std::string& type, const std::string& expression) {
    std::string name = fill("v$0", names_++);
    line("$0 $1 = $2;", type, name, expression);
    return name;
}

void Writer::remember(const std::string& key, const std::string& name) {
    scopes_.back()[key] = name;
}

const std::string* Writer::recall(const std::string& key) const {
    for (size_t depth = scopes_.size(); depth-- > 0;) {
        if (const auto found = scopes_[depth].find(key); found != scopes_[depth].end()) {
            return &found->second;
        }
    }
    return nullptr;
}

std::string both(const std::string& first, const std::string& second) {
    return first.empty() || second.empty() ? first + second : first + " && " + second;
}

}  // namespace gantry::generator
