// Everything that a program can name, by its full path: "len", "np.fft.rfft", "math.pi". Methods
// are functions under their type's name, such as "array.sum", and take the object first.
#pragma once

#include <unordered_map>

#include "lang/library/call.hpp"

namespace gantry::lang::library {

// A module, function or type. Its attributes are the registry's entries below its path.
class Named : public Object {
public:
    explicit Named(std::string path) : path_(std::move(path)) {}

    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] std::string description() const override { return path_; }
    Value attribute(const std::string& name) override;

private:
    std::string path_;
};

using Body = std::function<Value(const Call&)>;
// See Object::call_on_host.
using Shortcut = std::function<bool(Element& first, std::span<const Element> rest)>;
// For a function that is `function` of `count` numbers, whether Python's or NumPy's.
Shortcut shortcut_to(NumberFunction function, std::size_t count = 1);

// If it has a parameter `out`, the body's result is also written there.
class Function : public Named {
public:
    Function(std::string path, std::string_view signature, Body body, Shortcut shortcut)
        : Named(std::move(path)),
          signature_(signature),
          body_(std::move(body)),
          shortcut_(std::move(shortcut)) {}

    [[nodiscard]] std::string description() const override { return "the function " + path(); }
    Value call(Arguments arguments) override;
    bool call_on_host(Element& first, std::span<const Element> rest) override {
        return shortcut_ && shortcut_(first, rest);
    }

private:
    Signature signature_;
    Body body_;
    Shortcut shortcut_;
};

class Registry {
public:
    // `paths` holds one or more, with spaces between.
    void value(std::string_view paths, const Value& value);
    // `signature` must be a literal.
    void function(std::string_view paths, std::string_view signature, Body body,
                  Shortcut shortcut = {});

    [[nodiscard]] const Value* find(const std::string& path) const;
    // The method `name` of `self`, whose type's entries are below `type`.
    [[nodiscard]] Value method(const Value& self, std::string_view type,
                               const std::string& name) const;
    // What to write instead of a path that is not here.
    [[nodiscard]] std::string advice_for(const std::string& path) const;

private:
    std::unordered_map<std::string, Value> entries_;
};

const Registry& registry();

std::vector<std::string_view> words_of(std::string_view spaced);

// Each topic's part of the registry.
void define_builtins(Registry& r);
void define_counting(Registry& r);
void define_creation(Registry& r);
void define_dtypes(Registry& r);
void define_elementwise(Registry& r);
void define_fft(Registry& r);
void define_joining(Registry& r);
void define_math(Registry& r);
void define_methods(Registry& r);
void define_padding(Registry& r);
void define_products(Registry& r);
void define_random(Registry& r);
void define_reductions(Registry& r);
void define_scans(Registry& r);
void define_sorting(Registry& r);
void define_statistics(Registry& r);
void define_text(Registry& r);
void define_ufuncs(Registry& r);
void define_views(Registry& r);

}  // namespace gantry::lang::library
