"""Work that a site calls late and gives no time for."""

import shutil
import zipfile

import pytest

from autograder import WorkbookError
from tests.instructor.classroom import (
    HALF,
    RIGHT,
    UNBIASED,
    feedback,
    grade_class,
    grades,
    mark_by_hand,
    nbgrader,
    read_csv,
    snapshot,
    words,
    write_answers,
)
from tests.instructor.test_terms import TWO_DAYS_LATE, hand_in, release
from tests.released.stored import stored_course

FILE = 'name = "workbook"\nlate_penalty = 10\n'
COLUMNS = ("score", "late", "days_late", "late_penalty", "needs_review")


def canvas(folder, start, answers):
    return write_answers(folder, {f"{start}_{id}": text for id, text in answers.items()})


def row(folder, id):
    return [grades(folder)[id][key] for key in COLUMNS]


@pytest.fixture(scope="module")
def graded_class(first_release, tmp_path_factory):
    root = tmp_path_factory.mktemp("lateness")
    release(course := shutil.copytree(first_release, root / "course"), FILE)
    canvas(root / "download", "ada_1_11", RIGHT)
    canvas(root / "download", "cy_LATE_2_12", UNBIASED)
    (roster := root / "roster.csv").write_text(
        "Student,ID,SIS Login ID,Section\nAda,1,ada,A\nCy,2,cy,A\n"
    )
    grade_class(root / "download", course, "--roster", roster)
    return course


@pytest.fixture
def course(graded_class, tmp_path):
    return shutil.copytree(graded_class, tmp_path / "course")


def cy_in(course):
    [id] = (id for id, each in grades(course).items() if each["name"] == "Cy")
    return id


def test_no_mark_clears_the_doubt_and_the_days_feed_the_penalty(course, graded):
    cy = cy_in(course)
    for id in RIGHT:
        mark_by_hand(course, cy, id, 9, "Fine")
    shown = grade_class(None, course)
    assert f'"{cy}" = DAYS under [days_late] in the assignment\'s file' in shown
    assert f"Do not upload workbook-canvas.csv yet: it has no late penalty for {cy}" in shown
    assert row(course, cy) == ["18.0", "yes", "", "0.0", "yes"]
    assert read_csv(course / "semester.csv")[cy]["needs_review"] == "workbook"
    assert "The penalty has yet to be taken" in feedback(course, cy)

    assert "Students need no new zip." in release(course, f"{FILE}[days_late]\nCY = 2\neve = 1")
    with zipfile.ZipFile(course / "workbook-student.zip") as archive:
        assert b"eve" not in archive.read("assignment.toml")
    shown = grade_class(None, course)
    assert "Do not upload" not in shown and "line of eve fits no student" in shown
    assert row(course, cy) == ["14.0", "yes", "2", "4.0", ""] and not graded
    assert read_csv(course / "workbook-canvas.csv", "ID")["2"]["workbook"] == "14.0"
    assert "2 days late, which cost 4 of your 18 points" in words(feedback(course, cy))
    assert read_csv(course / "semester.csv")[cy]["needs_review"] == ""
    nbgrader(course, "export")
    assert read_csv(course / "grades.csv")[cy]["score"] == "14.0"


def test_0_waives_a_time_too_and_a_new_attempt_is_pointed_out(course, tmp_path):
    days = course / "private/workbook/days_late.toml"
    days.write_text("[days_late]\ncy = 0\nbo = 0\nada = 1")
    grade_class(hand_in(tmp_path / "mail", "bo", RIGHT, TWO_DAYS_LATE), course)
    assert row(course, cy := cy_in(course)) == ["18.0", "no", "", "0.0", ""]
    assert sorted(each["score"] for each in grades(course).values()) == ["18.0", "18.0", "20.0"]
    shown = grade_class(canvas(tmp_path / "again", "cy_LATE_2_13", RIGHT), course)
    assert f"{cy} has a new attempt. Check their 0 under [days_late]." in shown
    days.write_text("")
    grade_class(None, course)
    assert row(course, "bo")[:3] == ["16.0", "yes", "2"] and row(course, cy)[-1] == "yes"


def test_the_days_count_for_the_best_attempt_and_spare_one_that_was_on_time(course, tmp_path):
    release(course, f'attempt = "best"\n{FILE}[days_late]\ncy = 5')
    grade_class(canvas(tmp_path / "early", "cy_2_10", HALF), course)
    assert row(course, cy_in(course))[:4] == ["10.0", "no", "", "0.0"]
    release(course, f'attempt = "best"\n{FILE}[days_late]\ncy = 3')
    grade_class(None, course)
    assert row(course, cy_in(course))[:4] == ["12.0", "yes", "3", "6.0"]


def test_an_assignment_of_the_first_version_takes_days_and_keeps_its_marks(tmp_path, graded):
    old = stored_course(tmp_path)

    def marks():
        return {id: each["score"] for id, each in read_csv(old / "hw1-grades.csv").items()}

    before = marks()
    download = canvas(tmp_path / "canvas", "cy_LATE_2_12", {"layer_norm": RIGHT["layer_norm"]})
    shown = grade_class(download, old, "--name", "hw1")
    assert '"2" = DAYS under [days_late] in private/hw1/days_late.toml' in shown
    assert marks() == before | {"2": "10.0"}
    with (old / "private/hw1/days_late.toml").open("a") as file:
        file.write('"2" = 1\n')
    grade_class(None, old, "--name", "hw1")
    assert marks() == before | {"2": "5.0"} and len(graded) == 1


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("[days_late]\ncy = 1.5", "whole number"),
        ("[days_late]\ncy = DAYS", "cannot be read"),
        ("cy = 1", "below the heading"),
        ("format = 2", "Upgrade"),
    ],
)
def test_a_fault_in_the_days_changes_nothing(course, text, error):
    (course / "private/workbook/days_late.toml").write_text(text)
    before = snapshot(course)
    with pytest.raises(WorkbookError, match=f"days_late.toml.*{error}"):
        grade_class(None, course)
    assert snapshot(course) == before


def test_a_new_price_needs_a_new_zip_only_before_the_deadline(course):
    price = "[prices.layer_norm]\nsample_variance = "
    assert "Hand out the new zip." in release(course, f"{FILE}{price}1")
    assert "Hand out the new zip." in release(course, f"due = 2020-01-01\n{FILE}{price}1")
    extension = "[extensions]\ncy = 2020-01-03\n"
    shown = release(course, f"due = 2020-01-01\n{FILE}{extension}{price}3")
    assert "Students need no new zip." in shown and "Hand out the new" not in shown
