#include "custom/formula.hpp"

#include <algorithm>

#include "base/nearest.hpp"
#include "lang/library/indexing.hpp"
#include "lang/library/library.hpp"
#include "lang/syntax/parser.hpp"
#include "lang/values/conversion.hpp"

namespace gantry::custom {
namespace {

namespace library = lang::library;
namespace tree = lang::tree;
using lang::Value;

constexpr std::string_view functions[] = {"len", "min", "max", "int"};

bool is_function(std::string_view name) { return std::ranges::count(functions, name) != 0; }

struct Evaluator {
    const lang::Module& module;
    const Call& call;

    [[nodiscard]] Value of(const tree::Expression& expression) const {
        return std::visit(*this, expression.form);
    }

    Value operator()(const tree::NumberLiteral& form) const { return lang::Scalar(form.value); }
    Value operator()(const tree::Name& form) const {
        const std::string& name = module.names[form.id];
        const Value* argument = call.argument(name);
        return argument != nullptr ? *argument : *library::builtin(name);
    }
    Value operator()(const tree::Attribute& form) const {
        return library::attribute(of(*form.object), form.name);
    }
    Value operator()(const tree::Subscript& form) const {
        return library::subscript(of(*form.object), of(*form.index));
    }
    Value operator()(const tree::Unary& form) const {
        return library::unary(form.op, of(*form.operand));
    }
    Value operator()(const tree::Binary& form) const {
        return library::binary(form.op, of(*form.left), of(*form.right));
    }
    Value operator()(const tree::Call& form) const {
        if (!form.keywords.empty()) {
            refuse("a keyword cannot be used here");
        }
        lang::Arguments arguments;
        for (const tree::Expression& argument : form.arguments) {
            arguments.positional.push_back(of(argument));
        }
        return library::call(of(*form.function), std::move(arguments));
    }
    Value operator()(const auto& /*other*/) const {
        refuse("only arithmetic, .size, .shape[i] and ", joined(functions), " can be used here");
    }
};

}  // namespace

Formula::Formula(const JsonNode& node, const Signature& signature)
    : place_(node.place()),
      module_(
          lang::parse({place_, node.is_string() ? node.as_string() : text(node.as_integer())})) {
    if (module_.body.size() != 1 || !std::holds_alternative<tree::Evaluate>(module_.body[0].form)) {
        node.refuse(R"(expected an integer, or an expression such as "n" or "x.shape[0]")");
    }
    std::vector<std::string_view> known(signature.size());
    std::ranges::transform(signature, known.begin(), &Parameter::name);
    for (const std::string& name : module_.names) {
        if (std::ranges::count(known, name) == 0 && !is_function(name)) {
            node.refuse("the kernel has no argument named ", name, "; ", suggestion(name, known));
        }
    }
}

std::int64_t Formula::value(const Call& call, std::int64_t least, std::int64_t most) const try {
    const Value result =
        Evaluator{module_, call}.of(std::get<tree::Evaluate>(module_.body[0].form).value);
    const std::int64_t number = lang::to_integer(result, "it");
    if (number < least || number > most) {
        refuse("it comes to ", number, ", and must be from ", least, " to ", most);
    }
    return number;
} catch (const Error& error) {
    fail(error.fault(), place_, ": ", error.what());
}

}  // namespace gantry::custom
