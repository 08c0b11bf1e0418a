#include <algorithm>
#include <utility>

#include "lang/interpreter/interpreter.hpp"

namespace gantry::lang {

class Interpreter::Function final : public Object {
public:
    Function(Interpreter& interpreter, const tree::Def& def)
        : interpreter_(interpreter), def_(def), locals_(locals_of(def)) {
        for (const auto& parameter : def.parameters) {
            defaults_.push_back(parameter.default_value
                                    ? Variable(interpreter.evaluate(*parameter.default_value))
                                    : std::nullopt);
        }
    }

    [[nodiscard]] std::string description() const override {
        return "the function " + spelled(def_.name);
    }

    Value call(Arguments arguments) override {
        if (is_running_) {
            refuse(description(), " calls itself, which is not supported; write it as a loop");
        }
        Frame& frame = next_frame();
        for (const NameId name : locals_) {
            frame.is_local[name] = 1;
        }
        bind(std::move(arguments), frame.variables);

        // An error ends the whole run, so nothing needs restoring after one.
        const Place call_place = interpreter_.session_.place();
        Frame* const caller = std::exchange(interpreter_.frame_, &frame);
        ++interpreter_.call_depth_;
        is_running_ = true;
        interpreter_.execute(def_.body);
        is_running_ = false;
        --interpreter_.call_depth_;
        interpreter_.frame_ = caller;
        interpreter_.session_.move_to(call_place);
        for (const NameId name : locals_) {
            frame.is_local[name] = 0;
            frame.variables[name].reset();
        }
        return std::exchange(frame.result, {});
    }

private:
    [[nodiscard]] Frame& next_frame() const {
        constexpr std::size_t deepest = 100;
        if (interpreter_.call_depth_ == deepest) {
            refuse("calls may nest ", deepest, " deep; call these functions one after another");
        }
        if (interpreter_.call_depth_ == interpreter_.call_frames_.size()) {
            interpreter_.call_frames_.emplace_back(interpreter_.module_.names.size());
        }
        return interpreter_.call_frames_[interpreter_.call_depth_];
    }

    [[nodiscard]] const std::string& spelled(NameId name) const {
        return interpreter_.module_.names[name];
    }

    void bind(Arguments arguments, std::vector<Variable>& variables) const {
        const auto& parameters = def_.parameters;
        if (arguments.positional.size() > parameters.size()) {
            refuse(description(), " takes ", parameters.size(), " arguments, not ",
                   arguments.positional.size());
        }
        for (std::size_t position = 0; position < arguments.positional.size(); ++position) {
            variables[parameters[position].name] = std::move(arguments.positional[position]);
        }
        for (auto& keyword : arguments.keywords) {
            const auto parameter = std::ranges::find(
                parameters, keyword.first, [&](const auto& known) { return spelled(known.name); });
            if (parameter == parameters.end()) {
                refuse(description(), " has no argument named '", keyword.first, "'");
            }
            if (variables[parameter->name]) {
                refuse(description(), " is given '", keyword.first, "' twice");
            }
            variables[parameter->name] = std::move(keyword.second);
        }
        for (std::size_t position = 0; position < parameters.size(); ++position) {
            Variable& variable = variables[parameters[position].name];
            if (!variable) {
                variable = defaults_[position];
            }
            if (!variable) {
                refuse(description(), " needs the argument '", spelled(parameters[position].name),
                       "'");
            }
        }
    }

    Interpreter& interpreter_;
    const tree::Def& def_;
    NameSet locals_;
    std::vector<Variable> defaults_;
    bool is_running_ = false;
};

Value Interpreter::define(const tree::Def& def) {
    return ObjectPtr(std::make_shared<Function>(*this, def));
}

}  // namespace gantry::lang
