#include "lang/interpreter/visit.hpp"

namespace gantry::lang {
namespace {

// Hands each expression directly inside a form to `take`.
struct Children {
    const ExpressionVisitor& take;

    void all(const tree::Expression& expression) const { take(expression); }
    void all(const tree::Child& child) const {
        if (child) {
            take(*child);
        }
    }
    void all(const std::optional<tree::Expression>& expression) const {
        if (expression) {
            take(*expression);
        }
    }
    void all(const tree::Expressions& expressions) const {
        for (const tree::Expression& expression : expressions) {
            take(expression);
        }
    }
    void all(const auto& first, const auto& second, const auto&... rest) const {
        all(first);
        all(second, rest...);
    }
    void inside_target(const tree::Expression& target) const {
        if (const auto* tuple = std::get_if<tree::Tuple>(&target.form)) {
            for (const tree::Expression& item : tuple->items) {
                inside_target(item);
            }
        } else {
            std::visit(*this, target.form);
        }
    }

    void operator()(const auto& /*leaf*/) const {}
    void operator()(const tree::FormattedString& form) const {
        for (const auto& piece : form.pieces) {
            all(piece.value, piece.format);
        }
    }
    void operator()(const tree::Attribute& form) const { all(form.object); }
    void operator()(const tree::Subscript& form) const { all(form.object, form.index); }
    void operator()(const tree::Slice& form) const { all(form.start, form.stop, form.step); }
    void operator()(const tree::Call& form) const { all(form.function, form.arguments); }
    void operator()(const tree::Starred& form) const { all(form.items); }
    void operator()(const tree::Tuple& form) const { all(form.items); }
    void operator()(const tree::List& form) const { all(form.items); }
    void operator()(const tree::Unary& form) const { all(form.operand); }
    void operator()(const tree::Binary& form) const { all(form.left, form.right); }
    void operator()(const tree::ComparisonChain& form) const { all(form.operands); }
    void operator()(const tree::Logical& form) const { all(form.left, form.right); }
    void operator()(const tree::Conditional& form) const {
        all(form.condition, form.if_true, form.if_false);
    }

    void operator()(const tree::Assign& form) const {
        all(form.value);
        for (const tree::Expression& target : form.targets) {
            inside_target(target);
        }
    }
    void operator()(const tree::AugmentedAssign& form) const { all(form.target, form.value); }
    void operator()(const tree::Evaluate& form) const { all(form.value); }
    void operator()(const tree::If& form) const { all(form.condition); }
    void operator()(const tree::For& form) const {
        all(form.items);
        inside_target(form.target);
    }
    void operator()(const tree::While& form) const { all(form.condition); }
    void operator()(const tree::Return& form) const { all(form.value); }
    void operator()(const tree::Assert& form) const { all(form.condition, form.message); }
    void operator()(const tree::Def& form) const {
        for (const auto& parameter : form.parameters) {
            all(parameter.default_value);
        }
    }
};

void for_each_name_in_target(const tree::Expression& target, const NameVisitor& visit) {
    if (const auto* name = std::get_if<tree::Name>(&target.form)) {
        visit(name->id);
    } else if (const auto* tuple = std::get_if<tree::Tuple>(&target.form)) {
        for (const tree::Expression& item : tuple->items) {
            for_each_name_in_target(item, visit);
        }
    }
}

}  // namespace

void for_each_part(const tree::Expression& expression, const ExpressionVisitor& visit) {
    const ExpressionVisitor descend = [&](const tree::Expression& child) {
        for_each_part(child, visit);
    };
    std::visit(Children{descend}, expression.form);
    visit(expression);
}

void for_each_evaluated(const tree::Statement& statement, const ExpressionVisitor& visit) {
    const ExpressionVisitor descend = [&](const tree::Expression& child) {
        for_each_part(child, visit);
    };
    std::visit(Children{descend}, statement.form);
}

void for_each_bound(const tree::Statement& statement, const NameVisitor& visit) {
    if (const auto* assign = std::get_if<tree::Assign>(&statement.form)) {
        for (const tree::Expression& target : assign->targets) {
            for_each_name_in_target(target, visit);
        }
    } else if (const auto* augmented = std::get_if<tree::AugmentedAssign>(&statement.form)) {
        for_each_name_in_target(augmented->target, visit);
    } else if (const auto* loop = std::get_if<tree::For>(&statement.form)) {
        for_each_name_in_target(loop->target, visit);
    } else if (const auto* def = std::get_if<tree::Def>(&statement.form)) {
        visit(def->name);
    } else if (const auto* import = std::get_if<tree::Import>(&statement.form)) {
        visit(import->name);
    }
}

void for_each_statement(const tree::Block& block,
                        const std::function<void(const tree::Statement&)>& visit) {
    for (const tree::Statement& statement : block) {
        visit(statement);
        if (const auto* branch = std::get_if<tree::If>(&statement.form)) {
            for_each_statement(branch->body, visit);
            for_each_statement(branch->otherwise, visit);
        } else if (const auto* for_loop = std::get_if<tree::For>(&statement.form)) {
            for_each_statement(for_loop->body, visit);
        } else if (const auto* while_loop = std::get_if<tree::While>(&statement.form)) {
            for_each_statement(while_loop->body, visit);
        }
    }
}

}  // namespace gantry::lang
