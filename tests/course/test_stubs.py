"""The stubs, the solutions and the manifest agree."""

import ast
import doctest
import json

import pytest

from autograder.book import PACKAGE, STUBS, generated
from autograder.book.stubs import STARTER, make_stub
from tests.built_in import BOOK
from tools import ROOT

each_exercise = pytest.mark.parametrize("exercise", BOOK.values(), ids=list(BOOK))


def test_stubs_are_not_stale():
    stubs = {id: make_stub(ROOT / "solutions" / each.path) for id, each in BOOK.items()}
    files = {id: (ROOT / "exercises" / each.path).read_text("utf-8") for id, each in BOOK.items()}
    assert json.loads((PACKAGE / STUBS).read_text("utf-8")) == stubs, "run `make stubs`"
    assert files == stubs, "run `make stubs`"


def test_every_solution_is_in_the_manifest():
    files = {f"{file.parent.name}/{file.name}" for file in ROOT.glob("solutions/*/*.py")}
    listed = {exercise.path for exercise in BOOK.values()}
    assert {file for file in files if not file.startswith("hidden/")} == listed


@each_exercise
def test_a_stub_holds_no_solution(exercise, solution_lines):
    assert not [line for line in solution_lines if line in exercise.stub]
    if STARTER.search(exercise.solution.read_text("utf-8")):
        return
    for node in ast.walk(ast.parse(exercise.stub)):
        if isinstance(node, ast.FunctionDef):
            body = [ast.unparse(each) for each in node.body[bool(ast.get_docstring(node)) :]]
            assert body[-1] == "raise NotImplementedError"
            assert body[:-1] in ([], ["super().__init__()"])


@each_exercise
def test_the_manifest_says_what_a_file_defines_and_needs(exercise):
    nodes = ast.parse(exercise.stub).body
    defined = [node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    imported = {
        (node.module, node.names[0].name)
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.startswith("exercises.")
    }
    order = list(BOOK)
    assert defined == exercise.defines
    assert imported == {(BOOK[id].module, *BOOK[id].defines) for id in exercise.needs}
    assert set(exercise.needs) <= set(order[: order.index(exercise.id)])


@each_exercise
def test_the_worked_example_holds_for_the_solution(exercise, solutions):
    module = solutions[exercise.id]
    docstring = getattr(module, exercise.defines[-1]).__doc__
    example = doctest.DocTestParser().get_doctest(docstring, vars(module), exercise.id, None, 0)
    result = doctest.DocTestRunner(verbose=False).run(example)
    assert result.attempted and not result.failed


@each_exercise
def test_what_is_made_by_running_the_solution_is_not_stale(exercise):
    assert not (generated.is_stale(exercise) or generated.is_mispriced(exercise)), "`make stubs`"
