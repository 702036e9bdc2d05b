"""The imports that an answer cannot count on in class, and those that it never uses."""

import ast
import copy
import sys
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from autograder.submission.model import Source, Submission, module_name
from autograder.submission.statements import dotted_names, statements
from autograder.submission.syntax import bound_by, imported_by, parse

PACKAGES = ("torch", "numpy", "einops", "jaxtyping")  # besides the standard library


def warnings_about(
    submission: Submission, ids: Collection[str], packages: Collection[str] = ()
) -> list[str]:
    """The reader's doubts, then the imports. `packages` are those that an assignment adds."""
    answers = {id: source for id, source in submission.answers.items() if id in ids}
    modules = [(module_name(path), each.text) for path, each in submission.helpers.items()]
    imported = imported_by((source.text for source in answers.values()), modules)
    helpers = [each for path, each in submission.helpers.items() if module_name(path) in imported]
    allowed = f"the standard library, {', '.join([*PACKAGES, *packages])} and your own files"
    warnings, known = submission.warnings(ids), _known(submission) | {*packages}
    for source in (*answers.values(), *helpers):
        if not (tree := parse(source.text)):
            continue
        for node in _unguarded_imports(tree):
            for alias, dotted in zip(node.names, dotted_names(node), strict=True):
                if (package := dotted.partition(".")[0]) not in known:
                    start = f"{source.path}:{node.lineno} imports {package}"
                    warnings.append(
                        f"{start}, which may be missing in class. You can count on {allowed}."
                        if bound_by(alias) in _names_used(submission, source)
                        else f"{start}, which the answer never uses. That costs nothing."
                    )
    return list(dict.fromkeys(warnings))


def forgiving(submission: Submission, source: Source) -> ast.Module | str:
    """The code to compile, in which an import that is never used cannot fail."""
    if not (tree := parse(source.text)) or all(map(_is_loaded, _unguarded_imports(tree))):
        return tree or source.text  # parsed again, the text could give a warning
    used, known = _names_used(submission, source), _known(submission)
    named = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    may_be_passed_on = source in submission.helpers.values()

    def forgiven(node: ast.Import | ast.ImportFrom) -> Iterator[ast.stmt]:
        for alias, dotted in zip(node.names, dotted_names(node), strict=True):
            one = copy.copy(node)
            one.names = [alias]
            if bound_by(alias) in used or dotted.startswith("__future__."):
                yield one
            elif may_be_passed_on or bound_by(alias) in named or dotted.partition(".")[0] in known:
                handler = ast.ExceptHandler(ast.Name("Exception", ast.Load()), None, [ast.Pass()])
                yield ast.copy_location(ast.Try([one], [handler], [], []), node)
            else:  # not even tried, since a large package takes seconds
                yield ast.copy_location(ast.Pass(), node)

    imports = set(_unguarded_imports(tree))
    for node in list(ast.walk(tree)):
        for field in ("body", "orelse"):
            if isinstance(block := getattr(node, field, None), list):
                block[:] = [new for s in block for new in (forgiven(s) if s in imports else [s])]
    return ast.fix_missing_locations(tree)


def _known(submission: Submission) -> set[str]:
    """The empty name starts a relative import, and the grader has its own rule."""
    own = {
        part for path in submission.helpers for part in PurePosixPath(path).with_suffix("").parts
    }
    return {
        "",
        "autograder",
        "exercises",
        *sys.stdlib_module_names,
        *PACKAGES,
        *submission.book,
        *own,
    }


def _unguarded_imports(tree: ast.Module) -> list[ast.Import | ast.ImportFrom]:
    """Inside a `try`, the student has seen to a failure."""
    nodes: list[ast.AST] = [tree]
    for node in nodes:
        if not isinstance(node, ast.Try | ast.expr):
            nodes += ast.iter_child_nodes(node)
    return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]


def _is_loaded(node: ast.Import | ast.ImportFrom) -> bool:
    """Whether the import asks only for what this process has already, and so cannot fail."""
    if isinstance(node, ast.Import):
        return all(sys.modules.get(alias.name) for alias in node.names)
    module = not node.level and sys.modules.get(node.module or "")
    return all(alias.name in getattr(module, "__dict__", ()) for alias in node.names)


def _names_used(submission: Submission, source: Source) -> set[str]:
    """By code that can run in a grading: not by a demo, nor by a function that nothing calls."""
    ids = [id for id, answer in submission.answers.items() if answer == source]
    used = {name for id in ids for name in submission.book[id].defines}
    found = statements(source.text)
    waiting = [each for each in found if not _is_demo(each.node)]
    while reached := [
        each
        for each in waiting
        if not (ids and isinstance(each.node, ast.FunctionDef)) or each.binds & used
    ]:
        waiting = [each for each in waiting if each not in reached]
        used |= {n.id for each in reached for n in ast.walk(each.node) if isinstance(n, ast.Name)}
    for each in waiting:  # all that runs of a function that nothing calls
        if isinstance(node := each.node, ast.FunctionDef):
            head = [node.args, *node.decorator_list, *filter(None, [node.returns])]
            used |= {n.id for part in head for n in ast.walk(part) if isinstance(n, ast.Name)}
    bound = {name for each in found for name in each.binds}
    needed = {name for id in ids for name in submission.book[id].defines}.union(
        *(each.needs for each in found)
    )
    return used | {"*"} if needed - bound or not ids else used


def _is_demo(node: ast.stmt) -> bool:
    is_plain_if = isinstance(node, ast.If) and not node.orelse
    return is_plain_if and ast.unparse(node).startswith("if __name__ == '__main__':")
