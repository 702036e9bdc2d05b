"""What can be told about a student's code without running it."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from autograder.book import Book, Exercise

_LIBRARIES = ("torch.", "scipy.", "sklearn.")  # they have a `softmax` of their own, and more
_remembered = lru_cache(maxsize=256)  # `watch` and a notebook ask about the same texts at each step


def parse(text: str) -> ast.Module | None:
    """The syntax tree, or None for text that is not Python."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # an odd escape in a student's string is not our warning
        return ast.parse(text)
    return None


def defined_in(book: Book, text: str) -> list[str]:
    """The exercises whose function or class the text defines, even if it does not parse."""
    names = set(re.findall(r"^(?:def|class) +(\w+)", text, re.MULTILINE))
    return [id for id, exercise in book.items() if names.intersection(exercise.defines)]


def mentioned_in(book: Book, text: str) -> list[str]:
    """As `defined_in`, but also indented, in a comment or in a string."""
    names = set(re.findall(r"(?m)^[#>\"' \t]{0,40}(?:def|class) +(\w+) *[(:]", text))
    return [id for id, exercise in book.items() if names.intersection(exercise.defines)]


def imports_in_use(text: str, all_count: bool = False) -> set[str]:
    """Each part of the dotted names that the text imports and then refers to."""
    nodes = list(_nodes(text))
    referred = {node.id for node in nodes if isinstance(node, ast.Name)} | {"*"}
    parts = set()
    for node in nodes:
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        module = getattr(node, "module", None)
        for alias in node.names:
            dotted = f"{module}.{alias.name}" if module else alias.name
            if (all_count or bound_by(alias) in referred) and not dotted.startswith(_LIBRARIES):
                parts.update(dotted.split("."))
    return parts


def imported_by(texts: Iterable[str], modules: Iterable[tuple[str, str]]) -> set[str]:
    """The names among `modules` (name, text) that the texts import, even indirectly."""
    waiting, unused, found = list(texts), list(modules), set()
    while waiting and unused:
        words = _import_words(waiting.pop())
        found |= {name for name, _ in unused if name in words}
        waiting += [text for name, text in unused if name in words]
        unused = [(name, text) for name, text in unused if name not in words]
    return found


@_remembered
def _import_words(text: str) -> frozenset[str]:
    dotted = []
    for node in _nodes(text):
        match node:
            case ast.alias(name=name) | ast.ImportFrom(module=str(name)):
                dotted.append(name)
            case ast.Call(
                ast.Name("import_module" | "__import__") | ast.Attribute(attr="import_module"),
                [ast.Constant(str(name)), *_],
            ):
                dotted.append(name)
    return frozenset(".".join(dotted).split("."))


def same_code(one: str, other: str) -> bool:
    """Whether two texts differ only in layout, comments and docstrings."""
    return one == other or (_code(one) or one) == (_code(other) or other)


def is_stub(exercise: Exercise, text: str) -> bool:
    return same_code(text, exercise.stub)


@_remembered
def _code(text: str) -> str | None:
    if not (tree := parse(text)):
        return None
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
        match node:  # nbgrader writes a stub as `raise NotImplementedError()`
            case ast.Raise(ast.Call(ast.Name("NotImplementedError") as error, [], [])):
                node.exc = error
    with suppress(RecursionError, ValueError):
        return ast.dump(tree)
    return None


def _nodes(text: str) -> Iterator[ast.AST]:
    return ast.walk(parse(text) or ast.Module([], []))


def bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]
