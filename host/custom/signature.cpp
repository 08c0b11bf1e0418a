#include "custom/signature.hpp"

#include <algorithm>
#include <iterator>

#include "base/nearest.hpp"

namespace gantry::custom {
namespace {

std::vector<std::string> words_of(const std::string& line) {
    std::istringstream stream(line);
    return {std::istream_iterator<std::string>(stream), {}};
}

DType parse_type(const JsonNode& place, const std::string& name) {
    if (const std::optional<DType> dtype = dtype_named(name)) {
        return *dtype;
    }
    std::vector<std::string_view> known(all_dtypes.size());
    std::ranges::transform(all_dtypes, known.begin(), name_of);
    place.refuse("there is no type \"", name, "\"; ", suggestion(name, known));
}

Parameter parse_parameter(const JsonNode& node) {
    const std::string& line = node.as_string();
    const std::size_t colon = std::min(line.find(':'), line.size());
    const std::vector<std::string> name = words_of(line.substr(0, colon));
    const std::vector<std::string> rest = words_of(line.substr(std::min(colon + 1, line.size())));
    const bool is_array = !rest.empty() && rest.back().ends_with("[]");
    if (name.size() != 1 || !is_identifier(name[0]) || rest.size() != (is_array ? 2 : 1) ||
        (is_array && rest[0] != "in" && rest[0] != "out" && rest[0] != "inout")) {
        node.refuse(R"(write a number as "n: int64", and an array as "x: in float32[]" )",
                    "with in, out or inout");
    }
    const DType dtype =
        parse_type(node, rest.back().substr(0, rest.back().size() - (is_array ? 2 : 0)));
    if (is_complex(dtype) && !is_array) {
        node.refuse("a complex number cannot be passed; pass its two parts");
    }
    return {name[0], dtype, is_array, is_array && rest[0] != "in"};
}

}  // namespace

bool is_identifier(std::string_view word) {
    const auto starts = [](char c) {
        return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    };
    return !word.empty() && starts(word[0]) &&
           std::ranges::all_of(word, [&](char c) { return starts(c) || (c >= '0' && c <= '9'); });
}

Signature parse_signature(const JsonNode& args) {
    Signature signature;
    for (const JsonNode& node : args.items()) {
        Parameter parameter = parse_parameter(node);
        if (std::ranges::count(signature, parameter.name, &Parameter::name) != 0) {
            node.refuse("two arguments are named ", parameter.name);
        }
        signature.push_back(std::move(parameter));
    }
    if (std::ranges::none_of(signature, &Parameter::is_written)) {
        args.refuse("no array is \"out\" or \"inout\", so a call would have no effect");
    }
    return signature;
}

}  // namespace gantry::custom
