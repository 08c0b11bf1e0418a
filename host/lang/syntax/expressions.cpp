#include "lang/syntax/expressions.hpp"

#include <algorithm>

#include "lang/syntax/literals.hpp"

namespace gantry::lang {
namespace {

using namespace tree;

// Loosest first.
enum Level {
    or_level,
    and_level,
    not_level,
    comparison_level,
    bit_or_level,
    bit_xor_level,
    bit_and_level,
    shift_level,
    sum_level,
    product_level,
    sign_level,
    power_level,
};

struct Infix {
    std::string_view spelling;
    Level level;
};

// In the order of BinaryOperator.
constexpr Infix infixes[] = {
    {"+", sum_level},
    {"-", sum_level},
    {"*", product_level},
    {"/", product_level},
    {"//", product_level},
    {"%", product_level},
    {"**", power_level},
    {"@", product_level},
    {"&", bit_and_level},
    {"|", bit_or_level},
    {"^", bit_xor_level},
    {"<<", shift_level},
    {">>", shift_level},
    {"==", comparison_level},
    {"!=", comparison_level},
    {"<", comparison_level},
    {"<=", comparison_level},
    {">", comparison_level},
    {">=", comparison_level},
    {"is", comparison_level},
    {"is not", comparison_level},
    {"in", comparison_level},
    {"not in", comparison_level},
};

Level level_of(BinaryOperator op) { return infixes[static_cast<int>(op)].level; }

std::optional<BinaryOperator> operator_spelled(std::string_view word) {
    const auto* found = std::ranges::find(infixes, word, &Infix::spelling);
    if (found == std::end(infixes)) {
        return std::nullopt;
    }
    return static_cast<BinaryOperator>(found - infixes);
}

std::optional<BinaryOperator> next_operator(const TokenReader& reader) {
    if (reader.at("is") && reader.peek(1).text == "not") {
        return BinaryOperator::is_not;
    }
    if (reader.at("not") && reader.peek(1).text == "in") {
        return BinaryOperator::not_in;
    }
    return operator_spelled(reader.peek().text);
}

void take_operator(TokenReader& reader, BinaryOperator op) {
    reader.take();
    if (op == BinaryOperator::is_not || op == BinaryOperator::not_in) {
        reader.take();
    }
}

bool at_end_of_items(const TokenReader& reader) {
    constexpr std::string_view enders[] = {")", "]", "=", ";", "in"};
    return reader.at(TokenKind::newline) || reader.at(TokenKind::end) ||
           std::ranges::find(enders, reader.peek().text) != std::end(enders);
}

Expression read_operand(TokenReader& reader, int lowest);

Expression read_item(TokenReader& reader) {
    const Place place = reader.place();
    if (reader.accept("*")) {
        return {place, Starred{as_child(read_operand(reader, bit_or_level))}};
    }
    return read_expression(reader);
}

Expression read_tuple_or_one(TokenReader& reader, Expression (*read_one)(TokenReader&)) {
    const Place place = reader.place();
    Expression first = read_one(reader);
    if (!reader.at(",")) {
        if (std::holds_alternative<Starred>(first.form)) {
            reader.state().lexer.refuse_at(place, "'*' unpacks only in a call, tuple or list");
        }
        return first;
    }
    Tuple tuple;
    tuple.items.push_back(std::move(first));
    while (reader.accept(",") && !at_end_of_items(reader)) {
        tuple.items.push_back(read_one(reader));
    }
    return {place, std::move(tuple)};
}

Expression read_index(TokenReader& reader) {
    const Place place = reader.place();
    const auto read_bound = [&]() -> Child {
        const bool is_absent = reader.at(":") || reader.at(",") || reader.at("]");
        return is_absent ? nullptr : as_child(read_expression(reader));
    };
    Slice slice;
    if (!reader.at(":")) {
        Expression index = read_expression(reader);
        if (!reader.at(":")) {
            return index;
        }
        slice.start = as_child(std::move(index));
    }
    reader.take();
    slice.stop = read_bound();
    if (reader.accept(":")) {
        slice.step = read_bound();
    }
    return {place, std::move(slice)};
}

Call read_arguments(TokenReader& reader, Expression function) {
    Call call{as_child(std::move(function))};
    while (!reader.at(")")) {
        if (reader.at(TokenKind::name) && reader.peek(1).text == "=") {
            if (std::ranges::find(call.keywords, reader.peek().text) != call.keywords.end()) {
                reader.refuse_here("this keyword is given twice; remove one");
            }
            call.keywords.emplace_back(reader.take().text);
            reader.take();
            call.arguments.push_back(read_expression(reader));
        } else if (!call.keywords.empty() && !reader.at("**")) {
            reader.refuse_here("a positional argument follows a keyword; move it forward");
        } else {
            call.arguments.push_back(read_item(reader));
        }
        if (!reader.accept(",")) {
            break;
        }
    }
    reader.expect(")");
    return call;
}

List read_list(TokenReader& reader) {
    List list;
    while (!reader.at("]")) {
        list.items.push_back(read_item(reader));
        if (!reader.accept(",")) {
            break;
        }
    }
    reader.expect("]");
    return list;
}

Expression read_atom(TokenReader& reader) {
    const Place place = reader.place();
    if (reader.at(TokenKind::name)) {
        return {place, Name{reader.id_of(reader.take().text)}};
    }
    if (reader.at(TokenKind::number)) {
        return {place, NumberLiteral{number_value(reader.state().lexer, reader.take().text)}};
    }
    if (reader.at(TokenKind::string)) {
        return read_strings(reader);
    }
    if (reader.at("True") || reader.at("False")) {
        return {place, NumberLiteral{reader.take().text == "True"}};
    }
    if (reader.accept("None")) {
        return {place, NoneLiteral{}};
    }
    if (reader.accept("...")) {
        return {place, EllipsisLiteral{}};
    }
    if (reader.accept("[")) {
        return {place, read_list(reader)};
    }
    if (!reader.accept("(")) {
        reader.refuse_unexpected("a value");
    }
    Expression inside = reader.at(")") ? Expression{place, Tuple{}} : read_expressions(reader);
    reader.expect(")");
    return inside;
}

// An atom with its attributes, subscripts and calls.
Expression read_primary(TokenReader& reader, Nesting& nesting) {
    Expression result = read_atom(reader);
    for (;; nesting.deepen()) {
        const Place place = reader.place();
        if (reader.accept(".")) {
            result = {reader.place(),
                      Attribute{as_child(std::move(result)), std::string(reader.expect_name())}};
        } else if (reader.accept("(")) {
            result = {place, read_arguments(reader, std::move(result))};
        } else if (reader.accept("[")) {
            result = {place, Subscript{as_child(std::move(result)),
                                       as_child(read_tuple_or_one(reader, read_index))}};
            reader.expect("]");
        } else {
            return result;
        }
    }
}

Expression read_prefixed(TokenReader& reader, int lowest, Nesting& nesting) {
    const Place place = reader.place();
    if (lowest <= not_level && reader.accept("not")) {
        return {place,
                Unary{UnaryOperator::logical_not, as_child(read_operand(reader, not_level))}};
    }
    for (const auto& [symbol, op] : {std::pair{"+", UnaryOperator::plus},
                                     {"-", UnaryOperator::minus},
                                     {"~", UnaryOperator::invert}}) {
        if (reader.accept(symbol)) {
            return {place, Unary{op, as_child(read_operand(reader, sign_level))}};
        }
    }
    return read_primary(reader, nesting);
}

Expression read_comparisons(TokenReader& reader, Expression first) {
    const Place place = reader.place();
    ComparisonChain chain;
    chain.operands.push_back(std::move(first));
    for (auto op = next_operator(reader); op && level_of(*op) == comparison_level;
         op = next_operator(reader)) {
        take_operator(reader, *op);
        chain.operators.push_back(*op);
        chain.operands.push_back(read_operand(reader, bit_or_level));
    }
    if (chain.operators.size() > 1) {
        return {place, std::move(chain)};
    }
    return {place, Binary{chain.operators[0], as_child(std::move(chain.operands[0])),
                          as_child(std::move(chain.operands[1]))}};
}

// Takes every operator that binds at least as tightly as `lowest`.
Expression read_operand(TokenReader& reader, int lowest) {
    Nesting nesting(reader);
    Expression left = read_prefixed(reader, lowest, nesting);
    for (;;) {
        nesting.deepen();
        const Place place = reader.place();
        const auto op = next_operator(reader);
        const bool is_and = reader.at("and");
        if ((is_and && lowest <= and_level) || (reader.at("or") && lowest <= or_level)) {
            reader.take();
            left = {place, Logical{is_and, as_child(std::move(left)),
                                   as_child(read_operand(reader, is_and ? not_level : and_level))}};
        } else if (!op || level_of(*op) < lowest) {
            return left;
        } else if (level_of(*op) == comparison_level) {
            left = read_comparisons(reader, std::move(left));
        } else {
            reader.take();
            const int right = *op == BinaryOperator::power ? sign_level : level_of(*op) + 1;
            left = {place,
                    Binary{*op, as_child(std::move(left)), as_child(read_operand(reader, right))}};
        }
    }
}

}  // namespace

std::string_view spelling(BinaryOperator op) { return infixes[static_cast<int>(op)].spelling; }

std::optional<BinaryOperator> augmenting_operator(std::string_view symbol) {
    if (!symbol.ends_with('=')) {
        return std::nullopt;
    }
    const auto op = operator_spelled(symbol.substr(0, symbol.size() - 1));
    return op && level_of(*op) != comparison_level ? op : std::nullopt;
}

Expression read_expression(TokenReader& reader) {
    Expression value = read_operand(reader, or_level);
    const Place place = reader.place();
    if (!reader.accept("if")) {
        return value;
    }
    const Nesting nesting(reader);
    Expression condition = read_operand(reader, or_level);
    reader.expect("else");
    return {place, Conditional{as_child(std::move(condition)), as_child(std::move(value)),
                               as_child(read_expression(reader))}};
}

Expression read_expressions(TokenReader& reader) { return read_tuple_or_one(reader, read_item); }

Expression read_loop_target(TokenReader& reader) {
    return read_tuple_or_one(reader, [](TokenReader& r) { return read_operand(r, bit_or_level); });
}

}  // namespace gantry::lang
