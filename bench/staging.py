"""Cuts a workload into pure functions that a peer can compile: one for each loop's body, and one
for each run of statements between loops."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

State = dict[str, Any]


@dataclass
class Stage:
    function: Callable[..., State]  # Takes `reads` in order, and returns `writes` by name.
    reads: list[str]
    writes: list[str]
    repeats: int | None  # For the body of a loop.


class Portable(ast.NodeTransformer):
    """Spells as calls what the peers do in different ways: `assign` and `astype`."""

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        current = ast.parse(ast.unparse(node.target), mode="eval").body
        return self.assignment(node.target, ast.BinOp(current, node.op, node.value)) or node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.generic_visit(node)
        return self.assignment(node.targets[0], node.value) or node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and node.func.attr == "astype":
            return ast.Call(ast.Name("astype", ast.Load()), [node.func.value, *node.args], [])
        return node

    @staticmethod
    def assignment(target: ast.expr, value: ast.expr) -> ast.AST | None:
        if not isinstance(target, ast.Subscript):
            return None
        name = ast.unparse(target.value)
        where = ast.unparse(ast.Subscript(ast.Name("INDEX", ast.Load()), target.slice, ast.Load()))
        return ast.parse(f"{name} = assign({name}, {where}, {ast.unparse(value)})").body[0]


class Index:
    def __getitem__(self, key: Any) -> Any:
        return key


def names_used(statements: list[ast.stmt]) -> tuple[set[str], set[str]]:
    """The names that are read before they are written, and all that are written."""
    reads: set[str] = set()
    writes: set[str] = set()
    for statement in statements:
        names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        reads |= {name.id for name in names if isinstance(name.ctx, ast.Load)} - writes
        writes |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return reads, writes


def stages(source: str, scope: State, outputs: list[str]) -> list[Stage]:
    """`scope` holds the params, `np`, `erf`, `assign` and `astype`."""
    scope = {**scope, "INDEX": Index()}
    statements = []
    for statement in Portable().visit(ast.parse(source)).body:
        if isinstance(statement, ast.FunctionDef):
            exec(ast.unparse(statement), scope)
        elif isinstance(statement, ast.For | ast.Assign):
            statements.append(statement)

    parts: list[tuple[list[ast.stmt], int | None]] = []
    for loop, group in groupby(statements, lambda each: isinstance(each, ast.For) and each):
        if isinstance(loop, ast.For):
            parts.append((loop.body, len(eval(ast.unparse(loop.iter), scope))))
        else:
            parts.append((list(group), None))

    result: list[Stage] = []
    live = set(outputs)
    for body, repeats in reversed(parts):
        reads, writes = names_used(body)
        reads -= {*scope, "len"}
        kept = sorted(writes & (live if repeats is None else live | reads))
        live = (live - writes) | reads
        name = f"stage{len(result)}"
        lines = [ast.unparse(statement) for statement in body]
        lines.append("return {" + ", ".join(f"{each!r}: {each}" for each in kept) + "}")
        exec(f"def {name}({', '.join(sorted(reads))}):\n    " + "\n    ".join(lines), scope)
        result.insert(0, Stage(scope[name], sorted(reads), kept, repeats))
    return result
