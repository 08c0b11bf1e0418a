#include "lang/library/registry.hpp"

#include <algorithm>

#include "base/nearest.hpp"
#include "lang/library/advice.hpp"
#include "lang/library/dtypes.hpp"
#include "lang/library/library.hpp"
#include "lang/values/element.hpp"

namespace gantry::lang::library {
namespace {

class BoundMethod : public Object {
public:
    BoundMethod(Value self, ObjectPtr function)
        : self_(std::move(self)), function_(std::move(function)) {}

    [[nodiscard]] std::string description() const override {
        return "a method, which needs () after it";
    }
    Value call(Arguments arguments) override {
        arguments.positional.insert(arguments.positional.begin(), self_);
        return function_->call(std::move(arguments));
    }

private:
    Value self_;
    ObjectPtr function_;
};

Registry complete_registry() {
    Registry r;
    for (const std::string_view module :
         words_of("np np.fft np.linalg np.random math scipy scipy.special")) {
        r.value(module, std::make_shared<Named>(std::string(module)));
    }
    for (const auto define :
         {define_builtins, define_counting, define_creation, define_dtypes, define_elementwise,
          define_fft, define_joining, define_math, define_methods, define_padding, define_products,
          define_random, define_reductions, define_scans, define_sorting, define_statistics,
          define_text, define_ufuncs, define_views}) {
        define(r);
    }
    return r;
}

Value entry(const std::string& path) {
    const Value* value = registry().find(path);
    if (value == nullptr) {
        refuse(path, " is not supported; ", registry().advice_for(path));
    }
    return *value;
}

// A ufunc has given its result the shape and type of `out` by now. For any other function NumPy
// would compute in the type of `out`, so that must be the result's own.
Value written_out(const Call& call, const Array& result) {
    Array out = out_array(call);
    if (out.shape() != result.shape() || out.dtype() != result.dtype()) {
        refuse(call.function(), " gives ", Value(result).description(), ", but 'out' is ",
               Value(out).description(), "; write out[...] = ", call.function(), "(...)");
    }
    out.assign(result);
    return out;
}

}  // namespace

Shortcut shortcut_to(NumberFunction function, std::size_t count) {
    return [function, count](Element& first, std::span<const Element> rest) {
        if (rest.size() + 1 != count) {
            return false;
        }
        first.set_python(function(first.number(), (rest.empty() ? first : rest[0]).number()));
        return true;
    };
}

Value Named::attribute(const std::string& name) { return entry(path_ + '.' + name); }

Value Function::call(Arguments arguments) {
    const Call call(path(), signature_, std::move(arguments));
    const Value result = body_(call);
    return call.has("out") ? written_out(call, to_array(result)) : result;
}

void Registry::value(std::string_view paths, const Value& value) {
    for (const std::string_view path : words_of(paths)) {
        entries_.emplace(path, value);
    }
}

void Registry::function(std::string_view paths, std::string_view signature, Body body,
                        Shortcut shortcut) {
    const std::string first(paths.substr(0, paths.find(' ')));
    value(paths,
          std::make_shared<Function>(first, signature, std::move(body), std::move(shortcut)));
}

const Value* Registry::find(const std::string& path) const {
    const auto found = entries_.find(path);
    return found != entries_.end() ? &found->second : nullptr;
}

Value Registry::method(const Value& self, std::string_view type, const std::string& name) const {
    const std::string path = std::string(type) + '.' + name;
    const Value* function = find(path);
    if (function == nullptr) {
        refuse("'.", name, "' is not supported on ", self.description(), "; ", advice_for(path));
    }
    return std::make_shared<BoundMethod>(self, *function->as<ObjectPtr>());
}

std::string Registry::advice_for(const std::string& path) const {
    if (const std::string_view advice = known_advice(path); !advice.empty()) {
        return std::string(advice);
    }
    const std::size_t last = path.rfind('.') + 1;
    std::vector<std::string_view> siblings;
    for (const auto& [known, value] : entries_) {
        if (known.rfind('.') + 1 == last && known.compare(0, last, path, 0, last) == 0) {
            siblings.push_back(std::string_view(known).substr(last));
        }
    }
    std::ranges::sort(siblings);
    if (const auto nearest = nearest_word(path.substr(last), siblings); !nearest.empty()) {
        return text("did you mean '", nearest, "'?");
    }
    return "docs/language.md lists what is";
}

const Registry& registry() {
    static const Registry complete = complete_registry();
    return complete;
}

std::vector<std::string_view> words_of(std::string_view spaced) {
    std::vector<std::string_view> words;
    while (!spaced.empty()) {
        words.push_back(spaced.substr(0, spaced.find(' ')));
        spaced.remove_prefix(std::min(words.back().size() + 1, spaced.size()));
    }
    return words;
}

std::optional<Value> builtin(const std::string& name) {
    const Value* value = name != "math" && name != "scipy" ? registry().find(name) : nullptr;
    return value != nullptr ? std::optional(*value) : std::nullopt;
}

std::string unknown_name_problem(const std::string& name) {
    const std::string problem = text("the name '", name, "' is not defined; ");
    if (const std::string_view advice = known_advice(name); !advice.empty()) {
        return text(problem, advice);
    }
    if (registry().find("np." + name) != nullptr && name.size() > 2) {
        return text(problem, "did you mean np.", name, "?");
    }
    return problem + "assign it first, or name it in the job's \"inputs\" or \"params\"";
}

Value imported(const std::string& path) {
    return entry(path.starts_with("numpy") ? "np" + path.substr(5) : path);
}

}  // namespace gantry::lang::library
