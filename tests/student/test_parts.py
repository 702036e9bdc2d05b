"""Work that was finished before the book gained a part stays finished."""

import json
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pexpect
import pytest

from autograder import WorkbookError, grade
from autograder.assignment import FILE, Assignment
from autograder.book import load_book
from autograder.book.writing import manifest_of
from autograder.instructor.settling import _select
from tests.built_in import BOOK
from tests.own_book import add_key, edit, new

NOTE = "New chapters, not counted: later, last. To add them: "


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts") / "autograder"
    for name in ("early/old", "later/newer", "last/newest"):
        new(name, folder)
    for id in ("newer", "newest"):
        add_key(folder, id, "part = 2")
    return folder


@pytest.fixture
def old(student, book):
    """A workbook of the small book, with its first part solved and nothing of its second."""
    shutil.rmtree("exercises")
    shutil.copytree(book, "autograder")
    shutil.copytree(book / "solutions/early", "exercises/early")
    Path(FILE).write_text(Assignment().to_text())
    return student


def test_a_folder_a_zip_and_a_notebook_of_the_first_part_are_complete(old):
    code, shown = old.run("submit")
    assert code == 0 and "Score 10/10" in shown and NOTE in shown
    archive = shutil.make_archive("old", "zip", base_dir="exercises")
    for path in ("exercises", archive, "submission/workbook.ipynb"):
        code, shown = old.run("grade", "--strict", "--submission", path)
        assert code == 0 and "Score 10/10" in shown and "Everything passes" in shown
        assert shown.count(NOTE) == 1
        assert (grade(path).score, grade(path).max_score) == (10, 10)


def test_a_missing_file_fails_in_the_first_part_in_one_that_is_held_and_in_a_selection(old):
    assert old.run("grade", "part-2")[0] == 1
    old.run("reset", "newer")
    Path("exercises/early/old.py").unlink()
    assert [each.status for each in grade().exercises] == ["failed", "not_started", "failed"]
    code, shown = old.run("grade")
    assert code == 1 and "missing: old, newest" in shown and "New chapters" not in shown


@pytest.mark.parametrize("name", ["utils.py", "scratch.ipynb"])
def test_an_old_helper_with_a_new_exercises_name_brings_in_no_part_unless_labelled(old, name):
    def save(code):
        cells = [{"cell_type": "code", "source": code}]
        Path("exercises", name).write_text(code if ".py" in name else json.dumps({"cells": cells}))

    save("def newer(x):\n    return x\n")
    code, shown = old.run("grade", "--strict")
    assert (
        code == 0
        and "Score 10/10" in shown
        and "has code for newer, not counted" in " ".join(shown.split())
    )
    save("# exercise: newer\ndef newer(x):\n    return x\n")
    assert grade().max_score == 30


def test_an_assignment_counts_all_that_it_selects(old):
    Path(FILE).write_text(Assignment("hw", ["old", "newer"]).to_text())
    code, shown = old.run("grade")
    assert code == 1 and "Score 10/20" in shown and "New chapters" not in shown


def test_init_adds_the_new_chapters_changes_no_file_and_watch_takes_them_up(old):
    before = {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}
    command = ["-P", "-m", "autograder", "watch"]  # -P: this `autograder` folder is only a book
    watch = pexpect.spawn(sys.executable, command, encoding="utf-8", timeout=120)
    try:
        watch.expect_exact("Score 10/10")
        watch.expect_exact(NOTE)
        old.run("init", ".")
        watch.expect_exact("Next: open exercises/later/newer.py")
        assert "Score 10/30" in watch.before
    finally:
        watch.close(force=True)
    assert {file: file.read_bytes() for file in before} == before


def test_the_first_five_chapters_score_290_and_init_adds_the_rest(student):
    def files():
        return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}

    chapters = list(dict.fromkeys(each.chapter for each in BOOK.values()))
    for chapter in chapters[5:]:
        shutil.rmtree(Path("exercises", chapter))
    for exercise in BOOK.select(chapters[:5]):
        student.solve(exercise.id)
    code, shown = student.run("grade", "--strict")
    assert code == 0 and "Score 290/290" in shown

    before = files()
    assert student.run("init", ".")[0] == 0
    after = files()
    assert before.items() < after.items()
    for exercise in BOOK.select(chapters[5:]):
        assert after[student.file(exercise.id)] == exercise.stub.encode()
        assert Path("exercises", exercise.chapter, "README.md") in after


def test_a_new_release_with_no_selection_is_the_first_part(book):
    whole, never = load_book(book), SimpleNamespace(selection=[])
    assert _select(whole, (), book, never) == ["old"]
    assert _select(whole, ["part-2"], book, never) == ["newer", "newest"]


def test_a_part_survives_freezing_and_must_be_a_number_from_one(book, tmp_path):
    manifest = shutil.copytree(book, tmp_path / "copy") / "course.toml"
    manifest.write_text(manifest_of(load_book(book).values()), "utf-8")
    assert [each.part for each in load_book(manifest.parent).values()] == [1, 2, 2]
    edit(manifest, "part = 2", 'part = "two"')
    with pytest.raises(WorkbookError, match="has the part 'two'. Count from 1"):
        load_book(manifest.parent)
