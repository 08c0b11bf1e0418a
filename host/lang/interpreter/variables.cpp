#include <utility>

#include "lang/interpreter/on_host.hpp"
#include "lang/library/indexing.hpp"
#include "lang/library/library.hpp"
#include "lang/values/conversion.hpp"

namespace gantry::lang {

const Value* Interpreter::find(NameId name) {
    if (const Variable& held = variable(name)) {
        return &*held;
    }
    if (is_local(name)) {
        return nullptr;
    }
    if (!builtins_[name]) {
        builtins_[name] = library::builtin(module_.names[name]);
    }
    return builtins_[name] ? &*builtins_[name] : nullptr;
}

Value Interpreter::read(const tree::Expression& expression, NameId name) {
    if (Variable& held = variable(name);
        held && !keeps_values_ && liveness_.last_reads.contains(&expression)) {
        return *std::exchange(held, std::nullopt);
    }
    const Value* value = find(name);
    if (value == nullptr) {
        session_.move_to(expression.place);
        refuse("'", module_.names[name], "' is read before it is set",
               is_local(name) ? "; a function that assigns to a name has its own variable of that "
                                "name, so pass the outer one as an argument"
                              : "");
    }
    return *value;
}

const Value& Interpreter::borrow(const tree::Expression& expression, Value& holder) {
    const auto* name = std::get_if<tree::Name>(&expression.form);
    if (name != nullptr && variable(name->id) && !liveness_.last_reads.contains(&expression)) {
        return *variable(name->id);
    }
    return holder = evaluate(expression);
}

void Interpreter::drop(const Names& names) {
    for (const NameId name : names) {
        variable(name).reset();
    }
}

void Interpreter::assign(const tree::Expression& target, Value value) {
    if (const auto* name = std::get_if<tree::Name>(&target.form)) {
        variable(name->id) = std::move(value);
    } else if (const auto* subscript = std::get_if<tree::Subscript>(&target.form)) {
        Value holder;
        const Value& object = borrow(*subscript->object, holder);
        const Value index = evaluate(*subscript->index);
        session_.move_to(target.place);
        library::assign_subscript(object, index, value);
    } else if (const auto* attribute = std::get_if<tree::Attribute>(&target.form)) {
        const Value object = evaluate(*attribute->object);
        session_.move_to(target.place);
        library::set_attribute(object, attribute->name, value);
    } else {
        const tree::Expressions& targets = std::get<tree::Tuple>(target.form).items;
        session_.move_to(target.place);
        if (const std::int64_t length = length_of(value); length != std::ssize(targets)) {
            refuse("there are ", targets.size(), " names to assign to, but ", value.description(),
                   " with ", length, " items");
        }
        // Only a tuple cannot change meanwhile.
        const Value tuple = value.is<Tuple>() ? std::move(value) : Value::tuple(unpack(value));
        const Values& items = *tuple.items();
        for (std::size_t position = 0; position < items.size(); ++position) {
            if (Element element;
                session_.works_on_host() && find_element(items[position], element)) {
                on_host_->assign(targets[position], element);
            } else {
                assign(targets[position], items[position]);
            }
        }
    }
}

}  // namespace gantry::lang
