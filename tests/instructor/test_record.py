"""Marks follow from every attempt that was ever handed in, and no wrong one passes in silence."""

import html
import random
import shutil
from itertools import count

import pytest

from autograder import WorkbookError, judge
from autograder.instructor.course_folder.gradebook import Ledger
from autograder.instructor.course_folder.record import Record
from autograder.instructor.course_folder.results import Result
from autograder.instructor.intake.model import HandIn
from tests.instructor.classroom import (
    BLANK,
    HALF,
    RIGHT,
    autograder,
    feedback,
    grade_class,
    gradebook,
    grades,
    mark_by_hand,
    read_csv,
    scores,
    snapshot,
    solution,
    zipped,
)

pytestmark = pytest.mark.heavy
WORKSHEET = "Identifier,Full name,Group,Grade,Maximum grade,Last modified (grade)\n"


@pytest.fixture
def download(tmp_path):
    """Makes a zip of these files, by what comes before their names."""
    numbers = count()

    def download(students):
        files = {
            f"{start}{name if '.' in name else f'{name}.py'}": text
            for start, answers in students.items()
            for name, text in answers.items()
        }
        (path := tmp_path / f"download-{next(numbers)}.zip").write_bytes(zipped(files))
        return path

    return download


@pytest.fixture
def roster(tmp_path):
    def roster(text):
        (tmp_path / "roster.csv").write_text(text, "utf-8")
        return "--roster", tmp_path / "roster.csv"

    return roster


def on(day, answers):
    return answers | {"timestamp.txt": f"2030-10-{day}T12:00Z"}


def test_dated_downloads_in_any_order_and_twice_give_the_same_marks(folder, download, tmp_path):
    weeks = [
        download({"a/": on(10, BLANK), "b/": on(10, HALF), "c/": on(10, HALF)}),
        download({"a/": on(11, RIGHT), "b/": on(12, RIGHT)}),
        download({"a/": on(12, HALF), "b/": on(11, BLANK), "d/": on(12, RIGHT)}),
    ]
    tables, cache = [], tmp_path / "course-0/private/workbook/cache"
    for seed in range(4):
        course, chance = shutil.copytree(folder, tmp_path / f"course-{seed}"), random.Random(seed)
        if seed:
            shutil.copytree(cache, course / "private/workbook/cache")
        for week in chance.sample([*weeks, chance.choice(weeks)], 4):
            grade_class(week, course)
        assert scores(course) == {"a": 10, "b": 20, "c": 10, "d": 20}
        tables.append(grades(course))
    assert all(table == tables[0] for table in tables)
    assert "An earlier attempt answers this" in tables[0]["a"]["note"]


def test_with_no_times_the_last_new_attempt_counts_and_the_summary_says_so(folder, download):
    first = download({"a/": RIGHT, "b/": HALF})
    assert "2 new, 0 rose, 0 fell" in grade_class(first, folder)
    shown = grade_class(download({"a/": HALF, "b/": RIGHT}), folder)
    assert "1 rose, 1 fell" in shown and "fell: a, 20 → 10" in shown
    assert "added to the record last counts, for: a, b" in shown
    assert "Another attempt counts" in grade_class(first, folder)
    assert scores(folder) == {"a": 10, "b": 20}


def test_with_no_download_everything_is_written_again_from_the_record(folder, download, graded):
    grade_class(source := download({"a/": HALF}), folder)
    source.unlink()
    for output in ("feedback", "autograded", "submitted", "private/workbook/results"):
        shutil.rmtree(folder / output)
    mark_by_hand(folder, "a", "layer_norm", 4, "Nearly")
    assert "1 rose" in grade_class(None, folder) and len(graded) == 1
    assert grades(folder)["a"]["score"] == "14.0" and "Nearly" in feedback(folder, "a")


def test_a_raised_time_limit_reaches_all_who_timed_out(folder, download, graded, monkeypatch):
    slow = HALF["causal_mask"] + "\nimport time\nif not hasattr(time, 'slept'):\n"
    slow += "    time.sleep(1)\n    time.slept = True\n"
    try:
        judge.stop()
        monkeypatch.setenv("AUTOGRADER_TIME_LIMIT", "0.05")
        grade_class(download({"slow/": {"causal_mask": slow}}), folder)
        assert scores(folder) == {"slow": 0} and "out of time" in grades(folder)["slow"]["note"]
        grade_class(None, folder)
        assert len(graded) == 1
    finally:
        judge.stop()
    monkeypatch.delenv("AUTOGRADER_TIME_LIMIT")
    grade_class(download({"other/": HALF}), folder)
    assert scores(folder) == {"slow": 10, "other": 10}
    assert not grades(folder)["slow"]["needs_review"]


def test_a_dry_run_says_what_would_change_and_writes_nothing(folder, download, roster):
    grade_class(download({"moss_501_9001_": RIGHT}), folder)
    before = snapshot(folder)
    later = download({"moss_501_9002_": HALF, "fern_502_9003_": RIGHT})
    shown = grade_class(later, folder, "--dry-run", *roster("id,name\n501,Ida Moss\n"))
    assert "501 (Ida Moss): 20 → 10" in shown and "502 (fern): no mark → 20" in shown
    assert "not on the roster: 502" in shown and snapshot(folder) == before


@pytest.mark.parametrize("step", ["Record.save", "Result.save", "Ledger.update_penalties"])
def test_stopped_at_any_step_a_rerun_ends_the_same(folder, download, monkeypatch, step):
    def stop(*_):
        raise SystemExit(9)

    grade_class(download({"a/": RIGHT, "b/": HALF}), folder)
    mark_by_hand(folder, "b", "layer_norm", 4, "Nearly")
    later, (owner, method) = download({"a/": HALF, "b/": RIGHT}), step.split(".")
    with monkeypatch.context() as patch:
        patch.setattr({"Record": Record, "Result": Result, "Ledger": Ledger}[owner], method, stop)
        grade_class(later, folder, status=9)
    assert "fell: a, 20 → 10" in grade_class(later, folder)
    assert scores(folder) == {"a": 10, "b": 14} and "by hand" in grades(folder)["b"]["note"]


def test_a_fault_in_reading_is_no_mark_and_is_tried_again(folder, download, monkeypatch):
    source = download({"a/": HALF})
    with monkeypatch.context() as patch:
        patch.setattr(HandIn, "read", lambda *_: 1 / 0)
        assert "ZeroDivisionError" in grade_class(source, folder, status=1)
    assert scores(folder) == {}
    grade_class(source, folder)
    assert scores(folder) == {"a": 10}


def test_moodles_groups_and_scale_are_remembered(folder, download, roster):
    groups = {"Red_41_assignsubmission_file/": RIGHT, "Blue_9_assignsubmission_file/": HALF}
    assert "always for groups' work" in grade_class(source := download(groups), folder)
    members = {41: "Blue", 42: "Red", 43: "Red", 44: "Green"}
    rows = "".join(f"Participant {id},P{id},{group},,100.00,-\n" for id, group in members.items())
    for arguments in (source, *roster(WORKSHEET + rows)), (source, "--student", "42"), (None,):
        grade_class(arguments[0], folder, *arguments[1:])
        upload = read_csv(folder / "workbook-moodle.csv", "Full name")
        marks = {name: float(row["Grade"]) for name, row in upload.items()}
        assert marks == {"P41": 50, "P42": 100, "P43": 100}
    assert scores(folder) == {"41": 10, "42": 20, "43": 20}


def test_what_is_not_this_assignments_is_refused_and_changes_nothing(folder, download, roster):
    autograder("release", "causal_mask", "attention_head", "--name", "hw2", "--course", folder)
    grade_class(download({"1-55 - A - Oct 5, 2030 901 AM/": HALF}), folder)
    before, next_week = snapshot(folder), HALF | {"attention_head": solution("attention_head")}
    blanks = {f"s{number}/": BLANK for number in range(9)}
    for students, options, why in [
        ({"1/": {"softmax": solution("softmax")}}, (), "0 of 1 student answered"),
        (blanks | {"1/": RIGHT}, (), "1 of 10 students answered"),
        ({"1/": next_week, "2/": next_week}, (), "fit hw2 better"),
        ({"1/hw2/": RIGHT}, (), "fit hw2 better"),
        ({"1-56 - A - Oct 9, 2030 901 AM/": RIGHT}, (), "calls its assignment 56"),
        ({"Default group_assignsubmission_file/": RIGHT}, (), "worksheet"),
        ({"1/": RIGHT}, roster("id,name\nx,Other Class\n"), "No one on"),
    ]:
        with pytest.raises(WorkbookError, match=why):
            grade_class(download(students), folder, *options)
        assert snapshot(folder) == before
    grade_class(download(blanks), folder, "--student", "s1")
    assert scores(folder) == {"1": 10, "s1": 0}


def test_code_that_never_ran_goes_to_a_person_until_it_is_marked(folder, download):
    needs = RIGHT | {
        "layer_norm": f"import not_installed\nnot_installed.go()\n{RIGHT['layer_norm']}"
    }
    shown = grade_class(
        download({"a/": needs, "b/": HALF | {"more.ipynb": "{"}, "c/": HALF}), folder
    )
    rows, page = grades(folder), (folder / "workbook-class.html").read_text("utf-8")
    assert [row["needs_review"] for row in rows.values()] == ["yes", "yes", ""]
    assert rows["a"]["note"].startswith("layer_norm: ") and "more.ipynb" in rows["b"]["note"]
    for id in "ab":
        assert rows[id]["note"] in shown and rows[id]["note"] in html.unescape(page)
    with gradebook(folder) as book:
        flags = [book.find_submission_notebook("workbook", "workbook", id) for id in "abc"]
        assert [each.needs_manual_grade for each in flags] == [True, False, False]
        assert [each.flagged for each in flags] == [False, True, False]

    for id in "ab":
        mark_by_hand(folder, id, "layer_norm", 9, "Fine")
    assert "Ctrl+Shift+F" in grade_class(None, folder)
    assert [row["needs_review"] for row in grades(folder).values()] == ["", "yes", ""]
    assert "more.ipynb" in grades(folder)["b"]["note"]  # which no mark on an exercise settles


def blackboard(title, day, answers):
    start = f"{title}_im_attempt_2030-11-{day}-09-00-00"
    return {start: {".txt": "Name: Ida Moss (im)"}, f"{start}_": answers}


def test_two_assignments_with_the_same_exercises_on_two_sites(folder, download):
    autograder("release", *RIGHT, "--name", "hw2", "--course", folder, "--late-penalty", 10)
    first = download(blackboard("Homework 1", "01", RIGHT))
    moodle = {"Ida Moss_41_assignsubmission_file/": RIGHT, "Uli_42_assignsubmission_file/": RIGHT}
    assert "skipped" not in grade_class(first, folder)
    shown = grade_class(download(moodle), folder, "--name", "hw2")
    assert "no time for 2 submissions" in shown and scores(folder, "hw2") == {"im": 20, "42": 20}

    before, resubmitted = snapshot(folder), download(dict.fromkeys(moodle, HALF))
    for source, options, why in [
        (first, ("--name", "hw2"), "workbook, whose record already has Blackboard's"),
        (download(blackboard("Homework 1", "02", HALF)), ("--name", "hw2"), "Homework 1"),
        (resubmitted, (), "participants' numbers"),
        (resubmitted, ("--dry-run",), "participants' numbers"),
    ]:
        with pytest.raises(WorkbookError, match=why):
            grade_class(source, folder, *options)
        assert snapshot(folder) == before
    grade_class(None, folder)
    assert list(rows := grades(folder)) == ["im"]

    grade_class(resubmitted.rename(resubmitted.with_name("for-workbook.zip")), folder)
    assert scores(folder) == {"im": 10, "42": 10} and "dated" in grades(folder)["im"]["note"]
    home = folder / "private/workbook"
    slip = shutil.move(home / "downloads/2-for-workbook.zip.txt", home / "set-aside")
    grade_class(None, folder)
    assert grades(folder) == rows
    shutil.move(slip, home / "downloads")
    grade_class(None, folder)
    assert scores(folder) == {"im": 10, "42": 10}


def test_a_return_to_an_earlier_attempt_is_flagged_until_it_is_chosen(folder, download):
    right, wrong = download({"a/": RIGHT}), download({"a/": HALF})
    for source in right, wrong, right, None:
        grade_class(source, folder)
    row = grades(folder)["a"]
    assert row["score"] == "10.0" and row["needs_review"] and "--student a" in row["note"]
    assert row["note"].startswith("The last download shows an earlier attempt again")
    for arguments in (right, "--student", "a"), (right, "--student", "a"), (right,), (None,):
        grade_class(arguments[0], folder, *arguments[1:])
        assert scores(folder) == {"a": 20} and not grades(folder)["a"]["needs_review"]


def test_lateness_on_moodles_worksheet_goes_to_a_person(folder, download, roster):
    autograder("release", "--course", folder, "--late-penalty", 10)
    worksheet = "Identifier,Full name,Status\nParticipant 41,Ida,Submitted - 1 day 10 hours late"
    source = download({"Ida_41_assignsubmission_file/": RIGHT})
    shown = grade_class(source, folder, *roster(worksheet))
    assert "✗ 41 (Ida), needs review. Moodle says that it is 1 day 10 hours late" in shown
    assert grades(folder)["41"]["late"] == "yes"


def test_missing_work_is_told_in_the_assignments_terms(folder, download):
    some = {"causal_mask": RIGHT["causal_mask"]}
    grade_class(download({"a/": some, "b/": {"essay.pdf": "%PDF"}}), folder)
    assert grades(folder)["a"]["note"] == "No answer was found for layer_norm."
    assert "not among the files" in feedback(folder, "a") and "Put it" not in feedback(folder, "a")
    assert "such as causal_mask.py" in grades(folder)["b"]["note"]
