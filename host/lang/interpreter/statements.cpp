#include <algorithm>
#include <utility>

#include "lang/interpreter/on_host.hpp"
#include "lang/library/indexing.hpp"
#include "lang/library/library.hpp"

namespace gantry::lang {
namespace {

bool is_view_of(const Value& part, const Value& whole) {
    const auto* view = part.as<Array>();
    const auto* array = whole.as<Array>();
    return view != nullptr && array != nullptr && !view->is_scalar() &&
           view->storage() == array->storage();
}

}  // namespace

using tree::Statement;

template <>
auto Interpreter::perform(const tree::Assign& form, const Statement& /*whole*/) -> Flow {
    if (form.targets.size() == 1 &&
        assign_through_mask(form.targets[0], std::nullopt, form.value)) {
        return Flow::onward;
    }
    Value value = evaluate(form.value);
    for (const tree::Expression& target : std::span(form.targets).first(form.targets.size() - 1)) {
        assign(target, value);
    }
    assign(form.targets.back(), std::move(value));
    return Flow::onward;
}

template <>
auto Interpreter::perform(const tree::AugmentedAssign& form, const Statement& whole) -> Flow {
    if (assign_through_mask(form.target, form.op, form.value)) {
        return Flow::onward;
    }
    const auto updated = [&](const Value& current) -> Value {
        const Value value = evaluate(form.value);
        session_.move_to(whole.place);
        return library::in_place(form.op, current, value);
    };
    if (const auto* subscript = std::get_if<tree::Subscript>(&form.target.form)) {
        Value holder;
        const Value& object = borrow(*subscript->object, holder);
        const Value index = evaluate(*subscript->index);
        session_.move_to(form.target.place);
        const Value result = updated(library::subscript(object, index));
        if (!is_view_of(result, object)) {
            session_.move_to(form.target.place);
            library::assign_subscript(object, index, result);
        }
    } else if (const auto* attribute = std::get_if<tree::Attribute>(&form.target.form)) {
        const Value object = evaluate(*attribute->object);
        session_.move_to(form.target.place);
        library::set_attribute(object, attribute->name,
                               updated(library::attribute(object, attribute->name)));
    } else {
        assign(form.target, updated(evaluate(form.target)));
    }
    return Flow::onward;
}

template <>
auto Interpreter::perform(const tree::Evaluate& form, const Statement& /*whole*/) -> Flow {
    evaluate(form.value);
    return Flow::onward;
}

template <>
auto Interpreter::perform(const tree::If& form, const Statement& /*whole*/) -> Flow {
    return execute(holds(form.condition) ? form.body : form.otherwise);
}

template <>
auto Interpreter::perform(const tree::For& form, const Statement& whole) -> Flow {
    return run_for(form, whole);
}

template <>
auto Interpreter::perform(const tree::While& form, const Statement& whole) -> Flow {
    return run_while(form, whole);
}

template <>
auto Interpreter::perform(const tree::Break& /*form*/, const Statement& /*whole*/) -> Flow {
    return Flow::leave_loop;
}

template <>
auto Interpreter::perform(const tree::Continue& /*form*/, const Statement& /*whole*/) -> Flow {
    return Flow::next_step;
}

template <>
auto Interpreter::perform(const tree::Return& form, const Statement& /*whole*/) -> Flow {
    returned_ = form.value ? evaluate(*form.value) : Value();
    return Flow::leave_function;
}

template <>
auto Interpreter::perform(const tree::Assert& form, const Statement& whole) -> Flow {
    if (!holds(form.condition)) {
        const std::string why =
            form.message ? ": " + library::formatted(evaluate(*form.message)) : "";
        throw PlacedError(Fault::check_failed, module_.source, whole.place, "assert failed" + why);
    }
    return Flow::onward;
}

template <>
auto Interpreter::perform(const tree::Def& form, const Statement& /*whole*/) -> Flow {
    Value function = define(form);
    if (const auto foreign = foreign_.find(module_.names[form.name]); foreign != foreign_.end()) {
        function = foreign->second(&function);
    }
    variable(form.name) = std::move(function);
    return Flow::onward;
}

template <>
auto Interpreter::perform(const tree::Import& form, const Statement& /*whole*/) -> Flow {
    variable(form.name) = library::imported(form.path);
    return Flow::onward;
}

auto Interpreter::execute(const tree::Block& block) -> Flow {
    if (drops_variables()) {
        drop(liveness_.dead_on_entry.at(&block));
    }
    for (const Statement& statement : block) {
        session_.move_to(statement.place);
        if (!session_.works_on_host() || !on_host_->perform(statement)) {
            const Flow flow = std::visit([&](const auto& form) { return perform(form, statement); },
                                         statement.form);
            if (flow != Flow::onward) {
                return flow;
            }
        }
        if (drops_variables()) {
            if (const auto dead = liveness_.dead_after.find(&statement);
                dead != liveness_.dead_after.end()) {
                drop(dead->second);
            }
        }
        session_.compute_if_backed_up();
    }
    return Flow::onward;
}

Interpreter::Interpreter(const Module& module, const Liveness& liveness,
                         const ForeignFunctions& foreign)
    : module_(module),
      liveness_(liveness),
      foreign_(foreign),
      session_(session()),
      globals_(module.names.size()),
      builtins_(module.names.size()),
      places_(module.names.size()),
      on_host_(std::make_unique<OnHost>(*this)) {
    std::ranges::transform(globals_, places_.begin(), [](Variable& global) { return &global; });
}

Interpreter::~Interpreter() = default;

NamedValues Interpreter::run(NamedValues given, const std::vector<std::string>& outputs) try {
    for (NameId name = 0; name < std::ssize(module_.names); ++name) {
        if (auto value = given.extract(module_.names[name])) {
            globals_[name] = std::move(value.mapped());
        } else if (const auto foreign = foreign_.find(module_.names[name]);
                   foreign != foreign_.end()) {
            globals_[name] = foreign->second(nullptr);
        }
    }
    // What is left is never named by the program, and may still be an output.
    std::erase_if(given,
                  [&](const auto& entry) { return !std::ranges::count(outputs, entry.first); });
    execute(module_.body);
    for (NameId name = 0; name < std::ssize(module_.names); ++name) {
        Variable last = std::exchange(globals_[name], std::nullopt);
        if (last && std::ranges::count(outputs, module_.names[name]) != 0) {
            given.emplace(module_.names[name], std::move(*last));
        }
    }
    return given;
} catch (const PlacedError&) {
    throw;
} catch (const Error& error) {
    if (error.fault() != Fault::bad_input) {
        throw;
    }
    throw PlacedError(error.fault(), module_.source, session_.place(), error.what());
}

}  // namespace gantry::lang
