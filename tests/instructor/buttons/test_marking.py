"""Collect, Autograde, Generate Feedback and Release Feedback."""

import shutil
from dataclasses import replace

import pytest
from filelock import FileLock

from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.config import layout_of
from tests.instructor.buttons.campus import COURSE
from tests.instructor.classroom import (
    BLANK,
    HALF,
    RIGHT,
    UNBIASED,
    feedback,
    grade_class,
    gradebook,
    grades,
    hand_in,
    mark_by_hand,
    notebook_of,
    read_csv,
    scores,
    write_answers,
    zipped,
)

pytestmark = pytest.mark.heavy


def collected(campus, id, answers):
    student = campus.student(id).submit(answers)
    campus.press("collect")
    return student


def test_autograde_on_an_unchanged_student_keeps_their_page(campus, folder):
    student = collected(campus, "s1", HALF)
    grade_class(None, folder)
    page = feedback(folder, "s1")
    assert "s1: 10/20" in campus.press("autograde", "s1")
    assert feedback(folder, "s1") == page
    campus.press("release_feedback", "s1")
    assert student.feedback() == [page]


def test_autograde_says_why_work_is_unreadable_and_where_it_is(campus, folder, tmp_path):
    files = {"bo_101_1_workbook.ipynb": "{", "al_102_2_causal_mask.py": RIGHT["causal_mask"]}
    (download := tmp_path / "canvas.zip").write_bytes(zipped(files))
    grade_class(download, folder)
    hand_in(folder, "s1", {})

    log = campus.press("autograde", "101")
    assert "cannot be read as a notebook" in log
    assert f"{download},asbo_101_1_workbook.ipynb" in log.replace(" ", "")  # a long path is broken
    assert "is in submitted/s1/workbook" in campus.press("autograde", "s1")
    assert "Nothing matches" in campus.press("autograde", "nobody", works=False)
    assert read_csv(folder / "workbook-files.csv", "file").keys() > files.keys()

    assert "mended copy in submitted/101/workbook" in log
    hand_in(folder, "101", notebook_of(HALF))
    assert "101: 10/20" in campus.press("autograde", "101")


def test_generate_feedback_writes_our_page_and_the_csv_with_todays_marks(campus, folder):
    hand_in(folder, "s1", notebook_of(UNBIASED), when="2030-11-02T00:00Z")
    campus.press("autograde", "s1")
    mark_by_hand(folder, "s1", "layer_norm", 9, "Nearly there")
    campus.press("generate_feedback")
    page = feedback(folder, "s1")
    assert all(each in page for each in ("19 / 20", "Nearly there", "2 days late", "divided by n"))
    assert grades(folder)["s1"]["score"] == "19.0"


def test_a_due_date_edited_in_the_formgrader_reaches_the_page(campus, folder):
    hand_in(folder, "s1", notebook_of(HALF), when="2030-11-02T00:00Z")
    campus.press("autograde", "s1")
    with gradebook(folder) as book:
        book.update_or_create_assignment("workbook", duedate="2030-11-01T17:00 -0800")
    campus.press("generate_feedback", "s1")
    assert grades(folder)["s1"]["late"] == "no" and "days late" not in feedback(folder, "s1")


def test_release_feedback_names_those_it_cannot_reach_and_sends_the_rest(campus, folder, tmp_path):
    write_answers(tmp_path / "mail/a", HALF)
    grade_class(tmp_path / "mail", folder)
    assert "Return their pages another way" in campus.press("release_feedback", works=False)

    renamed = campus.student("renamed")
    shutil.copy(renamed.notebook, renamed.work / "Untitled.ipynb")
    renamed.notebook.rename(renamed.work / "mine.ipynb")
    renamed.submit(files=RIGHT)
    plain = collected(campus, "plain", HALF)
    log = campus.press("release_feedback")
    assert "Pages to send: 2 of 3" in log and "through the exchange: a." in log
    assert "20 / 20" in renamed.feedback()[0] and "10 / 20" in plain.feedback()[0]


def test_release_feedback_for_one_student_sends_the_mark_by_hand_and_no_other_page(campus, folder):
    one, other = collected(campus, "s1", UNBIASED), collected(campus, "s2", UNBIASED)
    campus.press("generate_feedback")
    mark_by_hand(folder, "s1", "layer_norm", 9.5, "Only the divisor")
    campus.press("release_feedback", "s1")
    [page] = one.feedback()
    assert "19.5 / 20" in page and "Only the divisor" in page
    assert other.feedback() == [None]


def test_a_resubmission_gets_its_own_page(campus):
    student = collected(campus, "s1", HALF)
    campus.press("release_feedback")
    student.submit(RIGHT)
    assert "Nothing was graded" in campus.press("collect")
    assert not campus.api.get_submission("workbook", "s1")["autograded"]
    campus.press("release_feedback")
    first, second = student.feedback()
    assert "workbook: 10 / 20" in first and "workbook: 20 / 20" in second


def test_autograde_on_one_student_gives_no_other_the_mark_of_an_earlier_attempt(campus, folder):
    collected(campus, "s1", HALF).submit(RIGHT)
    collected(campus, "s2", HALF)
    campus.press("autograde", "s2")
    assert scores(folder) == {"s1": 20, "s2": 10}


def test_where_nothing_may_run_pages_go_out_and_new_work_is_said_to_wait(campus, monkeypatch):
    done, again = collected(campus, "done", HALF), collected(campus, "again", HALF)
    campus.press("generate_feedback")
    again.submit(RIGHT)
    campus.press("collect")
    campus.api.config.Workbook.unconfined = False
    monkeypatch.setattr("autograder.instructor.batch.jobs.why_unavailable", lambda *_: "no.")

    log = campus.press("release_feedback", works=False)
    assert "c.Workbook.unconfined = True" in log and "reasons above: again." in log
    assert again.feedback() == [None, None] and "10 / 20" in done.feedback()[0]
    assert not campus.api.get_submission("workbook", "again")["autograded"]


def test_collect_records_every_attempt_and_the_table_shows_the_one_that_counts(campus, folder):
    student = campus.student("s1").submit(RIGHT)
    student.notebook.write_text("{")
    student.submit()
    assert "added to the record: 1." in campus.press("collect")
    assert "added to the record" not in campus.press("collect")
    assert "An earlier attempt counts" in campus.press("autograde", "s1")
    [row] = campus.api.get_submissions("workbook")
    assert (row["autograded"], row["score"], row["needs_manual_grade"]) == (True, 20, False)

    with gradebook(folder) as book:
        notebook = book.find_submission_notebook("workbook", "workbook", "s1")
        assert notebook.flagged
        notebook.flagged = False  # as Ctrl+Shift+F does
        book.db.commit()
    assert "needs review" not in campus.press("autograde", "s1")


def test_the_best_attempt_counts_whenever_collect_is_pressed(campus, folder):
    released = Released.load(layout_of(campus.api.coursedir), "workbook")
    replace(released, terms=replace(released.terms, attempt="best")).save()
    student = campus.student("s1").submit(HALF).submit(RIGHT).submit(UNBIASED)
    campus.press("collect")
    campus.press("release_feedback")
    page = student.feedback()[-1]
    assert "workbook: 20 / 20" in page and "the best counts" in page
    assert campus.api.get_submission("workbook", "s1")["score"] == 20


def test_collect_keeps_the_work_that_it_writes_over(campus, folder):
    write_answers(folder / "submitted/s1/workbook", RIGHT)
    collected(campus, "s1", BLANK)
    assert "An earlier attempt answers this" in campus.press("autograde", "s1")


def test_a_page_reaches_a_student_whom_the_gradebook_knows_by_another_id(campus, folder, tmp_path):
    (download := tmp_path / "canvas.zip").write_bytes(zipped({"al_102_2_layer_norm.py": "x = 1"}))
    (roster := tmp_path / "roster.csv").write_text(
        "Student,ID,SIS Login ID,Section\nAl,102,al,A\n", "utf-8"
    )
    grade_class(download, folder, "--roster", roster)
    student = collected(campus, "al", HALF)
    campus.press("release_feedback", "al")
    assert scores(folder) == {"102": 10} and "10 / 20" in student.feedback()[0]


def test_no_button_does_anything_while_the_class_is_being_graded(campus, folder):
    campus.student("s1").submit(HALF)
    with FileLock(folder / "private/workbook/run.lock"):
        for button in "generate_assignment", "collect", "generate_feedback", "release_feedback":
            assert "is being graded now" in campus.press(button, works=False)
    assert not (folder / "submitted").exists()
    assert not (campus.exchange / COURSE / "feedback").exists()
