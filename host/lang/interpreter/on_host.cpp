#include "lang/interpreter/on_host.hpp"

#include <boost/container/static_vector.hpp>

#include "lang/interpreter/visit.hpp"
#include "lang/library/plain_arithmetic.hpp"
#include "lang/library/registry.hpp"

namespace gantry::lang {
namespace {

// In one call, or in one assignment of a tuple.
constexpr std::size_t most_elements = 6;
using FewElements = boost::container::static_vector<Element, most_elements>;

bool sets_one_name(const tree::Statement& statement) {
    if (const auto* assignment = std::get_if<tree::Assign>(&statement.form)) {
        return assignment->targets.size() == 1 &&
               std::holds_alternative<tree::Name>(assignment->targets[0].form);
    }
    const auto* update = std::get_if<tree::AugmentedAssign>(&statement.form);
    return update != nullptr && std::holds_alternative<tree::Name>(update->target.form);
}

}  // namespace

Interpreter::OnHost::OnHost(Interpreter& interpreter)
    : interpreter_(interpreter),
      places_(interpreter.places_.data()),
      calculator_(library::calculator()),
      len_(*library::registry().find("len")->as<ObjectPtr>()) {}

bool Interpreter::OnHost::evaluate_binary(BinaryOperator op, const tree::Expression& left,
                                          const tree::Expression& right, Place place,
                                          Element& result) {
    Element other;
    if (!evaluate(left, result) || !evaluate(right, other)) {
        return false;
    }
    if (library::plain_arithmetic(op, result, other)) {
        return true;
    }
    interpreter_.session_.move_to(place);
    return calculator_.binary(op, result, other);
}

bool Interpreter::OnHost::evaluate_located(const tree::Expression& expression, Element& result) {
    Cursor cursor;
    return locate(expression, cursor) && cursor.read(result);
}

bool Interpreter::OnHost::evaluate_rare(const tree::Expression& expression, Element& result) {
    const auto& form = expression.form;
    if (const auto* call = std::get_if<tree::Call>(&form)) {
        return evaluate_call(*call, expression.place, result);
    }
    if (const auto* logical = std::get_if<tree::Logical>(&form)) {
        return evaluate(*logical->left, result) &&
               (result.is_true() != logical->is_and || evaluate(*logical->right, result));
    }
    if (const auto* choice = std::get_if<tree::Conditional>(&form)) {
        return evaluate(*choice->condition, result) &&
               evaluate(result.is_true() ? *choice->if_true : *choice->if_false, result);
    }
    if (const auto* chain = std::get_if<tree::ComparisonChain>(&form)) {
        return evaluate_chain(*chain, expression.place, result);
    }
    if (std::holds_alternative<tree::Attribute>(form)) {
        return evaluate_located(expression, result);
    }
    const auto* unary = std::get_if<tree::Unary>(&form);
    if (unary == nullptr || !evaluate(*unary->operand, result)) {
        return false;
    }
    interpreter_.session_.move_to(expression.place);
    return calculator_.unary(unary->op, result);
}

bool Interpreter::OnHost::evaluate_length(const tree::Expression& sequence, Element& result) {
    Cursor cursor;
    const Value* value = locate(sequence, cursor) ? cursor.value() : nullptr;
    const Array* array = value != nullptr ? value->as<Array>() : nullptr;
    if (array != nullptr ? array->rank() == 0 : value == nullptr || value->items() == nullptr) {
        return false;
    }
    result.set_python(length_of(*value));
    return true;
}

bool Interpreter::OnHost::evaluate_chain(const tree::ComparisonChain& chain, Place place,
                                         Element& result) {
    for (std::size_t link = 0; link < chain.operators.size(); ++link) {
        if (!evaluate_binary(chain.operators[link], chain.operands[link], chain.operands[link + 1],
                             place, result)) {
            return false;
        }
        if (!result.is_true()) {
            break;
        }
    }
    return true;
}

bool Interpreter::OnHost::evaluate_call(const tree::Call& call, Place place, Element& result) {
    const std::size_t count = call.arguments.size();
    Cursor function;
    if (count == 0 || count > most_elements || !call.keywords.empty() ||
        !locate(*call.function, function) || function.value() == nullptr ||
        !function.value()->is<ObjectPtr>()) {
        return false;
    }
    Object& object = **function.value()->as<ObjectPtr>();
    if (&object == len_.get()) {
        return count == 1 && evaluate_length(call.arguments[0], result);
    }
    if (!evaluate(call.arguments[0], result)) {
        return false;
    }
    FewElements others;
    for (const tree::Expression& argument : std::span(call.arguments).subspan(1)) {
        if (!evaluate(argument, others.emplace_back())) {
            return false;
        }
    }
    interpreter_.session_.move_to(place);
    return object.call_on_host(result, {others.data(), others.size()});
}

bool Interpreter::OnHost::locate_part(const tree::Expression& expression, Cursor& cursor) {
    if (const auto* attribute = std::get_if<tree::Attribute>(&expression.form)) {
        return locate(*attribute->object, cursor) &&
               locate_member(*attribute, expression.place, cursor);
    }
    const auto* subscript = std::get_if<tree::Subscript>(&expression.form);
    if (subscript == nullptr || !locate(*subscript->object, cursor) ||
        (std::holds_alternative<tree::Tuple>(subscript->index->form) && !cursor.is_at_array())) {
        return false;
    }
    const auto entries = entries_of(*subscript);
    Element index;
    for (const tree::Expression& entry : entries) {
        if (!evaluate(entry, index) || !cursor.step(index)) {
            return false;
        }
    }
    return !entries.empty();
}

bool Interpreter::OnHost::locate_member(const tree::Attribute& attribute, Place place,
                                        Cursor& cursor) {
    const ObjectPtr* owner = cursor.value() != nullptr ? cursor.value()->as<ObjectPtr>() : nullptr;
    if (owner == nullptr) {
        return false;
    }
    Member& member = members_[&attribute];
    if (member.module != *owner) {
        if (cursor.value()->as_object<library::Named>() == nullptr) {
            return false;
        }
        interpreter_.session_.move_to(place);
        member = {*owner, (*owner)->attribute(attribute.name)};
    }
    cursor = Cursor(member.value);
    return true;
}

void Interpreter::OnHost::assign(const tree::Expression& target, const Element& element) {
    if (const auto* name = std::get_if<tree::Name>(&target.form)) {
        set(name->id, element);
        return;
    }
    Cursor cursor;
    const bool is_located = locate(target, cursor);
    interpreter_.session_.move_to(target.place);
    if (!is_located || !cursor.write(element)) {
        interpreter_.assign(target, lang::value_of(element));
    }
}

bool Interpreter::OnHost::assign_each(const tree::Expressions& targets,
                                      const tree::Expression& values) {
    const auto* tuple = std::get_if<tree::Tuple>(&values.form);
    if (tuple == nullptr || tuple->items.size() != targets.size() ||
        targets.size() > most_elements) {
        return false;
    }
    FewElements elements;
    for (const tree::Expression& item : tuple->items) {
        if (!evaluate(item, elements.emplace_back())) {
            return false;
        }
    }
    for (std::size_t position = 0; position < targets.size(); ++position) {
        assign(targets[position], elements[position]);
    }
    return true;
}

bool Interpreter::OnHost::append(const tree::Call& call) {
    const auto* method = std::get_if<tree::Attribute>(&call.function->form);
    Cursor list;
    Element item;
    if (method == nullptr || method->name != "append" || call.arguments.size() != 1 ||
        !call.keywords.empty() || !locate(*method->object, list) || list.value() == nullptr ||
        !list.value()->is<List>() || !evaluate(call.arguments[0], item)) {
        return false;
    }
    interpreter_.session_.move_to(call.function->place);
    list.value()->as<List>()->append(lang::value_of(item));
    return true;
}

bool Interpreter::OnHost::perform(const tree::Statement& statement) {
    Element element;
    if (const auto* update = std::get_if<tree::AugmentedAssign>(&statement.form)) {
        if (!evaluate_binary(update->op, update->target, update->value, statement.place, element)) {
            return false;
        }
        assign(update->target, element);
        return true;
    }
    if (const auto* assignment = std::get_if<tree::Assign>(&statement.form)) {
        const tree::Expressions& targets = assignment->targets;
        if (const auto* tuple = std::get_if<tree::Tuple>(&targets[0].form)) {
            return targets.size() == 1 && assign_each(tuple->items, assignment->value);
        }
        if (!evaluate(assignment->value, element)) {
            return false;
        }
        for (const tree::Expression& target : targets) {
            assign(target, element);
        }
        return true;
    }
    const auto* expression = std::get_if<tree::Evaluate>(&statement.form);
    const auto* call =
        expression != nullptr ? std::get_if<tree::Call>(&expression->value.form) : nullptr;
    return call != nullptr && append(*call);
}

bool Interpreter::OnHost::evaluate_body(const tree::Block& body, Element& result) {
    return run_body(body, result) == Outcome::returned;
}

auto Interpreter::OnHost::run_body(const tree::Block& body, Element& result) -> Outcome {
    for (const tree::Statement& statement : body) {
        if (const auto* last = std::get_if<tree::Return>(&statement.form)) {
            return last->value && evaluate(*last->value, result) ? Outcome::returned
                                                                 : Outcome::gave_up;
        }
        Outcome outcome = Outcome::gave_up;
        if (const auto* branch = std::get_if<tree::If>(&statement.form)) {
            if (evaluate(branch->condition, result)) {
                outcome = run_body(result.is_true() ? branch->body : branch->otherwise, result);
            }
        } else if (sets_one_name(statement) && perform(statement)) {
            outcome = Outcome::went_on;
        }
        if (outcome != Outcome::went_on) {
            return outcome;
        }
    }
    return Outcome::went_on;
}

}  // namespace gantry::lang
