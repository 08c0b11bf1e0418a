#include <algorithm>
#include <utility>

#include "lang/interpreter/on_host.hpp"

namespace gantry::lang {

// It cannot call itself, so it needs only one set of variables.
class Interpreter::Function final : public Object {
public:
    Function(Interpreter& interpreter, const tree::Def& def)
        : interpreter_(interpreter), def_(def) {
        for (const auto& parameter : def.parameters) {
            defaults_.push_back(parameter.default_value
                                    ? Variable(interpreter.evaluate(*parameter.default_value))
                                    : std::nullopt);
        }
        for (const NameId name : locals_of(def)) {
            locals_.push_back({name});
        }
    }

    [[nodiscard]] std::string description() const override {
        return "the function " + spelled(def_.name);
    }

    Value call(Arguments arguments) override {
        return inside([&] {
            bind(std::move(arguments));
            bind_defaults();
            return interpreter_.execute(def_.body) == Flow::leave_function
                       ? std::exchange(interpreter_.returned_, {})
                       : Value();
        });
    }

    bool call_on_host(Element& first, std::span<const Element> rest) override {
        const auto& parameters = def_.parameters;
        if (rest.size() >= parameters.size()) {
            return false;
        }
        return inside([&] {
            for (std::size_t position = 0; position <= rest.size(); ++position) {
                interpreter_.on_host_->set(parameters[position].name,
                                           position == 0 ? first : rest[position - 1]);
            }
            bind_defaults();
            return interpreter_.on_host_->evaluate_body(def_.body, first);
        });
    }

private:
    struct Local {
        NameId name;
        Variable variable;
    };

    // Runs `body` with the function's names standing for its own variables. An error ends the whole
    // run, so nothing needs restoring after one.
    template <typename Body>
    std::invoke_result_t<Body> inside(const Body& body) {
        constexpr int deepest = 100;
        Function* const caller = interpreter_.running_;
        if (depth_ != 0) {
            refuse(description(), " calls itself, which is not supported; write it as a loop");
        }
        depth_ = caller != nullptr ? caller->depth_ + 1 : 1;
        if (depth_ > deepest) {
            refuse("calls may nest ", deepest, " deep; call these functions one after another");
        }
        const Place place = interpreter_.session_.place();
        switch_to(this);
        auto result = body();
        switch_to(caller);
        interpreter_.session_.move_to(place);
        for (Local& local : locals_) {
            local.variable.reset();
        }
        depth_ = 0;
        return result;
    }

    void switch_to(Function* next) const {
        if (Function* last = std::exchange(interpreter_.running_, next)) {
            for (const Local& local : last->locals_) {
                interpreter_.places_[local.name] = &interpreter_.globals_[local.name];
            }
        }
        if (next != nullptr) {
            for (Local& local : next->locals_) {
                interpreter_.places_[local.name] = &local.variable;
            }
        }
    }

    [[nodiscard]] const std::string& spelled(NameId name) const {
        return interpreter_.module_.names[name];
    }

    void bind(Arguments arguments) const {
        const auto& parameters = def_.parameters;
        if (arguments.positional.size() > parameters.size()) {
            refuse(description(), " takes ", parameters.size(), " arguments, not ",
                   arguments.positional.size());
        }
        for (std::size_t position = 0; position < arguments.positional.size(); ++position) {
            interpreter_.variable(parameters[position].name) =
                std::move(arguments.positional[position]);
        }
        for (auto& keyword : arguments.keywords) {
            const auto parameter = std::ranges::find(
                parameters, keyword.first, [&](const auto& known) { return spelled(known.name); });
            if (parameter == parameters.end()) {
                refuse(description(), " has no argument named '", keyword.first, "'");
            }
            Variable& variable = interpreter_.variable(parameter->name);
            if (variable) {
                refuse(description(), " is given '", keyword.first, "' twice");
            }
            variable = std::move(keyword.second);
        }
    }

    void bind_defaults() const {
        for (std::size_t position = 0; position < defaults_.size(); ++position) {
            const NameId name = def_.parameters[position].name;
            if (Variable& variable = interpreter_.variable(name); !variable) {
                if (!defaults_[position]) {
                    refuse(description(), " needs the argument '", spelled(name), "'");
                }
                variable = defaults_[position];
            }
        }
    }

    Interpreter& interpreter_;
    const tree::Def& def_;
    std::vector<Variable> defaults_;
    std::vector<Local> locals_;
    int depth_ = 0;  // Of calls, while it runs.
};

Value Interpreter::define(const tree::Def& def) {
    return ObjectPtr(std::make_shared<Function>(*this, def));
}

}  // namespace gantry::lang
