"""nbgrader's own commands, on the submissions that stock nbgrader gets wrong."""

import json

import pytest
from nbformat import read
from nbgrader.utils import determine_grade

from autograder import grade
from autograder.worker.confinement import why_unavailable
from tests.instructor.classroom import (
    BLANK,
    HALF,
    RIGHT,
    SELECTION,
    UNBIASED,
    feedback,
    grade_class,
    gradebook,
    hand_in,
    mark_by_hand,
    nbgrader,
    notebook_of,
    read_csv,
    scores,
    write_answers,
)


def test_the_score_is_that_of_make_grade_in_the_gradebook_feedback_and_export(folder, tmp_path):
    expected = grade(write_answers(tmp_path / "work", UNBIASED), SELECTION).score
    assert 10 < expected < 20
    hand_in(folder, "s1", notebook_of(UNBIASED))
    nbgrader(folder, "autograde", "workbook")
    nbgrader(folder, "generate_feedback", "workbook")
    nbgrader(folder, "export")

    assert scores(folder) == {"s1": pytest.approx(expected)}
    assert float(read_csv(folder / "grades.csv")["s1"]["score"]) == pytest.approx(expected)
    assert f"workbook: {expected:g} / 20" in feedback(folder, "s1")
    assert "divided by n" in feedback(folder, "s1")
    cells = read(folder / "autograded/s1/workbook/workbook.ipynb", 4).cells
    shown = [determine_grade(cell)[0] for cell in cells if cell.id.endswith("_check")]
    assert sum(shown) == pytest.approx(expected)


def test_only_the_answers_count_whatever_was_done_to_the_notebook(folder, tmp_path):
    def altered(answers, change):
        notebook = notebook_of(answers)
        notebook["cells"] = [new for cell in notebook["cells"] for new in change(cell)]
        return notebook

    def silenced(cell):
        if cell["id"].endswith("_check"):
            cell["source"], cell["metadata"]["tags"] = "10.0", ["skip-execution"]
        return [cell]

    def old(cell):
        cell["metadata"].get("nbgrader", {})["schema_version"] = 0
        return [cell]

    ran = tmp_path / "a cell ran"
    scratch = notebook_of({})["cells"][1] | {"source": f"open({str(ran)!r}, 'w')"}
    warns = {id: f"{text}\nimport warnings\nwarnings.warn('hm')\n" for id, text in RIGHT.items()}
    hand_in(folder, "silent", altered(BLANK, silenced))
    hand_in(folder, "doubled", altered(HALF, lambda cell: [cell, cell]))
    hand_in(folder, "deleted", altered(HALF, lambda cell: [cell] * ("_check" not in cell["id"])))
    hand_in(folder, "old", altered(HALF, old))
    hand_in(folder, "scratch", altered(HALF, lambda cell: [scratch, cell]))
    hand_in(folder, "renamed", notebook_of(HALF), "Copy of workbook (1).ipynb")
    hand_in(folder, "x[1]", notebook_of(HALF))
    hand_in(folder, ".dot", notebook_of(HALF))
    hand_in(folder, "warns", notebook_of(warns))
    write_answers(folder / "submitted/files/workbook", HALF)
    nbgrader(folder, "autograde", "workbook")

    half = ["doubled", "deleted", "old", "scratch", "renamed", "x[1]", ".dot", "files"]
    assert scores(folder) == {"silent": 0, "warns": 20} | dict.fromkeys(half, 10)
    assert not ran.exists()


def test_a_resubmission_counts_without_a_timestamp_and_manual_marks_stay(folder):
    hand_in(folder, "s1", notebook_of(BLANK))
    hand_in(folder, "s2", notebook_of(BLANK))
    nbgrader(folder, "autograde", "workbook")
    mark_by_hand(folder, "s1", "layer_norm", 4, "Nearly")
    hand_in(folder, "s1", notebook_of(RIGHT))
    hand_in(folder, "s2", notebook_of(RIGHT))
    nbgrader(folder, "autograde", "workbook", "--student", "s1", "--force")

    assert scores(folder) == {"s1": 14, "s2": 0}
    with gradebook(folder) as book:
        assert book.find_comment("layer_norm", "workbook", "workbook", "s1").comment == "Nearly"
        assert book.find_submission("workbook", "s1").needs_manual_grade


def test_the_export_tells_a_zero_from_an_absence_and_keeps_names_as_text(folder):
    hand_in(folder, "zero", notebook_of(BLANK))
    hand_in(folder, "broken", {})
    (folder / "submitted/broken/workbook/workbook.ipynb").write_text(json.dumps(RIGHT)[:50])
    (folder / "submitted/empty/workbook").mkdir(parents=True)
    nbgrader(folder, "autograde", "workbook")
    hand_in(folder, "waiting", notebook_of(RIGHT))
    with gradebook(folder) as book:
        book.add_student("waiting")
        book.add_student("away", last_name="O'Neil, Zoë", first_name="=SUM(A1)")
    nbgrader(folder, "export")

    rows = read_csv(folder / "grades.csv")
    assert {id: row["status"] for id, row in rows.items()} == {
        "zero": "graded",
        "broken": "unreadable",
        "empty": "unreadable",
        "waiting": "not_graded",
        "away": "absent",
    }
    assert (rows["away"]["last_name"], rows["away"]["first_name"]) == ("O'Neil, Zoë", "'=SUM(A1)")


@pytest.mark.skipif(bool(why_unavailable()), reason="code cannot be confined here")
def test_both_commands_keep_an_answer_out_of_the_course_folder(folder):
    attempts = {
        "reads": f"open({str(folder / 'private/workbook/release.json')!r}).read()",
        "writes": f"open({str(folder / 'gradebook.db')!r}, 'w')",
    }
    for student, line in attempts.items():
        hand_in(folder, student, notebook_of(RIGHT | {"layer_norm": RIGHT["layer_norm"] + line}))
    nbgrader(folder, "autograde", "workbook")
    assert scores(folder) == {"reads": 19, "writes": 19}  # the refused line is read past, as a demo
    grade_class(folder / "submitted", folder, "--student", "reads")
    assert scores(folder)["reads"] == 19 and "PermissionError" in feedback(folder, "reads")
    assert "refused" in read_csv(folder / "workbook-grades.csv")["reads"]["note"]


def test_nothing_runs_unconfined_without_the_setting(folder, monkeypatch, capfd):
    monkeypatch.setattr(
        "autograder.instructor.batch.jobs.why_unavailable", lambda *_: "no Landlock here."
    )
    monkeypatch.setattr("tests.instructor.classroom.why_unavailable", lambda: None)
    hand_in(folder, "s1", notebook_of(HALF))
    with pytest.raises(SystemExit, match="1"):
        nbgrader(folder, "autograde", "workbook")
    assert "c.Workbook.unconfined = True" in capfd.readouterr().err
    assert scores(folder) == {}

    with (folder / "nbgrader_config.py").open("a") as config:
        config.write("c.Workbook.unconfined = True\n")
    nbgrader(folder, "autograde", "workbook")
    assert scores(folder) == {"s1": 10}


def test_a_wildcard_cannot_send_our_assignment_to_a_kernel(folder):
    write_answers(folder / "submitted/s1/workbook", HALF)  # stock nbgrader would skip these
    nbgrader(folder, "autograde", "work*")
    nbgrader(folder, "generate_feedback", "*")
    assert scores(folder) == {"s1": 10}
    assert "workbook: 10 / 20" in feedback(folder, "s1")
