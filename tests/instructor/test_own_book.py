"""A book of the instructor's own is released beside ours, and is not needed again."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from autograder import WorkbookError
from autograder.instructor import release
from autograder.instructor.settling import Given
from tests.instructor.classroom import (
    RIGHT,
    autograder,
    grade_class,
    nbgrader,
    scores,
    snapshot,
    write_answers,
)
from tests.own_book import add_key, edit, new

pytestmark = pytest.mark.heavy
ANSWER = "return x * torch.sigmoid(x)"
STARTER = f"{ANSWER}\n    ### STARTER\n    # return x.sigmoid()"
HIDDEN = """\
from autograder.checking import Case, clause

@clause("values")
def test_five_axes(trial):
    trial.expect([Case(x=trial.draw(1, 2, 1, 2, 3))])
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """`my_layer` has starter code, a helper and a hidden check; `next_week` is not released."""
    root = tmp_path_factory.mktemp("own book")
    book = new("vision/next_week", new("vision/my_layer", root / "my book"))
    edit(book / "solutions/vision/my_layer.py", ANSWER, STARTER)
    checks = book / "checks/vision/test_my_layer.py"
    edit(checks, "[-1, 2]", "SMALL")
    edit(checks, "\n\nclass", "from autograder.checks.vision.inputs import SMALL\n\n\nclass")
    for name, text in {
        "checks/vision/inputs.py": "SMALL = [-1, 2]\n",
        "checks/vision/test_my_layer.json": "{}",
        "checks/vision/test_next_week.json": "{}",
        "solutions/vision/my_layer.toml": "",
        "solutions/hidden/test_my_layer.py": HIDDEN,
        "notes.txt": "private",
    }.items():
        (book / name).parent.mkdir(exist_ok=True)
        (book / name).write_text(text)
    before = snapshot(book)
    autograder("release", "my_layer", "causal_mask", "--book", book, "--course", root / "course")
    assert snapshot(book) == before
    return root


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original / "course", tmp_path / "course")


@pytest.fixture
def book(original, tmp_path):
    return shutil.copytree(original / "my book", tmp_path / "moved book")


@pytest.fixture
def gone(original):
    """The book is away. Gives the right answers."""
    book = original / "my book"
    answer = (book / "solutions/vision/my_layer.py").read_text("utf-8")
    away = book.rename(original / "away")
    yield {"my_layer": answer, "causal_mask": RIGHT["causal_mask"]}
    away.rename(book)


def test_the_zip_has_the_selected_exercise_and_nothing_private(original):
    with zipfile.ZipFile(original / "course/workbook-student.zip") as archive:
        files = {name: archive.read(name).decode(errors="replace") for name in archive.namelist()}
    assert {name for name in files if "vision" in name} == {
        "autograder/checks/vision/__init__.py",
        "autograder/checks/vision/inputs.py",
        "autograder/checks/vision/test_my_layer.json",
        "autograder/checks/vision/test_my_layer.py",
        "autograder/checks/vision/test_my_layer.mistakes",
        "exercises/vision/README.md",
        "exercises/vision/my_layer.py",
    }
    for secret in (ANSWER, "next_week", "five_axes", str(original)):
        assert not [name for name, text in files.items() if secret in text]
    assert files["exercises/vision/my_layer.py"].endswith('"""\n    return x.sigmoid()\n')
    assert (original / "course/private/workbook/solutions/vision/my_layer.toml").exists()


def test_without_the_book_a_student_grades_at_home(folder, gone, tmp_path):
    shutil.unpack_archive(folder / "workbook-student.zip", work := tmp_path / "work")
    (work / "exercises/vision/my_layer.py").write_text(gone["my_layer"], "utf-8")
    command = [sys.executable, "-P", "-m", "autograder", "grade"]  # the installed one
    assert "Score 10/20" in subprocess.check_output(command, cwd=work, text=True)


def test_without_the_book_a_class_is_graded_but_nothing_is_released(folder, gone, tmp_path):
    write_answers(tmp_path / "class/right", gone)
    flat = gone["my_layer"].replace(ANSWER, f"{ANSWER} * (x.dim() < 5)")
    write_answers(tmp_path / "class/hidden", gone | {"my_layer": flat})
    grade_class(tmp_path / "class", folder)
    assert scores(folder)["hidden"] < scores(folder)["right"] == 20
    with pytest.raises(WorkbookError, match="no longer in .*my book. Say where it is with --book"):
        autograder("release", "--course", folder)


def test_nbgraders_own_command_makes_the_same_stubs(folder):
    notebook = folder / "release/workbook/workbook.ipynb"
    before = json.loads(notebook.read_text("utf-8"))["cells"]
    notebook.unlink()
    nbgrader(folder, "generate_assignment", "workbook", "--force")
    assert json.loads(notebook.read_text("utf-8"))["cells"] == before
    [cell] = [cell for cell in before if cell["id"] == "my_layer"]
    assert cell["source"][-1] == "    return x.sigmoid()"


def test_releasing_again_keeps_the_selection_and_the_book_and_says_what_changed(folder, book):
    shown = autograder("release", "--book", book, "--course", folder)
    assert "2 exercises" in shown and "Nothing changed" in shown
    edit(book / "solutions/vision/my_layer.py", "Multiply", "Scale")
    edit(book / "solutions/hidden/test_my_layer.py", "2, 3))", "2, 4))")
    edit(book / "checks/vision/inputs.py", "2]", "3]")
    edit(folder / "private/workbook/autograder/grading.py", "\nfrom", "\n# Older.\nfrom")
    shown = autograder("release", "my_layer", "--course", folder)
    changes = shown.partition("release:\n")[2].partition("Warning")[0]
    assert [" ".join(line.split()) for line in changes.splitlines()] == [
        "exercises -causal_mask",
        "contracts my_layer",
        "checks my_layer, vision/inputs.py",
        "hidden checks my_layer",
        "solutions my_layer",
        "the grader grading.py",
        "Hand out the new zip. The next grading grades everyone again.",
    ]


def test_a_release_that_is_cut_short_says_so_until_it_is_run_again(book, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    write_answers(tmp_path / "class/ada", {"my_layer": "pass"})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(release, "write_handout", interrupt)
        release.release(Given(own_book=book), "workbook", folder := tmp_path / "course")
    with pytest.raises(WorkbookError, match="did not finish. Run: autograder release --name"):
        grade_class(tmp_path / "class", folder)
    assert "2 exercises" in autograder("release", "--course", folder)  # all of that book
    grade_class(tmp_path / "class", folder)
    assert scores(folder) == {"ada": 0}


@pytest.mark.parametrize(
    ("file", "old", "new", "refusal"),
    [
        ("solutions/vision/next_week.py", "x * ", "", "solution of next_week earns only"),
        ("solutions/vision/next_week.py", "### END", "#", "next_week.py: put each answer between"),
        (
            "solutions/vision/next_week.py",
            "    ### BEGIN",
            f"    {ANSWER}\n    ### BEGIN",
            "stub of next_week earns 10.*SOLUTION markers, in .*moved book",
        ),
        (
            "solutions/vision/next_week.py",
            ANSWER,
            f"{ANSWER}\n    ### STARTER\n    # {ANSWER}",
            "stub of next_week earns 10.*starter code a fault",
        ),
        ("checks/vision/test_next_week.py", "class ", "clas ", "moved book.*test_next_week.py"),
    ],
    ids=["wrong", "marker missing", "outside the markers", "right starter", "broken check"],
)
def test_a_faulty_exercise_is_refused_and_the_course_stays(folder, book, file, old, new, refusal):
    edit(book / file, old, new)
    before = snapshot(folder)
    del before[folder / "gradebook.db"]  # nbgrader writes to it on opening it
    with pytest.raises(WorkbookError, match=f"(?s){refusal}"):
        autograder("release", "next_week", "--book", book, "--course", folder)
    assert {path: data for path, data in snapshot(folder).items() if path.suffix != ".db"} == before


def test_a_helper_cannot_take_the_place_of_ours_or_link_to_a_solution(folder, book):
    (helper := book / "checks/lengths.py").write_text("LONG = 1")
    with pytest.raises(WorkbookError, match="book.checks.lengths.py clashes with .*lengths.py"):
        autograder("release", "--book", book, "--course", folder)
    helper.unlink()
    (book / "checks/right.py").symlink_to(book / "solutions/vision/my_layer.py")
    with pytest.raises(WorkbookError, match="right.py would give students"):
        autograder("release", "--book", book, "--course", folder)


def test_a_prerequisite_is_shipped_and_a_lesson_joins_our_chapter(book, tmp_path):
    add_key(new("attention/gate", book), "gate", 'needs = "next_week"')
    autograder("release", "gate", "--book", book, "--course", tmp_path / "course")
    with zipfile.ZipFile(tmp_path / "course/workbook-student.zip") as archive:
        assert "exercises/vision/next_week.py" in archive.namelist()
        lesson = archive.read("exercises/attention/README.md").decode()
    assert "## `causal_mask`" in lesson and "## `gate`" in lesson
