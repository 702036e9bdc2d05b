"""A text's top-level statements, with the names that each one gives and needs."""

import ast
import builtins
import symtable
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from autograder.submission.syntax import parse

KERNEL_NAMES = frozenset({"display", "get_ipython"})  # what every cell has without an import
BUILT_IN = {*dir(builtins), "__file__"} - KERNEL_NAMES
_HOST_MODULES = ("autograder.notebook.", "google.colab.", "IPython.")
_MUTATORS = {"add", "append", "extend", "insert", "setdefault", "update"}


@dataclass(frozen=True)
class Statement:
    node: ast.stmt
    text: str
    lines: range  # counted from 0
    binds: frozenset[str]
    reads: frozenset[str]
    extends: frozenset[str]  # bound elsewhere and added to here, as by `Model.forward = forward`

    @property
    def needs(self) -> frozenset[str]:
        return self.reads - BUILT_IN

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)

    @property
    def is_for_host(self) -> bool:
        """Whether it can run only in a notebook, or only on Colab."""
        if isinstance(self.node, ast.Import | ast.ImportFrom):
            return all(f"{name}.".startswith(_HOST_MODULES) for name in dotted_names(self.node))
        return isinstance(self.node, ast.Expr) and "/content/" in self.text


@lru_cache(maxsize=1024)  # a kernel asks about all its cells before it runs each
def statements(text: str) -> tuple[Statement, ...]:
    """There are none in a text that is not Python."""
    tree, lines = parse(text), text.split("\n")
    with suppress(SyntaxError, ValueError, RecursionError):
        return tuple(_statement(node, lines) for node in (tree.body if tree else ()))
    return ()


def without(text: str, unwanted: list[Statement]) -> str:
    """Blank some of a text's statements. The others stay on their lines."""
    lines, gone = text.split("\n"), {number for each in unwanted for number in each.lines}
    shared = [s for s in statements(text) if gone.intersection(s.lines) and s not in unwanted]
    for number in gone.union(*(each.lines for each in shared)):
        lines[number] = ""
    for each in shared:
        lines[each.lines[0]] += f"{each.text}; "
    return "\n".join(lines)


def dotted_names(node: ast.Import | ast.ImportFrom) -> list[str]:
    """What an import asks for: `from ..a import b` gives `..a.b`."""
    start = f"{'.' * node.level}{node.module or ''}." if isinstance(node, ast.ImportFrom) else ""
    return [start + alias.name for alias in node.names]


def _statement(node: ast.stmt, lines: list[str]) -> Statement:
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    span = range(first - 1, node.end_lineno or first)
    rest_of_line = lines[span[-1]].encode()[node.end_col_offset :].lstrip()
    shares_a_line = node.col_offset or rest_of_line.startswith(b";")
    text = ast.unparse(node) if shares_a_line else "\n".join(lines[span.start : span.stop])
    with warnings.catch_warnings(action="ignore"):
        table = symtable.symtable(text, "<cell>", "exec")
    binds = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        binds = {"*"}
    reads, extends = frozenset(_globals_read(table)), frozenset(_extended(node))
    if isinstance(node, ast.ClassDef):
        binds -= extends
    return Statement(node, text, span, frozenset(binds), reads, extends)


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global())
    for child in table.get_children():
        yield from _globals_read(child)


def _extended(statement: ast.stmt) -> Iterator[str]:
    match statement:
        case ast.ClassDef(name, bases):  # `class Model(Model):`
            yield from (name for base in bases if isinstance(base, ast.Name) and base.id == name)
            return
        case ast.FunctionDef(decorator_list=decorators):  # `@add_to_class(Model)`
            arguments = (a for call in decorators if isinstance(call, ast.Call) for a in call.args)
            yield from (each.id for each in arguments if isinstance(each, ast.Name))
            return
    for node in ast.walk(statement):
        match node:
            case (
                ast.Attribute(ast.Name(name), ctx=ast.Store())
                | ast.Subscript(ast.Name(name), ctx=ast.Store())
                | ast.Call(ast.Name("setattr"), [ast.Name(name), *_])
            ):
                yield name
            case ast.Call(ast.Attribute(ast.Name(name), method)) if method in _MUTATORS:
                yield name
