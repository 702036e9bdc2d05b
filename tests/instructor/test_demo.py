import os

import pytest

from autograder import grade
from tests.instructor.classroom import feedback, read_csv, scores
from tools import demo

pytestmark = pytest.mark.heavy


def test_the_whole_round_gives_each_student_the_score_of_make_grade(tmp_path, monkeypatch):
    """With the real commands, and an environment that is not activated."""
    monkeypatch.setenv("PATH", os.defpath)
    demo.main(tmp_path / "demo")

    course = tmp_path / "demo/course"
    partial = grade(tmp_path / "demo/partial/exercises", ["core"]).score
    assert 30 < partial < 40
    expected = {"full": 70, "partial": partial, "blank": 0}
    assert scores(course) == pytest.approx(expected)
    exported = {id: float(row["score"]) for id, row in read_csv(course / "grades.csv").items()}
    assert exported == pytest.approx(expected)
    assert "workbook: 70 / 70" in feedback(course, "full")
