// For source files that write JSON. It is slow to compile, so keep it out of headers.
#pragma once

#include <nlohmann/json.hpp>

namespace gantry {

using Json = nlohmann::ordered_json;

// Drivers and file systems may hand over bytes that are not UTF-8. An indent of -1 gives one line.
inline std::string json_text(const Json& value, int indent = -1) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline Json or_null(const std::string& words) { return words.empty() ? Json() : Json(words); }

}  // namespace gantry
