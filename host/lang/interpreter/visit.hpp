// Walks over the syntax tree.
#pragma once

#include <functional>
#include <span>

#include "lang/syntax/tree.hpp"

namespace gantry::lang {

using ExpressionVisitor = std::function<void(const tree::Expression&)>;
using NameVisitor = std::function<void(NameId)>;

// The items of a tuple in the brackets, or else what is there.
inline std::span<const tree::Expression> entries_of(const tree::Subscript& subscript) {
    const auto* tuple = std::get_if<tree::Tuple>(&subscript.index->form);
    return tuple != nullptr ? std::span(tuple->items) : std::span(subscript.index.get(), 1);
}

// The expression and all those inside it, inner ones first.
void for_each_part(const tree::Expression& expression, const ExpressionVisitor& visit);

// The parts that a statement evaluates itself, leaving out its blocks and the names that it binds.
void for_each_evaluated(const tree::Statement& statement, const ExpressionVisitor& visit);

// The names that a statement binds itself, leaving out its blocks.
void for_each_bound(const tree::Statement& statement, const NameVisitor& visit);

// Each statement of a block and of the blocks in it, but not those inside a `def`.
void for_each_statement(const tree::Block& block,
                        const std::function<void(const tree::Statement&)>& visit);

}  // namespace gantry::lang
