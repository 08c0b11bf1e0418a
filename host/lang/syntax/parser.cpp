#include "lang/syntax/parser.hpp"

#include <algorithm>
#include <utility>

#include "lang/syntax/expressions.hpp"

namespace gantry::lang {
namespace {

using namespace tree;

// Without a byte-order mark, and with every line ending in "\n".
std::string normalised(std::string_view rest) {
    if (rest.starts_with("\xEF\xBB\xBF")) {
        rest.remove_prefix(3);
    }
    std::string result;
    for (; !rest.empty(); rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1)) {
        result += rest[0] == '\r' ? '\n' : rest[0];
    }
    return result;
}

std::string_view advice_for_package(std::string_view package) {
    constexpr std::pair<std::string_view, std::string_view> advice[] = {
        {" matplotlib pylab PIL imageio cv2 plotly seaborn ",
         "for pictures, name a .png in the job's \"outputs\", or use \"frames\" and save()"},
        {" pandas csv json os pathlib h5py pickle glob ",
         "name files in the job's \"inputs\" and \"outputs\""},
        {" sys argparse ", "take settings from the job's \"params\", and change them with --set"},
        {" time timeit datetime tqdm ", "`gantry bench` times a job, and `run` shows progress"},
        {" random ", "use np.random.default_rng(seed)"},
        {" cmath ", "NumPy's functions take complex numbers"},
        {" numba cupy jax torch ", "write plain NumPy, which Gantry compiles for the device"},
    };
    for (const auto& [packages, instead] : advice) {
        if (packages.find(text(' ', package, ' ')) != std::string_view::npos) {
            return instead;
        }
    }
    return "a program can import numpy, math, and erf and erfc from scipy.special";
}

class StatementReader {
public:
    explicit StatementReader(ParseState& state) : reader_(state, state.lexer.program()) {}

    Block read_program() {
        Block body;
        while (!reader_.at(TokenKind::end)) {
            read_statement(body);
        }
        return body;
    }

private:
    [[noreturn]] void refuse_at(Place place, std::string_view problem) const {
        reader_.state().lexer.refuse_at(place, problem);
    }

    void read_statement(Block& block) {
        const Place place = reader_.place();
        if (reader_.at(TokenKind::indent)) {
            reader_.refuse_here("this line is indented, but no block starts above it");
        }
        if (reader_.accept("if")) {
            block.push_back({place, read_if()});
        } else if (reader_.accept("while")) {
            block.push_back({place, While{read_expression(reader_), read_loop_body()}});
        } else if (reader_.accept("for")) {
            Expression target = as_target(read_loop_target(reader_));
            reader_.expect("in");
            block.push_back(
                {place, For{std::move(target), read_expressions(reader_), read_loop_body()}});
        } else if (reader_.at("def")) {
            block.push_back({place, read_def()});
        } else {
            read_line(block);
        }
    }

    void read_line(Block& block) {
        do {
            read_simple_statement(block);
        } while (reader_.accept(";") && !reader_.at(TokenKind::newline));
        if (!reader_.accept(TokenKind::newline)) {
            reader_.refuse_unexpected("the end of the line");
        }
    }

    Block read_block() {
        const Nesting nesting(reader_);
        reader_.expect(":");
        Block block;
        if (!reader_.accept(TokenKind::newline)) {
            read_line(block);
            return block;
        }
        if (!reader_.accept(TokenKind::indent)) {
            reader_.refuse_here("expected an indented block here");
        }
        while (!reader_.accept(TokenKind::dedent)) {
            read_statement(block);
        }
        return block;
    }

    Block read_loop_body() {
        const bool was_in_loop = std::exchange(in_loop_, true);
        Block body = read_block();
        in_loop_ = was_in_loop;
        if (reader_.at("else")) {
            reader_.refuse_here("a loop's else is not supported; set a flag before the break");
        }
        return body;
    }

    If read_if() {
        If branch{read_expression(reader_), read_block()};
        const Place place = reader_.place();
        if (reader_.accept("elif")) {
            const Nesting nesting(reader_);
            branch.otherwise.push_back({place, read_if()});
        } else if (reader_.accept("else")) {
            branch.otherwise = read_block();
        }
        return branch;
    }

    Def read_def() {
        if (in_function_) {
            reader_.refuse_here("a def inside a def is not supported; move it to the top level");
        }
        reader_.take();
        Def def{reader_.id_of(reader_.expect_name())};
        reader_.expect("(");
        while (!reader_.at(")")) {
            read_parameter(def.parameters);
            if (!reader_.accept(",")) {
                break;
            }
        }
        reader_.expect(")");
        skip_annotation("->");
        const bool was_in_loop = std::exchange(in_loop_, false);
        in_function_ = true;
        def.body = read_block();
        in_function_ = false;
        in_loop_ = was_in_loop;
        return def;
    }

    void read_parameter(std::vector<Def::Parameter>& parameters) {
        if (reader_.at("*") || reader_.at("**") || reader_.at("/")) {
            reader_.refuse_here("only plain parameters are supported; name each one");
        }
        const Place place = reader_.place();
        Def::Parameter parameter{reader_.id_of(reader_.expect_name())};
        if (std::ranges::count(parameters, parameter.name, &Def::Parameter::name) > 0) {
            refuse_at(place, "this parameter is named twice; rename one");
        }
        skip_annotation(":");
        if (reader_.accept("=")) {
            parameter.default_value = read_expression(reader_);
        } else if (!parameters.empty() && parameters.back().default_value) {
            refuse_at(place, "a parameter without a default follows one with; move it forward");
        }
        parameters.push_back(std::move(parameter));
    }

    // Annotations change nothing in Python either.
    bool skip_annotation(std::string_view introducer) {
        return reader_.accept(introducer) && (read_expression(reader_), true);
    }

    void read_simple_statement(Block& block) {
        const Place place = reader_.place();
        if (reader_.at("break") || reader_.at("continue")) {
            if (!in_loop_) {
                reader_.refuse_here(text(reader_.peek().text, " must be inside a loop"));
            }
            block.push_back(reader_.take().text == "break" ? Statement{place, Break{}}
                                                           : Statement{place, Continue{}});
        } else if (reader_.at("return")) {
            block.push_back({place, read_return()});
        } else if (reader_.accept("assert")) {
            Assert check{read_expression(reader_)};
            if (reader_.accept(",")) {
                check.message = read_expression(reader_);
            }
            block.push_back({place, std::move(check)});
        } else if (reader_.accept("import")) {
            read_imports(block);
        } else if (reader_.accept("from")) {
            read_imports_from(block);
        } else if (!reader_.accept("pass")) {
            read_expression_statement(block);
        }
    }

    Return read_return() {
        if (!in_function_) {
            reader_.refuse_here("return must be inside a def; name results in \"outputs\"");
        }
        reader_.take();
        if (reader_.at(TokenKind::newline) || reader_.at(";")) {
            return {};
        }
        return {read_expressions(reader_)};
    }

    void read_expression_statement(Block& block) {
        const Place place = reader_.place();
        Expression value = read_expressions(reader_);
        if (const auto op = augmenting_operator(reader_.peek().text)) {
            Expression target = as_target(std::move(value));
            if (std::holds_alternative<Tuple>(target.form)) {
                reader_.refuse_here("this updates one target only; write a statement for each");
            }
            reader_.take();
            block.push_back(
                {place, AugmentedAssign{std::move(target), *op, read_expressions(reader_)}});
            return;
        }
        const bool is_annotated = skip_annotation(":");
        Expressions targets;
        while (reader_.accept("=")) {
            targets.push_back(as_target(std::exchange(value, read_expressions(reader_))));
        }
        if (!targets.empty()) {
            block.push_back({place, Assign{std::move(targets), std::move(value)}});
        } else if (!is_annotated && !std::holds_alternative<StringLiteral>(value.form)) {
            block.push_back({place, Evaluate{std::move(value)}});
        }
    }

    [[nodiscard]] Expression as_target(Expression target) const {
        if (auto* list = std::get_if<List>(&target.form)) {
            target.form = Tuple{std::exchange(list->items, {})};
        }
        if (auto* tuple = std::get_if<Tuple>(&target.form)) {
            for (Expression& item : tuple->items) {
                item = as_target(std::move(item));
            }
        } else if (std::holds_alternative<Starred>(target.form)) {
            refuse_at(target.place, "a starred target is not supported; take a slice");
        } else if (!std::holds_alternative<Name>(target.form) &&
                   !std::holds_alternative<Attribute>(target.form) &&
                   !std::holds_alternative<Subscript>(target.form)) {
            refuse_at(target.place, "only a name, an index or a slice can be assigned to");
        }
        return target;
    }

    std::string read_module_path() {
        const Place place = reader_.place();
        const std::string_view package = reader_.expect_name();
        if (package != "numpy" && package != "math" && package != "scipy") {
            refuse_at(place, text(package, " is not available; ", advice_for_package(package)));
        }
        std::string path(package);
        while (reader_.accept(".")) {
            path += text('.', reader_.expect_name());
        }
        return path;
    }

    void read_imports(Block& block) {
        do {
            const Place place = reader_.place();
            const std::string_view package = reader_.peek().text;
            std::string path = read_module_path();
            if (reader_.accept("as")) {
                block.push_back({place, Import{reader_.id_of(reader_.expect_name()), path}});
            } else {
                block.push_back({place, Import{reader_.id_of(package), std::string(package)}});
            }
        } while (reader_.accept(","));
    }

    void read_imports_from(Block& block) {
        const std::string module = read_module_path();
        reader_.expect("import");
        const bool has_brackets = reader_.accept("(");
        do {
            if (reader_.at("*")) {
                reader_.refuse_here("import * is not supported; name what you need");
            }
            const Place place = reader_.place();
            const std::string_view member = reader_.expect_name();
            const std::string_view name = reader_.accept("as") ? reader_.expect_name() : member;
            block.push_back({place, Import{reader_.id_of(name), text(module, '.', member)}});
        } while (reader_.accept(",") && !reader_.at(")"));
        if (has_brackets) {
            reader_.expect(")");
        }
    }

    TokenReader reader_;
    bool in_loop_ = false;
    bool in_function_ = false;
};

}  // namespace

Module parse(Source source) {
    if (std::ssize(source.text) > max_program_bytes) {
        refuse(source.name, ": the program is over ", max_program_bytes >> 20,
               " MiB; put its data in a file and name that in \"inputs\"");
    }
    source.text = normalised(source.text);
    Module module{std::move(source)};
    const Lexer lexer(module.source);
    ParseState state{lexer, module.names};
    module.body = StatementReader(state).read_program();
    return module;
}

}  // namespace gantry::lang
