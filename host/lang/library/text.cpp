// Values as text: print, str, repr, f-strings, % and str.format.
#include "lang/library/text.hpp"

#include <algorithm>
#include <charconv>

#include "lang/library/dtypes.hpp"
#include "lang/library/library.hpp"
#include "lang/library/numbers.hpp"
#include "lang/library/sequences.hpp"
#include "lang/printing/array_text.hpp"
#include "lang/printing/format_spec.hpp"
#include "lang/printing/number_text.hpp"
#include "lang/values/session.hpp"

namespace gantry::lang::library {
namespace {

std::string string_repr(std::string_view string) {
    const auto has = [&](char c) { return string.find(c) != std::string_view::npos; };
    const char quote = has('\'') && !has('"') ? '"' : '\'';
    std::string result(1, quote);
    for (const char c : string) {
        if (const std::size_t which = std::string_view("\n\r\t\\").find(c);
            which != std::string::npos) {
            result += {'\\', "nrt\\"[which]};
        } else if (c == 0x7F || (c & 0xE0) == 0) {
            result += "\\x" + format_number(std::int64_t{c}, "02x");
        } else {
            result += c == quote ? text('\\', c) : text(c);
        }
    }
    return result + quote;
}

std::string scalar_repr(const HostArray& scalar) {
    const std::string digits = array_text(scalar);
    if (scalar.dtype == DType::boolean) {
        return text("np.", digits, '_');
    }
    return text("np.", scalar.dtype, digits[0] == '(' ? digits : text('(', digits, ')'));
}

std::string object_repr(const Value& value) {
    if (const auto* object = value.as_object<DTypeObject>()) {
        return text("dtype('", object->dtype(), "')");
    }
    if (const auto* type = value.as_object<ScalarType>()) {
        const std::string& path = type->path();
        return text("<class '", path.starts_with("np.") ? "numpy" + path.substr(2) : path, "'>");
    }
    if (const auto* range = value.as<Range>()) {
        return text("range(", range->start, ", ", range->stop,
                    range->step == 1 ? "" : text(", ", range->step), ')');
    }
    if (!value.is<None>() && !value.is<Ellipsis>()) {
        refuse("cannot print ", value.description());
    }
    return value.is<None>() ? "None" : "Ellipsis";
}

std::string repr(const Value& value, int depth = 0) {
    if (const auto* scalar = value.as<Scalar>()) {
        return number_text(scalar->read());
    }
    if (const auto* string = value.as<std::string>()) {
        return string_repr(*string);
    }
    if (const auto* array = value.as<Array>()) {
        return array->is_scalar() ? scalar_repr(to_host(*array)) : array_repr(to_host(*array));
    }
    if (value.items() == nullptr) {
        return object_repr(value);
    }
    require_shallow(depth);
    std::vector<std::string> items;
    for (const Value& item : *value.items()) {
        items.push_back(repr(item, depth + 1));
    }
    return value.is<List>() ? text('[', joined(items), ']')
                            : text('(', joined(items), items.size() == 1 ? ",)" : ")");
}

std::string str(const Value& value) {
    if (const auto* string = value.as<std::string>()) {
        return *string;
    }
    if (const auto* array = value.as<Array>()) {
        return array_text(to_host(*array));
    }
    const auto* object = value.as_object<DTypeObject>();
    return object != nullptr ? text(object->dtype()) : repr(value);
}

std::string string_argument(const Call& call, std::string_view name, const char* fallback) {
    if (call.has(name) && !call[name].is<std::string>()) {
        refuse("'", name, "' must be a string, not ", call[name].description());
    }
    return call.has(name) ? *call[name].as<std::string>() : fallback;
}

// Output is always flushed, so `flush` holds either way.
Value print(const Call& call) {
    std::vector<std::string> words(call.rest().size());
    std::ranges::transform(call.rest(), words.begin(), str);
    session().print(joined(words, string_argument(call, "sep", " ")) +
                    string_argument(call, "end", "\n"));
    return {};
}

// Takes one conversion, such as "-8.3f", from the front of `rest`.
std::string percent_field(std::string_view& rest, const Value& value) {
    const std::string_view flags = rest.substr(0, rest.find_first_not_of("-+ #0"));
    const std::size_t end = rest.find_first_not_of("0123456789.", flags.size());
    const char type = end != std::string_view::npos ? rest[end] : ' ';
    if (std::string_view("dieEfFgGoxXsr").find(type) == std::string_view::npos) {
        refuse("this % format is not supported; use an f-string");
    }
    const std::string size(rest.substr(flags.size(), end - flags.size()));
    rest.remove_prefix(end + 1);
    const auto flag = [&](std::string_view c) { return flags.find(c) != flags.npos ? c : ""; };
    const bool is_left = !flag("-").empty();
    if (type == 's' || type == 'r') {
        return formatted(value, type, (is_left ? "<" : ">") + size);
    }
    const bool is_decimal = type == 'd' || type == 'i';
    const Number number = to_scalar(value).read();
    return format_number(is_decimal ? number_int(number, {}) : number,
                         text(is_left ? "<" : "", flag("+").empty() ? flag(" ") : "+", flag("#"),
                              is_left ? "" : flag("0"), size, is_decimal ? 'd' : type));
}

// One field of str.format, without its braces.
std::string brace_field(std::string_view field, const Values& arguments, std::size_t& next) {
    const std::size_t colon = std::min(field.find(':'), field.size());
    std::size_t position = next++;
    const std::string_view number = field.substr(0, colon);
    const char* const end = number.data() + number.size();
    if (std::from_chars(number.data(), number.data() + number.size(), position).ptr != end ||
        position >= arguments.size()) {
        refuse("no argument matches the field {", field, "}; use an f-string");
    }
    return formatted(arguments[position], 0,
                     std::string(field.substr(std::min(colon + 1, field.size()))));
}

Value brace_formatted(const Call& call) {
    const std::string pattern = string_argument(call, "string", "");
    std::string_view rest = pattern;
    std::string result;
    std::size_t next = 0;
    while (!rest.empty()) {
        const bool is_doubled = rest.starts_with("{{") || rest.starts_with("}}");
        if (is_doubled || (rest[0] != '{' && rest[0] != '}')) {
            result += rest[0];
            rest.remove_prefix(is_doubled ? 2 : 1);
            continue;
        }
        const std::size_t end = rest.find('}');
        if (end == 0 || end == std::string_view::npos) {
            refuse("the braces of this format do not match; write {{ or }} for a brace");
        }
        result += brace_field(rest.substr(1, end - 1), call.rest(), next);
        rest.remove_prefix(end + 1);
    }
    return result;
}

}  // namespace

std::string formatted(const Value& value, char conversion, const std::string& format) {
    if (conversion != 0 || value.is<std::string>()) {
        return format_string(conversion == 'r' ? repr(value) : str(value), format);
    }
    if (value.is<Scalar>() || (value.is<Array>() && value.as<Array>()->rank() == 0)) {
        return format_number(to_scalar(value).read(), format);
    }
    if (!format.empty()) {
        refuse("a format applies to one number, not ", value.description(),
               "; index it, or print np.round(a, 3)");
    }
    return str(value);
}

std::string percent_formatted(std::string_view pattern, const Value& arguments) {
    const Values values = arguments.is<Tuple>() ? *arguments.items() : Values{arguments};
    std::string result;
    std::size_t used = 0;
    while (!pattern.empty()) {
        if (pattern[0] != '%' || pattern.starts_with("%%")) {
            result += pattern[0];
            pattern.remove_prefix(pattern[0] == '%' ? 2 : 1);
        } else if (used++ < values.size()) {
            pattern.remove_prefix(1);
            result += percent_field(pattern, values[used - 1]);
        } else {
            break;
        }
    }
    if (used != values.size()) {
        refuse("this format does not have one % for each of its ", values.size(), " values");
    }
    return result;
}

void define_text(Registry& r) {
    r.function("print", "... sep? end? flush?", print);
    r.function("str", "object", [](const Call& call) { return str(call[0]); });
    r.function("repr", "object", [](const Call& call) { return repr(call[0]); });
    r.function("format", "value format_spec?", [](const Call& call) {
        return formatted(call[0], 0, string_argument(call, "format_spec", ""));
    });
    r.function("str.format", "string ...", brace_formatted);
}

}  // namespace gantry::lang::library
