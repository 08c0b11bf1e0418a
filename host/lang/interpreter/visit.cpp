#include "lang/interpreter/visit.hpp"

namespace gantry::lang {
namespace {

using namespace tree;

// Hands each expression directly inside a form to `take`.
struct Children {
    const ExpressionVisitor& take;

    void all(const Expression& expression) const { take(expression); }
    void all(const Child& child) const {
        if (child) {
            take(*child);
        }
    }
    void all(const std::optional<Expression>& expression) const {
        if (expression) {
            take(*expression);
        }
    }
    void all(const Expressions& expressions) const {
        for (const Expression& expression : expressions) {
            take(expression);
        }
    }
    void all(const auto& first, const auto& second, const auto&... rest) const {
        all(first);
        all(second, rest...);
    }
    void inside_target(const Expression& target) const {
        if (const auto* tuple = std::get_if<Tuple>(&target.form)) {
            for (const Expression& item : tuple->items) {
                inside_target(item);
            }
        } else {
            std::visit(*this, target.form);
        }
    }

    void operator()(const auto& /*leaf*/) const {}
    void operator()(const FormattedString& form) const {
        for (const auto& piece : form.pieces) {
            all(piece.value, piece.format);
        }
    }
    void operator()(const Attribute& form) const { all(form.object); }
    void operator()(const Subscript& form) const { all(form.object, form.index); }
    void operator()(const Slice& form) const { all(form.start, form.stop, form.step); }
    void operator()(const Call& form) const { all(form.function, form.arguments); }
    void operator()(const Starred& form) const { all(form.items); }
    void operator()(const Tuple& form) const { all(form.items); }
    void operator()(const List& form) const { all(form.items); }
    void operator()(const Unary& form) const { all(form.operand); }
    void operator()(const Binary& form) const { all(form.left, form.right); }
    void operator()(const ComparisonChain& form) const { all(form.operands); }
    void operator()(const Logical& form) const { all(form.left, form.right); }
    void operator()(const Conditional& form) const {
        all(form.condition, form.if_true, form.if_false);
    }

    void operator()(const Assign& form) const {
        all(form.value);
        for (const Expression& target : form.targets) {
            inside_target(target);
        }
    }
    void operator()(const AugmentedAssign& form) const { all(form.target, form.value); }
    void operator()(const Evaluate& form) const { all(form.value); }
    void operator()(const If& form) const { all(form.condition); }
    void operator()(const For& form) const {
        all(form.items);
        inside_target(form.target);
    }
    void operator()(const While& form) const { all(form.condition); }
    void operator()(const Return& form) const { all(form.value); }
    void operator()(const Assert& form) const { all(form.condition, form.message); }
    void operator()(const Def& form) const {
        for (const auto& parameter : form.parameters) {
            all(parameter.default_value);
        }
    }
};

void for_each_name_in_target(const Expression& target, const NameVisitor& visit) {
    if (const auto* name = std::get_if<Name>(&target.form)) {
        visit(name->id);
    } else if (const auto* tuple = std::get_if<Tuple>(&target.form)) {
        for (const Expression& item : tuple->items) {
            for_each_name_in_target(item, visit);
        }
    }
}

}  // namespace

void for_each_part(const Expression& expression, const ExpressionVisitor& visit) {
    const ExpressionVisitor descend = [&](const Expression& child) { for_each_part(child, visit); };
    std::visit(Children{descend}, expression.form);
    visit(expression);
}

void for_each_evaluated(const Statement& statement, const ExpressionVisitor& visit) {
    const ExpressionVisitor descend = [&](const Expression& child) { for_each_part(child, visit); };
    std::visit(Children{descend}, statement.form);
}

void for_each_bound(const Statement& statement, const NameVisitor& visit) {
    if (const auto* assign = std::get_if<Assign>(&statement.form)) {
        for (const Expression& target : assign->targets) {
            for_each_name_in_target(target, visit);
        }
    } else if (const auto* augmented = std::get_if<AugmentedAssign>(&statement.form)) {
        for_each_name_in_target(augmented->target, visit);
    } else if (const auto* loop = std::get_if<For>(&statement.form)) {
        for_each_name_in_target(loop->target, visit);
    } else if (const auto* def = std::get_if<Def>(&statement.form)) {
        visit(def->name);
    } else if (const auto* import = std::get_if<Import>(&statement.form)) {
        visit(import->name);
    }
}

void for_each_statement(const Block& block, const std::function<void(const Statement&)>& visit) {
    for (const Statement& statement : block) {
        visit(statement);
        if (const auto* branch = std::get_if<If>(&statement.form)) {
            for_each_statement(branch->body, visit);
            for_each_statement(branch->otherwise, visit);
        } else if (const auto* for_loop = std::get_if<For>(&statement.form)) {
            for_each_statement(for_loop->body, visit);
        } else if (const auto* while_loop = std::get_if<While>(&statement.form)) {
            for_each_statement(while_loop->body, visit);
        }
    }
}

}  // namespace gantry::lang
