// The syntax tree of a program.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/number.hpp"
#include "lang/syntax/source.hpp"

namespace gantry::lang {

enum class BinaryOperator {
    add,
    subtract,
    multiply,
    divide,
    floor_divide,
    modulo,
    power,
    matmul,
    bit_and,
    bit_or,
    bit_xor,
    shift_left,
    shift_right,
    equal,
    not_equal,
    less,
    less_equal,
    greater,
    greater_equal,
    is,
    is_not,
    in,
    not_in,
};

enum class UnaryOperator { plus, minus, invert, logical_not };

// As it is written, such as "//".
std::string_view spelling(BinaryOperator op);

// A name's position in Module::names.
using NameId = int;

namespace tree {

struct Expression;
struct Statement;
using Child = std::unique_ptr<Expression>;
using Expressions = std::vector<Expression>;
using Block = std::vector<Statement>;

struct NumberLiteral {
    Number value;
};
struct StringLiteral {
    std::string value;
};
struct NoneLiteral {};
struct EllipsisLiteral {};

struct FormattedString {
    struct Piece {
        std::string literal;  // Comes before the value.
        Child value;          // May be null.
        char conversion = 0;  // 'r', 's' or 0.
        Child format;         // The string after the colon; may be null.
    };
    std::vector<Piece> pieces;
};

struct Name {
    NameId id;
};
struct Attribute {
    Child object;
    std::string name;
};
struct Subscript {
    Child object;
    Child index;
};
struct Slice {
    Child start, stop, step;  // Each may be null.
};
struct Call {
    Child function;
    Expressions arguments;              // Positional ones, then one for each keyword.
    std::vector<std::string> keywords;  // The names of the last arguments.
};
// `*items`, only among a call's positional arguments or the items of a tuple or list.
struct Starred {
    Child items;
};
struct Tuple {
    Expressions items;
};
struct List {
    Expressions items;
};
struct Unary {
    UnaryOperator op;
    Child operand;
};
struct Binary {
    BinaryOperator op;
    Child left, right;
};
// Two comparisons or more, as in `a < b <= c`. A single one is a Binary.
struct ComparisonChain {
    Expressions operands;
    std::vector<BinaryOperator> operators;
};
struct Logical {
    bool is_and;
    Child left, right;
};
struct Conditional {
    Child condition, if_true, if_false;
};

struct Expression {
    Place place;  // Of the operator, bracket or attribute name if it has one, else of its start.
    std::variant<NumberLiteral, StringLiteral, NoneLiteral, EllipsisLiteral, FormattedString, Name,
                 Attribute, Subscript, Slice, Call, Starred, Tuple, List, Unary, Binary,
                 ComparisonChain, Logical, Conditional>
        form;
};

// A target is a Name, an Attribute, a Subscript, or a Tuple of targets.
struct Assign {
    Expressions targets;  // Several for `a = b = value`.
    Expression value;
};
struct AugmentedAssign {
    Expression target;
    BinaryOperator op;
    Expression value;
};
struct Evaluate {
    Expression value;
};
struct If {
    Expression condition;
    Block body, otherwise;
};
struct For {
    Expression target, items;
    Block body;
};
struct While {
    Expression condition;
    Block body;
};
struct Break {};
struct Continue {};
struct Return {
    std::optional<Expression> value;
};
struct Assert {
    Expression condition;
    std::optional<Expression> message;
};
// Only outside other functions.
struct Def {
    struct Parameter {
        NameId name;
        std::optional<Expression> default_value;
    };
    NameId name;
    std::vector<Parameter> parameters;
    Block body;
};
// Binds one name. The path is in full, as in "numpy", "math.pi" or "scipy.special.erf".
struct Import {
    NameId name;
    std::string path;
};

// `pass` and docstrings leave no statement.
struct Statement {
    Place place;
    std::variant<Assign, AugmentedAssign, Evaluate, If, For, While, Break, Continue, Return, Assert,
                 Def, Import>
        form;
};

}  // namespace tree

struct Module {
    Source source;
    std::vector<std::string> names;  // Each distinct variable name, once.
    tree::Block body;
};

}  // namespace gantry::lang
