import json
import shlex

import pytest

from autograder import WorkbookError
from autograder.author.new import leftovers
from autograder.book import with_built_in
from tests.instructor.classroom import autograder, snapshot
from tests.own_book import add_key, edit, new


def test_the_printed_command_gives_the_solution_full_marks(tmp_path):
    shown = autograder("new", "vision/my_layer", "--book", tmp_path / "my book")
    [line] = [line for line in shown.splitlines() if " grade my_layer" in line]
    assert "Score 10/10" in autograder(*shlex.split(line[line.index(" grade ") :]))


def test_grade_defaults_to_the_books_own_exercises_and_stubs(book, tmp_path):
    autograder("grade", "--book", book, "--json", report := tmp_path / "report.json")
    results = json.loads(report.read_text())["exercises"]
    assert [(each["id"], each["status"]) for each in results] == [("my_layer", "not_started")]


def test_our_solutions_stand_in_for_the_prerequisites_of_the_authors(book):
    add_key(book, "my_layer", 'needs = "softmax"')
    solution = book / "solutions/vision/my_layer.py"
    edit(
        solution, "import torch\n", "import torch\nfrom exercises.tensors.softmax import softmax\n"
    )
    edit(solution, "torch.sigmoid(x)", "softmax(torch.stack([x, 0 * x]), dim=0)[0]")
    assert "Score 10/10" in autograder("grade", "--book", book, "--submission", book / "solutions")


def test_it_adds_to_a_book_and_keeps_what_is_there(book):
    edit(book / "course.toml", "format = 2", "# Mine.\nformat = 2")
    before = snapshot(book)
    new("vision/second", book)
    assert [each.id for each in with_built_in(book).listed_in(book)] == ["my_layer", "second"]
    assert len(with_built_in(book)["second"].hints) == 3
    assert "## `second`" in (book / "exercises/vision/README.md").read_text("utf-8")
    del before[book / "stubs.json"]
    assert all(file.read_bytes().startswith(data) for file, data in before.items())


@pytest.mark.parametrize(
    ("name", "refusal"),
    [
        ("vision/my_layer", r"clashes with \[vision.my_layer\]"),
        ("audio/mylayer", r"clashes with \[vision.my_layer\]"),
        ("vision/softmax", r"clashes with \[tensors.softmax\] in .*autograder.course.toml"),
        ("vision/core", "name of a chapter or a selection"),
        ("vision/draft", "draft.py is already there"),
        ("my_layer", "CHAPTER/ID"),
        ("../up", "cannot name"),
        ("vision/My-Layer", "cannot name"),
    ],
)
def test_a_refusal_writes_nothing(book, name, refusal):
    (book / "solutions/vision/draft.py").write_text("# my work")
    before = snapshot(book)
    with pytest.raises(WorkbookError, match=refusal):
        autograder("new", name, "--book", book)
    assert snapshot(book) == before


def test_a_release_warns_of_the_examples_lesson_and_hints(book, tmp_path):
    shown = autograder("release", "--book", book, "--course", tmp_path / "course")
    assert "my_layer still has the lesson and hints of the example" in shown
    edit(book / "exercises/vision/README.md", "A ReLU lets", "Mine lets")
    [warning] = leftovers(with_built_in(book).values())
    assert "my_layer still has the hints of" in warning


def test_a_file_cannot_hold_a_book(book):
    with pytest.raises(WorkbookError, match="Cannot write"):
        autograder("new", "vision/other", "--book", book / "stubs.json")
