#include "lang/library/call.hpp"

#include <algorithm>
#include <numeric>

#include "lang/library/dtypes.hpp"
#include "lang/library/registry.hpp"
#include "lang/library/term.hpp"

namespace gantry::lang::library {
namespace {

// Unlike Python's own functions, NumPy's take no bool for an axis or an extent.
std::int64_t strict_integer(const Value& value, std::string_view what) {
    if (value.is<Scalar>() && value.as<Scalar>()->kind() == NumberKind::boolean) {
        refuse(what, " must be an integer, not a bool; to set a flag, give its keyword");
    }
    return to_integer(value, what);
}

}  // namespace

Signature::Signature(std::string_view written) {
    bool by_keyword_only = false;
    for (const std::string_view word : words_of(written)) {
        if (word == "*" || word == "...") {
            by_keyword_only = true;
            takes_rest = word == "...";
            continue;
        }
        names.push_back(word.substr(0, word.find('?')));
        required += word.ends_with('?') ? 0 : 1;
        positional += by_keyword_only ? 0 : 1;
    }
}

Call::Call(std::string_view function, const Signature& signature, Arguments arguments)
    : function_(function), signature_(signature), values_(signature.names.size()) {
    const auto& names = signature.names;
    if (arguments.positional.size() > signature.positional && !signature.takes_rest) {
        refuse("too many arguments for ", function, "(", joined(names), ")");
    }
    for (std::size_t at = 0; at < arguments.positional.size(); ++at) {
        if (at < signature.positional) {
            values_[at] = std::move(arguments.positional[at]);
        } else {
            rest_.push_back(std::move(arguments.positional[at]));
        }
    }
    for (auto& [keyword, value] : arguments.keywords) {
        const auto name = std::ranges::find(names, keyword);
        if (name == names.end()) {
            refuse(function, " does not support the keyword '", keyword, "'; ",
                   names.empty() ? "remove it" : "it takes " + joined(names));
        }
        if (values_[name - names.begin()]) {
            refuse(function, " is given '", keyword, "' twice; remove one");
        }
        values_[name - names.begin()] = std::move(value);
    }
    for (std::size_t at = 0; at < signature.required; ++at) {
        if (!values_[at]) {
            refuse(function, " needs its argument '", names[at], "'");
        }
    }
}

const Value* Call::find(std::string_view name) const {
    const std::size_t at = std::ranges::find(signature_.names, name) - signature_.names.begin();
    return at < values_.size() && values_[at] ? &*values_[at] : nullptr;
}

const Value& Call::operator[](std::string_view name) const {
    static const Value none;
    const Value* value = find(name);
    return value != nullptr ? *value : none;
}

const Value& Call::either(std::string_view name, std::string_view other) const {
    if (given(name) && given(other)) {
        refuse(function_, " takes '", name, "' or '", other, "', not both");
    }
    return (*this)[given(name) ? name : other];
}

Array Call::array(std::string_view name) const { return to_ndarray((*this)[name]); }

std::int64_t Call::integer(std::string_view name, std::int64_t fallback) const {
    return has(name) ? to_integer((*this)[name], name) : fallback;
}

bool Call::flag(std::string_view name, bool fallback) const {
    return given(name) ? truth((*this)[name]) : fallback;
}

std::string_view Call::choice(std::string_view name,
                              std::initializer_list<std::string_view> words) const {
    if (!has(name)) {
        return *words.begin();
    }
    const auto* word = (*this)[name].as<std::string>();
    const auto* found = word != nullptr ? std::ranges::find(words, *word) : words.end();
    if (found == words.end()) {
        refuse(function_, " supports only these for '", name, "': \"", joined(words, "\", \""),
               '"');
    }
    return *found;
}

std::optional<DType> Call::dtype() const {
    return has("dtype") ? std::optional(to_dtype((*this)["dtype"])) : std::nullopt;
}

int Call::axis(std::string_view name, int rank, int fallback) const {
    return checked_axis(given(name) ? strict_integer((*this)[name], name) : fallback, rank);
}

Array to_ndarray(const Value& value) {
    const Array array = to_array(value);
    return array.is_scalar() ? Parts::of(array).array() : array;
}

bool is_sequence(const Value& value) {
    const auto* array = value.as<Array>();
    return value.items() != nullptr || value.is<Range>() || (array != nullptr && array->rank() > 0);
}

std::vector<std::int64_t> to_integers(const Value& value, std::string_view what) {
    std::vector<std::int64_t> integers;
    for (const Value& item : is_sequence(value) ? unpack(value) : Values{value}) {
        integers.push_back(strict_integer(item, what));
    }
    return integers;
}

Shape to_shape(const Value& value) {
    const Shape shape = to_integers(value, "an extent");
    element_count(shape);
    return shape;
}

int checked_axis(std::int64_t axis, int rank) {
    if (axis < -rank || axis >= rank) {
        refuse("axis ", axis, " is out of range for an array with ", rank,
               rank == 1 ? " dimension" : " dimensions");
    }
    return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::vector<int> to_axes(const Value& value, int rank) {
    std::vector<int> axes;
    if (value.is<None>()) {
        axes.resize(rank);
        std::iota(axes.begin(), axes.end(), 0);
        return axes;
    }
    for (const std::int64_t written : to_integers(value, "an axis")) {
        const int axis = checked_axis(written, rank);
        if (std::ranges::count(axes, axis) > 0) {
            refuse("axis ", axis, " is named twice; name it once");
        }
        axes.push_back(axis);
    }
    return axes;
}

}  // namespace gantry::lang::library
