"""The upload files have the form that each site takes, and touch only those with a mark."""

import csv

import pytest

from autograder.instructor.course_folder.assignment import Layout, Released
from autograder.instructor.course_folder.standing import Mark, Standing
from autograder.instructor.reports.uploads import write_upload

STUDENTS = [
    Standing("a", "=SUM(A1)", "1", "graded", "", True, penalty=2, marks={"x": Mark(17, 0, None)}),
    Standing("b", "O'Neil, Zoë", "2", "unreadable", "", None),
    Standing("c", "Absent", "3", "absent", "", None),
    Standing("d", "Failed", "4", "not_graded", "", None),
    Standing("e", "Anonymous", None, "graded", "", None),
]


@pytest.fixture
def upload(tmp_path):
    def upload(site, roster=None):
        released = Released(Layout(tmp_path, "", {}), "hw1", ["softmax", "layer_norm"], "")
        if roster:
            (tmp_path / "roster.csv").write_text(roster, "utf-8")
        path = write_upload(released, site, STUDENTS, roster and tmp_path / "roster.csv")
        return list(csv.reader(path.read_text("utf-8").splitlines())) if path else []

    return upload


def test_canvas_gets_the_points_possible_and_each_score_after_its_penalty(upload):
    assert upload("Canvas") == [
        ["Student", "ID", "Section", "hw1"],
        ["Points Possible", "", "", "20"],
        ["'=SUM(A1)", "1", "", "15.0"],
        ["O'Neil, Zoë", "2", "", "0.0"],
    ]


def test_an_export_from_canvas_names_the_assignment(upload):
    header, _, first, _ = upload("Canvas", "Student,ID,Section,HW 10 (8),HW 1 (9)\nA,1,Tue,,\n")
    assert header[-1] == "HW 1 (9)" and first[2] == "Tue"


def test_moodle_gets_an_english_worksheet_when_none_is_given(upload):
    assert upload("Moodle") == [
        ["Identifier", "Full name", "Grade", "Last modified (grade)"],
        ["Participant 1", "'=SUM(A1)", "15.0", ""],
        ["Participant 2", "O'Neil, Zoë", "0.0", ""],
    ]


def test_moodles_worksheet_is_filled_in_any_language_and_its_comments_left_alone(upload):
    header = "ID,Name,Status,Bewertung,Bestwertung,Geändert (Abgabe),Geändert (Bewertung)"
    rows = [f'Teilnehmer/in{id},A,,"3,00","100,00",Montag,-,- gut' for id in (1, 3)]
    assert upload("Moodle", "\n".join([f"{header},Kommentar", *rows])) == [
        header.split(","),
        ["Teilnehmer/in1", "A", "", "75.0", "100,00", "Montag", ""],
    ]


def test_other_sites_have_no_upload_file(upload):
    assert upload("Blackboard") == []
