"""However the downloads and rosters came, semester.csv has one row for a student, or a flag."""

import shutil
from dataclasses import replace
from itertools import count

import pytest

from autograder.instructor.course_folder import moving
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.config import layout_of, open_course
from autograder.instructor.course_folder.results import Result
from tests.instructor.classroom import (
    HALF,
    RIGHT,
    autograder,
    feedback,
    grade_class,
    gradebook,
    grades,
    hand_in,
    mark_by_hand,
    notebook_of,
    read_csv,
    write_answers,
)
from tests.instructor.test_terms import release

LIST = "student_id,name\nim,Ida Moss\nuf,Uli Fern\n"
BOTH = "student_id,username,name\nim,moss7,Ida Moss\n"
JOINED = {"im": ("30.0", ""), "uf": ("0.0", "")}


@pytest.fixture(scope="module")
def judged(first_release, tmp_path_factory):
    """Two assignments with no work on record, but with the verdicts that these tests need."""
    root = tmp_path_factory.mktemp("rows")
    course = shutil.copytree(first_release, root / "course")
    autograder("release", *RIGHT, "--name", "hw", "--course", course)
    used = shutil.copytree(course, root / "used")
    for name, answers in ("hw", RIGHT), ("workbook", HALF):
        grade_class(write_answers(root / name / "a", answers).parent, used, "--name", name)
        shutil.copytree(used / "private" / name / "cache", course / "private" / name / "cache")
    return course


@pytest.fixture
def course(judged, tmp_path):
    return shutil.copytree(judged, tmp_path / "course")


@pytest.fixture
def run(course, tmp_path):
    """Grades a download of these folders. Each earns 20 in hw, and 10 in workbook."""
    numbers = count()

    def run(name, *folders, roster="", options=(), status=0):
        download = tmp_path / f"d{next(numbers)}"
        for folder in folders:
            write_answers(download / folder, RIGHT if name == "hw" else HALF)
        if roster:
            (tmp_path / "roster.csv").write_text(roster)
            options = *options, "--roster", tmp_path / "roster.csv"
        shown = grade_class(folders and download, course, "--name", name, *options, status=status)
        return " ".join(shown.split())

    return run


def rows(course):
    table = read_csv(course / "semester.csv")
    return {id: (row["total"], row["needs_review"]) for id, row in table.items()}


def test_a_folder_is_known_by_a_name_on_another_assignments_roster(course, run):
    run("hw", "im", roster=LIST)
    shown = run("workbook", "Ida Moss")
    assert rows(course) == JOINED and "roster" not in shown
    run("workbook", "im")
    assert rows(course) == JOINED


def test_a_roster_that_comes_later_flags_the_rows_until_a_run_joins_them(course, run):
    run("workbook", "Ida Moss")
    mark_by_hand(course, "Ida Moss", "layer_norm", 4, "Nearly")
    shown = run("hw", "im", roster=LIST)
    assert "Ida Moss as im. To join the rows, run: autograder grade-class --name workbook" in shown
    assert rows(course)["im"] == ("20.0", "workbook") and rows(course)["Ida Moss"][1] == "workbook"
    assert "The work of Ida Moss is now under im" in run("workbook")
    assert rows(course) == JOINED | {"im": ("34.0", "")} and "Nearly" in feedback(course, "im")
    assert not list(course.glob("*/Ida Moss/*"))


@pytest.mark.parametrize("given_to", ["hw", "workbook"])
def test_a_row_with_both_ids_joins_them_even_after_a_kill(course, run, given_to, monkeypatch):
    run("hw", "im"), run("workbook", "moss7")
    mark_by_hand(course, "moss7", "layer_norm", 4, "Nearly")
    if given_to == "hw":
        run("hw", roster=BOTH)
    with monkeypatch.context() as patch:
        patch.setattr(moving, "_clear_away", lambda *_: exit(9))
        run("workbook", roster=BOTH * (given_to == "workbook"), status=9)
    run("workbook"), run("hw")
    assert rows(course) == {"im": ("34.0", "")} and "Nearly" in feedback(course, "im")


def test_where_both_ids_were_marked_by_hand_all_is_kept_and_flagged(course, run):
    run("workbook", "im", "moss7")
    mark_by_hand(course, "im", "layer_norm", 4, "Nearly")
    mark_by_hand(course, "moss7", "layer_norm", 6, "Close")
    mark_by_hand(course, "moss7", "causal_mask", 9, "Slow")
    run("workbook", roster=BOTH), run("workbook")
    assert rows(course) == {"im": ("13.0", "workbook")}
    assert all(each in feedback(course, "im") for each in ("Nearly", "Close", "Slow", "was 6"))


@pytest.mark.parametrize("runs_between", [0, 1])
def test_a_download_that_is_set_aside_pins_no_id(course, run, runs_between):
    run("workbook", "Ida Moss")
    mark_by_hand(course, "Ida Moss", "layer_norm", 4, "Nearly")
    home = course / "private/workbook"
    shutil.move(home / "downloads/1-d0.txt", home / "set-aside")
    run("workbook", "im", options=("--student", "im"))
    for _ in range(runs_between):
        run("workbook")
    assert rows(course) == {"im": ("14.0", "")} and "Nearly" in feedback(course, "im")


@pytest.mark.parametrize("folder_name", ["Ida Moss", "Idie Moss"])
def test_a_name_that_fits_two_or_nearly_fits_is_flagged_with_a_remedy(course, run, folder_name):
    run("hw", "im", roster="student_id,name\nim,Ida Moss\nim2,Ida Moss\n")
    shown = run("workbook", folder_name)
    assert f"{folder_name} as im or im2" in shown and "--name workbook --roster FILE" in shown
    assert {flag for _, flag in rows(course).values()} == {"workbook"}
    assert not grades(course)[folder_name]["needs_review"]
    run("workbook", roster=f"student_id,username,name\nim2,{folder_name},Ida Moss\n")
    assert rows(course) == {"im": ("20.0", ""), "im2": ("10.0", "")}


def test_a_namesake_who_comes_later_puts_a_match_by_name_in_doubt(course, run):
    run("hw", "im", roster=LIST), run("workbook", "Ida Moss")
    mark_by_hand(course, "im", "layer_norm", 4, "Nearly")
    assert "im as im2" in run("hw", roster=f"{LIST}im2,Ida Moss\n")
    run("workbook", roster="student_id,username,name\nim,,Ida Moss\nim2,Ida Moss,Ida Moss\n")
    assert rows(course) == JOINED | {"im": ("20.0", ""), "im2": ("14.0", "")}


@pytest.mark.parametrize("roster", [BOTH, ""])
def test_collected_work_keeps_its_id_until_its_folder_is_moved(course, run, roster):
    hand_in(course, "im", notebook_of(RIGHT), "hw.ipynb", assignment="hw")
    hand_in(course, "moss7", notebook_of(HALF))
    run("hw", roster=BOTH)
    assert "move their work in submitted/" in run("workbook", roster=roster)
    (course / "submitted/moss7/workbook").rename(course / "submitted/im/workbook")
    run("workbook")
    assert rows(course) == {"im": ("30.0", "")}


def test_canvas_test_student_is_no_student(course, run):
    with gradebook(course) as book:
        book.add_student("199")  # as an earlier run may have
    export = "Student,ID,SIS User ID,Section\nIda Moss,501,S1,A\n"
    run("hw", "501", roster=f'{export}"Student, Test",199,,A\nTest Student,502,S2,A\n')
    assert list(rows(course)) == ["501", "502"]


NAMESAKES = "student_id,username,name\nim,,Ida Moss\nim2,Ida Moss,Ida Moss\n"


def give_days(course, lines, encoding="utf-8"):
    (course / "private/workbook/days_late.toml").write_text(f"[days_late]\r\n{lines}", encoding)


def flagged(course):
    return {id for id, (_, flag) in rows(course).items() if flag}


def test_marks_that_cannot_follow_the_work_flag_both_students(course, run):
    run("hw", "im", roster=LIST), run("workbook", "Ida Moss")
    mark_by_hand(course, "im", "layer_norm", 4, "Nearly")
    run("workbook", "im", roster=NAMESAKES)
    assert "by hand stay with im, but may be meant for work that is now under" in run("workbook")
    assert flagged(course) == {"im", "im2"} and "Nearly" in feedback(course, "im")
    with gradebook(course) as book:
        for id in "im", "im2":
            book.find_submission_notebook("workbook", "workbook", id).flagged = False
        book.db.commit()
    run("workbook")
    assert not flagged(course)


def test_a_line_of_days_that_the_work_has_left_is_flagged_until_it_is_changed(course, run):
    run("hw", "im", roster=LIST), run("workbook", "Ida Moss")
    give_days(course, "im = 2")
    run("workbook", roster=NAMESAKES)
    assert "The line of im under [days_late] may be meant for" in run("workbook")
    assert flagged(course) == {"im2"}
    give_days(course, "im2 = 2", "utf-16")
    run("workbook")
    assert not flagged(course) and grades(course)["im2"]["days_late"] == "2"


def test_so_is_an_extension(course, run):
    release(course, 'name = "workbook"\ndue = 2030-01-01\n[extensions]\nim = 2030-01-05')
    run("hw", "im", roster=LIST), run("workbook", "Ida Moss")
    assert "The line of im under [extensions]" in run("workbook", roster=NAMESAKES)


def test_a_line_under_the_folders_name_follows_the_work(course, run):
    run("workbook", "Ida Moss")
    give_days(course, '"Ida Moss" = 2', "utf-8-sig")
    run("hw", "im", roster=LIST), run("workbook")
    assert not flagged(course) and grades(course)["im"]["days_late"] == "2"


def test_a_persons_flag_outlasts_a_doubt_of_ours_under_the_other_id(course, run):
    run("workbook", "Ida Moss", "moss7", roster="student_id,name\nim,Ida Moss\n")
    result = Result.load(released := Released.load(layout_of(open_course(course)), None), "im")
    replace(result, doubts=["A doubt that will pass."], is_our_flag=True).save(released)
    with gradebook(course) as book:
        for id in "im", "moss7":
            book.find_submission_notebook("workbook", "workbook", id).flagged = True
        book.db.commit()
    assert "It is flagged in the formgrader" in run("workbook", roster=BOTH)


@pytest.mark.parametrize("folder_name", ["lian", "Lian", "An", "An_Li_exam"])
def test_one_word_or_a_part_of_a_name_is_flagged_and_joins_no_rows(course, run, folder_name):
    run("hw", "al", roster="student_id,name\nal,An Li\n")
    assert f"{folder_name} as al" in run("workbook", folder_name)
    assert rows(course) == {"al": ("20.0", "workbook"), folder_name: ("10.0", "workbook")}
    run("workbook", roster=f"student_id,username,name\nal,{folder_name},An Li\n")
    assert rows(course) == {"al": ("30.0", "")}


def test_one_word_that_joins_two_pieces_of_work_is_flagged(course, run):
    run("workbook", "al", roster="student_id,name\nal,An Li\n")
    assert "The work of lian counts as An Li's, only because" in run("workbook", "lian")
    run("workbook", roster="student_id,name\nal,An Li\nlian,Lian Fern\n")
    assert rows(course) == {"al": ("10.0", ""), "lian": ("10.0", "")}


def test_logins_that_share_a_surname_are_not_flagged(course, run):
    run("hw", "a_moss"), run("workbook", "b_moss")
    assert not flagged(course)


def test_collected_work_that_a_name_places_is_flagged_until_its_folder_is_moved(course, run):
    run("hw", "im", roster=LIST)
    hand_in(course, "Ida Moss", notebook_of(HALF))
    assert "Ida Moss as im. To join the rows, move their work in submitted/" in run("workbook")
    (course / "submitted/Ida Moss/workbook").rename(course / "submitted/im/workbook")
    run("workbook")
    assert rows(course) == JOINED


def test_a_canvas_id_is_not_someone_elses_student_number(course, run):
    run("hw", "501", roster="Student,ID,Section\nIda Moss,501,A\n")
    assert "student-501" in run("workbook", "501", roster="student_id,name\n501,Uli Fern\n")
    assert [total for total, _ in rows(course).values()] == ["20.0", "10.0"]
    run("workbook", roster="student_id,name\n501,Uli Fern\n777,Ida Moss\n")
    assert rows(course) == {"501": ("20.0", ""), "student-501": ("10.0", "")}


def test_a_folder_with_another_assignments_canvas_id_is_flagged(course, run):
    run("hw", "im", roster=LIST)
    run("hw", roster="Student,ID,SIS Login ID,Section\nIda Moss,501,im,A\n")
    assert "501 as im" in run("workbook", "501")


def test_two_emails_that_start_alike_join_no_rows(course, run):
    run("hw", "s1", roster="student_id,email,name\ns1,moss@a.example,Ida Moss\n")
    run("workbook", "s2", roster="student_id,email,name\ns2,moss@b.example,Uli Moss\n")
    assert rows(course) == {"s1": ("20.0", ""), "s2": ("10.0", "")}
