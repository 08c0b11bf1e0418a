#include "lang/syntax/parser.hpp"

#include <doctest/doctest.h>

#include <limits>

using namespace gantry;
using namespace gantry::lang;
using namespace gantry::lang::tree;

namespace {

Module parsed(std::string program) { return parse({"p.py", std::move(program)}); }

// Writes an expression with all of its brackets.
struct Bracketer {
    const Module& module;

    std::string operator()(const Expression& e) const { return std::visit(*this, e.form); }
    std::string operator()(const Child& child) const { return child ? (*this)(*child) : ""; }
    std::string operator()(const Expressions& items) const {
        std::string result;
        for (const Expression& item : items) {
            result += (*this)(item) + ",";
        }
        return result;
    }
    std::string operator()(const NumberLiteral& e) const {
        return std::visit([](auto value) { return text(value); }, e.value);
    }
    std::string operator()(const StringLiteral& e) const { return text('<', e.value, '>'); }
    std::string operator()(const NoneLiteral&) const { return "None"; }
    std::string operator()(const EllipsisLiteral&) const { return "..."; }
    std::string operator()(const FormattedString& e) const {
        std::string result;
        for (const auto& piece : e.pieces) {
            result += piece.literal;
            if (piece.value) {
                result += text('{', of(piece.value), piece.conversion == 'r' ? "!r" : "",
                               of(piece.format), '}');
            }
        }
        return result;
    }
    std::string operator()(const Name& e) const { return module.names[e.id]; }
    std::string operator()(const Attribute& e) const { return text(of(e.object), '.', e.name); }
    std::string operator()(const Subscript& e) const {
        return text(of(e.object), '[', of(e.index), ']');
    }
    std::string operator()(const Slice& e) const {
        return text(of(e.start), ':', of(e.stop), ':', of(e.step));
    }
    std::string operator()(const Call& e) const {
        return text(of(e.function), '(', (*this)(e.arguments), joined(e.keywords), ')');
    }
    std::string operator()(const Starred& e) const { return "*" + of(e.items); }
    std::string operator()(const Tuple& e) const { return text('(', (*this)(e.items), ')'); }
    std::string operator()(const List& e) const { return text('[', (*this)(e.items), ']'); }
    std::string operator()(const Unary& e) const {
        return text('(', "+-~!"[static_cast<int>(e.op)], of(e.operand), ')');
    }
    std::string operator()(const Binary& e) const {
        return text('(', of(e.left), spelling(e.op), of(e.right), ')');
    }
    std::string operator()(const ComparisonChain& e) const {
        return text("chain(", (*this)(e.operands), spelling(e.operators.back()), ')');
    }
    std::string operator()(const Logical& e) const {
        return text('(', of(e.left), e.is_and ? " and " : " or ", of(e.right), ')');
    }
    std::string operator()(const Conditional& e) const {
        return text('(', of(e.condition), '?', of(e.if_true), ':', of(e.if_false), ')');
    }
    [[nodiscard]] std::string of(const Child& child) const { return (*this)(child); }
};

std::string bracketed(const std::string& expression) {
    const Module module = parsed("x = " + expression);
    return Bracketer{module}(std::get<Assign>(module.body.at(0).form).value);
}

Number number(const std::string& literal) {
    const Module module = parsed(literal);
    return std::get<NumberLiteral>(std::get<Evaluate>(module.body.at(0).form).value.form).value;
}

std::string refusal(const std::string& program) {
    try {
        parsed(program);
    } catch (const Error& error) {
        return error.what();
    }
    return "accepted";
}

std::string repeated(std::string_view piece, int count) {
    std::string result;
    for (int i = 0; i < count; ++i) {
        result += piece;
    }
    return result;
}

}  // namespace

TEST_CASE("operators bind as in Python") {
    CHECK(bracketed("a + b * c - d") == "((a+(b*c))-d)");
    CHECK(bracketed("-a ** -b ** c * d") == "((-(a**(-(b**c))))*d)");
    CHECK(bracketed("a | b ^ c & d << e + f") == "(a|(b^(c&(d<<(e+f)))))");
    CHECK(bracketed("not a == b and c or d and not e") == "(((!(a==b)) and c) or (d and (!e)))");
    CHECK(bracketed("a < b & c <= d") == "chain(a,(b&c),d,<=)");
    CHECK(bracketed("a is not None or b not in c") == "((ais notNone) or (bnot inc))");
    CHECK(bracketed("a if b else c if d else e") == "(b?a:(d?c:e))");
    CHECK(bracketed("a @ b.T // 2") == "((a@b.T)//2)");
}

TEST_CASE("subscripts, calls, tuples and lists") {
    CHECK(bracketed("a[1:-1, ::2, None, ..., :, i:]") == "a[(1:(-1):,::2,None,...,::,i::,)]");
    CHECK(bracketed("a[i,]") == "a[(i,)]");
    CHECK(bracketed("f(a, *b, axis=0,)") == "f(a,*b,0,axis)");
    CHECK(bracketed("(), (a), (a,), [*a, b,],") == "((),a,(a,),[*a,b,],)");
}

TEST_CASE("numbers keep their kind") {
    CHECK(number("1_000") == Number(std::int64_t{1000}));
    CHECK(number("0xFE") == Number(std::int64_t{254}));
    CHECK(number("0b101") == Number(std::int64_t{5}));
    CHECK(number("18446744073709551615") == Number(std::numeric_limits<std::uint64_t>::max()));
    CHECK(number("1.") == Number(1.0));
    CHECK(number(".5E-1") == Number(0.05));
    CHECK(number("5e-324") == Number(std::numeric_limits<double>::denorm_min()));
    CHECK(number("1e999") == Number(std::numeric_limits<double>::infinity()));
    CHECK(number("2J") == Number(std::complex(0.0, 2.0)));
    CHECK(number("True") == Number(true));
}

TEST_CASE("strings and f-strings") {
    CHECK(bracketed(R"('a\t' "\x41\u00e9\101\q" r'\n' '' '''it's''')") == "<a\tAéA\\q\\nit's>");
    CHECK(bracketed(R"(f"{{{a + 1}}} {b:>{w}.2f}" '{c}')") == "{{(a+1)}} {b>{w}.2f}{c}");
    CHECK(bracketed(R"(f"{a[1:] != 'x:'!r}")") == "{(a[1::]!=<x:>)!r}");
    CHECK(bracketed(R"(f"{a = }{b=:.1f}")") == "a = {a!r}b={b<.1f>}");
}

TEST_CASE("statements") {
    const Module module = parsed(R"("""A docstring."""
import numpy as np, math
from scipy.special import (erf, erfc as c,)
def f(a: float, b=2) -> float:
    pass
    for i, (j, k) in z:
        if i: break
        elif j: continue
        else:
            return
a = [b, c] = 1, 2; a[0] //= 2
while a: assert a, "no"
)");
    REQUIRE(module.body.size() == 8);
    CHECK(std::get<Import>(module.body[3].form).path == "scipy.special.erfc");
    const auto& def = std::get<Def>(module.body[4].form);
    CHECK(def.parameters.size() == 2);
    REQUIRE(def.body.size() == 1);
    const auto& branch = std::get<If>(std::get<For>(def.body[0].form).body.at(0).form);
    CHECK(std::get<If>(branch.otherwise.at(0).form).otherwise.at(0).place.line == 10);
    CHECK(Bracketer{module}(std::get<Assign>(module.body[5].form).targets) == "a,(b,c,),");
    CHECK(std::get<AugmentedAssign>(module.body[6].form).op == BinaryOperator::floor_divide);
}

TEST_CASE("files as editors save them") {
    for (const char* program : {"\xEF\xBB\xBFif a:\r\n\tb = (1 +\r\n 2)\r\n\r\n  # note\r\nc = 3",
                                "if a:\r  b = 1 + \\\r2\r\r\rα = 3\r   "}) {
        const Module module = parsed(program);
        REQUIRE(module.body.size() == 2);
        CHECK(module.body[1].place.line == 6);
    }
    CHECK(parsed("").body.empty());
}

TEST_CASE("a refusal shows the line and a caret") {
    CHECK(refusal("a = 1\nif a:\n\té = a +* 2\n") ==
          "p.py:3:10: expected a value, but found '*'\n    \té = a +* 2\n    \t       ^");
    CHECK(refusal("a = " + repeated("1 + ", 500) + "$" + repeated(" + 1", 500)).size() < 400);
}

TEST_CASE("refusals say what to write instead") {
    const std::pair<std::string, std::string> cases[] = {
        {"import matplotlib.pyplot as plt", "\"frames\""},
        {"from numpy import *", "name what you need"},
        {"a = [i for i in b]", "appends to a list"},
        {"a = sum(i for i in b)", "appends to a list"},
        {"f = lambda x: x", "with def"},
        {"a = {}", "dictionaries"},
        {"@njit\ndef f(): pass", "decorators"},
        {"def f(*a): pass", "name each one"},
        {"def f():\n def g(): pass", "top level"},
        {"for i in a:\n def g(): break", "inside a loop"},
        {"for i in a: pass\nelse: pass", "set a flag"},
        {"return 1", "inside a def"},
        {"if a = 1: pass", "'=='"},
        {"if a && b: pass", "'and'"},
        {"f(a) = 1", "can be assigned to"},
        {"a, *b = c", "take a slice"},
        {"f(a=1, 2)", "move it forward"},
        {"f(a=1, a=2)", "twice"},
        {"a = 2x", "2 * x"},
        {"a = 1__0", "not a number"},
        {"a = 007", "drop the zero"},
        {"a = 18446744073709551616", "as a float"},
        {"a = (1,\n2", "1:5: this '(' is never closed"},
        {"a = (1]", "does not match"},
        {"a = 'b", "never closed"},
        {"a = f'{b'", "never closed"},
        {"a = f'{b c}'", "1:10: expected '}'"},
        {"a = 1 − 2", "U+2212"},
        {"\xFF\xFE", "UTF-8"},
        {"if a:\n\tb\n        c", "tabs and spaces"},
        {"if a:\n    b\n  c", "matches no block"},
        {"if a:\nb", "indented block"},
        {" a", "no block starts"},
    };
    for (const auto& [program, advice] : cases) {
        const std::string message = refusal(program);
        CAPTURE(message);
        CHECK(message.find(advice) != std::string::npos);
    }
}

TEST_CASE("size and nesting are bounded") {
    CHECK(refusal("a = " + repeated("b[0] * 2 + ", 900) + "1") == "accepted");
    CHECK(refusal("a = [" + repeated("1 + 2, ", 5000) + "]") == "accepted");
    CHECK(refusal(repeated("a = a + 1\n", 5000)) == "accepted");
    CHECK(refusal(repeated("b + ", 5000) + "1").find("split it") != std::string::npos);
    CHECK(refusal("b" + repeated(".T", 5000)).find("split it") != std::string::npos);
    for (const std::string& program :
         {repeated("(", 5000) + repeated(")", 5000), repeated("-", 5000) + "1",
          repeated("1 if 1 else ", 5000) + "1", "if a: b\n" + repeated("elif a: b\n", 5000)}) {
        CHECK(refusal(program).find("nested over") != std::string::npos);
    }
    CHECK(refusal(std::string(17 << 20, ' ')).find("over 16 MiB") != std::string::npos);
}
