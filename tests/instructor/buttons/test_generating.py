"""Generate, Release and Validate."""

import json
from contextlib import chdir

import pytest
from nbgrader.validator import Validator

from tests.instructor.buttons.campus import Campus, put_answers
from tests.instructor.classroom import (
    BLANK,
    RIGHT,
    UNBIASED,
    autograder,
    gradebook,
    grades,
    hand_in,
    notebook_of,
    snapshot,
    write_answers,
)
from tests.released.stored import HW1, STORED, stored_course, unpack
from tests.released.test_course import MARKS, marks_in_csv

pytestmark = pytest.mark.heavy
NOTE = {"cell_type": "markdown", "id": "note", "metadata": {}, "source": "Office hours at 3."}


def edit_source(folder, change):
    source = folder / "source/workbook/workbook.ipynb"
    notebook = json.loads(source.read_text("utf-8"))
    cells = {cell["id"]: cell for cell in notebook["cells"]}
    change(cells)
    source.write_text(json.dumps(notebook | {"cells": list(cells.values())}, indent=1), "utf-8")
    return source


def test_generate_makes_the_same_folder_and_files_beside_its_notebook_count(campus, folder):
    before = snapshot(folder / "release")
    campus.press("generate_assignment")
    assert snapshot(folder / "release") == before

    campus.student("files").submit(files=RIGHT)
    nbgraders = "# YOUR CODE HERE\n{0}raise NotImplementedError()"  # as 0.1.0's Generate wrote
    old = {
        id: stub.replace("raise NotImplementedError", nbgraders.format(" " * indent))
        for (id, stub), indent in zip(BLANK.items(), (4, 8), strict=True)
    }
    campus.student("old").submit(old, files=RIGHT)
    campus.press("collect")
    campus.press("generate_feedback")
    rows = grades(folder).values()
    assert [(row["score"], row["needs_review"]) for row in rows] == [("20.0", "")] * 2


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (
            lambda cells: cells["layer_norm_check"]["metadata"]["nbgrader"].update(points=20),
            "layer_norm_check has 20 points, not 10",
        ),
        (lambda cells: cells.pop("causal_mask_check"), "causal_mask_check was removed"),
        (lambda cells: cells["layer_norm"].update(source="pass"), "layer_norm was changed"),
        (
            lambda cells: cells.update(
                why=NOTE | {"metadata": {"nbgrader": {"grade_id": "why", "task": True}}}
            ),
            "why was added",
        ),
    ],
)
def test_generate_refuses_an_edit_that_no_mark_would_follow(campus, folder, change, said):
    edit_source(folder, change)
    before = snapshot(folder)
    log = campus.press("generate_assignment", works=False)
    assert said in log and "autograder release --from FILE" in log
    assert snapshot(folder) == before


def test_generate_refuses_a_second_notebook_and_a_damaged_one(campus, folder):
    source = folder / "source/workbook/workbook.ipynb"
    other = source.rename(source.with_name("other.ipynb"))
    assert "other.ipynb would never be graded" in campus.press("generate_assignment", works=False)
    other.unlink()
    source.write_text("{")
    assert "missing or damaged" in campus.press("generate_assignment", works=False)


def test_a_note_is_generated_and_the_next_release_says_where_it_kept_the_edit(campus, folder):
    edited = edit_source(folder, lambda cells: cells.update(note=NOTE)).read_bytes()
    campus.press("generate_assignment")
    assert "Office hours" in (folder / "release/workbook/workbook.ipynb").read_text("utf-8")
    with gradebook(folder) as book:
        assert book.find_assignment("workbook").max_score == 20

    kept = "private/workbook/edited/workbook-1.ipynb"
    said = " ".join(autograder("release", "--course", folder).split())
    assert kept in said and "nbgrader release_assignment workbook --force" in said
    assert (folder / kept).read_bytes() == edited


def test_the_exchange_hands_out_the_zip_with_a_makefile_that_makes_no_venv(
    campus, folder, tmp_path
):
    zipped, fetched = (
        unpack(folder / "workbook-student.zip", tmp_path / "zip"),
        campus.student("s1"),
    )
    given, got = (
        {str(path.relative_to(root)): data for path, data in snapshot(root).items()}
        for root in (zipped, fetched.work)
    )
    assert given.keys() == got.keys()
    differing = {name for name in given if given[name] != got[name]}
    assert differing == {"README.md", "Makefile", "workbook.ipynb"}  # nbgrader adds its checksums
    assert b"venv" not in got["Makefile"]  # Submit refuses a folder of that size


def test_unrelease_takes_it_back_and_release_hands_it_out_again(campus):
    for button, status in ("unrelease", "draft"), ("release_assignment", "released"):
        campus.press(button)
        assert campus.api.get_assignment("workbook")["status"] == status


def test_validate_shows_a_student_the_score_and_the_cause(campus):
    student = campus.student("s1")
    put_answers(student.notebook, {"layer_norm": UNBIASED["layer_norm"]})
    stub, wrong = (each["raw_error"] for each in Validator().validate(student.notebook)["failed"])
    assert "causal_mask  not started" in stub
    assert "layer_norm  8/10" in wrong and "divided by n" in wrong


def test_validate_passes_the_solutions_and_runs_no_students_notebook(campus, folder, tmp_path):
    notebook = notebook_of(RIGHT | {"layer_norm": f"open({str(tmp_path / 'ran')!r}, 'w')"})
    hand_in(folder, "s1", notebook)
    with chdir(folder):
        assert Validator().validate("source/workbook/workbook.ipynb") == {}
        [refusal] = Validator().validate("submitted/s1/workbook/workbook.ipynb")["failed"]
    assert "--name workbook --student s1" in refusal["raw_error"]
    assert not (tmp_path / "ran").exists()


def test_a_course_of_the_first_release_gets_the_same_buttons(tmp_path):
    campus = Campus(folder := stored_course(tmp_path), tmp_path, "hw1")
    campus.press("release_assignment")
    student = campus.student("new")
    failed = Validator().validate(student.notebook)["failed"]
    assert [each["raw_error"].count("not started") for each in failed] == [1] * len(HW1)

    campus.press("generate_assignment")
    with gradebook(folder) as book:  # as its Generate did, after an edit in source/
        book.update_or_create_grade_cell("softmax_check", "hw1", "hw1", max_score=20)
    answers = {id: (STORED / f"answers/right/{id}.py").read_text("utf-8") for id in HW1}
    write_answers(student.work, answers)
    student.submit()
    campus.press("collect")
    assert "Pages to send: 1 of 5" in campus.press("release_feedback")
    assert "hw1: 50 / 50" in student.feedback()[0]
    assert marks_in_csv(folder) == MARKS | {"new": MARKS["right"]}
    assert campus.api.get_assignment("hw1")["max_score"] == 50
    assert "Their work is in" in campus.press("autograde", "unreadable")
