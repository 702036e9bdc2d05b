"""A course that 0.1.0 released and graded keeps its marks, and marks newcomers as it did."""

import shutil

import pytest
from nbgrader.api import Gradebook

from tests.released.stored import HW1, STORED, autograder, grades, python, read_csv, stored_course

pytestmark = pytest.mark.heavy
# Each exercise of HW1, then the score after any late penalty. These never change.
MARKS = {
    "right": [10, 10, 10, 10, 10, 50],
    "wrong": [7.5, 6.5, 6, 7.25, 8, 35.25],  # 7.25 is the manual mark, over an automatic 1.5
    "late": [9, 0.5, 10, 9, 0, 18.5],  # 10 needs the stand-ins, and the second 9 a hidden check
    "unreadable": [0, 0, 0, 0, 0, 0],
}
LATECOMERS = {
    "two_mistakes": [6.5, 0, 0, 1.5, 0, 8],
    "slip": [0, 0, 0, 0, 7.5, 7.5],
}
COMMENT = "Only the divisor is off."


def marks_in_csv(course):
    rows = grades(course).items()
    return {id: [float(row[column]) for column in (*HW1, "score")] for id, row in rows}


def marks_in_gradebook(course):
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        return {
            work.student_id: [
                *(
                    book.find_grade(f"{id}_check", "hw1", "hw1", work.student_id).score
                    for id in HW1
                ),
                work.score - work.late_submission_penalty,
            ]
            for work in book.assignment_submissions("hw1")
        }


def assert_the_review_is_kept(course):
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        grade = book.find_grade("layer_norm_check", "hw1", "hw1", "wrong")
        assert (grade.auto_score, grade.manual_score) == (1.5, 7.25)
        assert book.find_comment("layer_norm", "hw1", "hw1", "wrong").manual_comment == COMMENT


def assert_the_rows_are_kept(old, new, key):
    """Columns may be added, and sentences reworded."""
    rows = {tuple(row[column] for column in key): row for row in read_csv(new)}
    for was in read_csv(old):
        now = rows[tuple(was[column] for column in key)]
        assert was.keys() <= now.keys()
        columns = was.keys() - {"note", "reason"}
        assert {each: now[each] for each in columns} == {each: was[each] for each in columns}


@pytest.fixture
def course(tmp_path):
    return stored_course(tmp_path)


@pytest.fixture(scope="module")
def untouched(tmp_path_factory):
    return stored_course(tmp_path_factory.mktemp("untouched"))


def test_the_same_download_keeps_every_mark_and_latecomers_get_clause_shares(course, untouched):
    page = course / "feedback/wrong/hw1/hw1.html"
    for output in (page, course / "hw1-grades.csv", course / "hw1-files.csv"):
        output.unlink()  # so that what is read below is this run's

    autograder("grade-class", STORED / "download.zip", "--name", "hw1", cwd=course.parent)
    assert marks_in_csv(course) == marks_in_gradebook(course) == MARKS
    assert_the_review_is_kept(course)
    assert COMMENT in page.read_text("utf-8") and "7.25" in page.read_text("utf-8")
    for name, key in {"hw1-grades.csv": ["student_id"], "hw1-files.csv": ["file"]}.items():
        assert_the_rows_are_kept(untouched / name, course / name, key)

    autograder("grade-class", STORED / "latecomers", "--name", "hw1", cwd=course.parent)
    assert marks_in_csv(course) == marks_in_gradebook(course) == MARKS | LATECOMERS


def test_nbgrader_gives_the_same_marks(course, untouched):
    for id in LATECOMERS:
        shutil.copytree(STORED / "latecomers" / id, course / "submitted" / id / "hw1")
    (course / "grades.csv").unlink()

    python("-m", "nbgrader", "autograde", "hw1", "--force", cwd=course)
    assert marks_in_gradebook(course) == MARKS | LATECOMERS
    assert_the_review_is_kept(course)

    python("-m", "nbgrader", "export", cwd=course)
    key = ["assignment", "student_id"]
    assert_the_rows_are_kept(untouched / "grades.csv", course / "grades.csv", key)


def test_the_stored_hidden_checks_of_every_exercise_pass_the_stored_solutions(course, tmp_path):
    shutil.copytree(course / "private/hw2/solutions", tmp_path / "download/right")
    autograder("grade-class", "download", "--name", "hw2", cwd=tmp_path)
    row = grades(course, "hw2")["right"]
    assert (row["status"], float(row["score"]), float(row["max_score"])) == ("graded", 290, 290)
