"""What an instructor does to put things right costs no one a mark in silence."""

import shutil

import pytest

from autograder import WorkbookError
from tests.instructor.classroom import (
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
    write_answers,
)
from tests.instructor.test_lateness import FILE, canvas
from tests.instructor.test_record import on
from tests.instructor.test_terms import release
from tests.own_book import new

pytestmark = pytest.mark.heavy
ASKING = FILE + "[questions.why]\ntext = 'Why?'\npoints = {}\n"


def give(folder, name, **students):
    download = folder.parent / name
    for id, answers in students.items():
        write_answers(download / id, {})
        for file, text in answers.items():
            (download / id / (file if "." in file else f"{file}.py")).write_text(text, "utf-8")
    return grade_class(download, folder)


def move_slip(folder, name, start="downloads", end="set-aside"):
    [slip] = folder.glob(f"private/workbook/{start}/*-{name}.txt")
    shutil.move(slip, folder / "private/workbook" / end)
    return grade_class(None, folder)


def test_an_old_mended_copy_never_overtakes_newer_work(folder, tmp_path):
    grade_class(canvas(tmp_path / "first", "ada_1_11", HALF), folder)
    write_answers(folder / "submitted/1/workbook", {"notes": "# Mended.\n"})
    grade_class(None, folder)
    grade_class(canvas(tmp_path / "second", "ada_LATE_1_12", RIGHT), folder)
    grade_class(None, folder)
    assert scores(folder) == {"1": 20}


def test_unreadable_late_work_stays_late_when_it_is_mended(folder, tmp_path):
    release(folder, FILE)
    (canvas(tmp_path / "class", "bo_2_12", RIGHT) / "ada_LATE_1_11_hw.ipynb").write_text("junk")
    grade_class(tmp_path / "class", folder)
    write_answers(folder / "submitted/1/workbook", RIGHT)
    for _ in range(2):
        grade_class(None, folder)
        row = grades(folder)["1"]
        assert (row["status"], row["late"], row["needs_review"]) == ("graded", "yes", "yes")


def test_marks_by_hand_do_not_pass_to_a_partner_with_the_same_files(folder):
    give(folder, "first", bo=RIGHT)
    give(folder, "second", ada=RIGHT)
    mark_by_hand(folder, "ada", "layer_norm", 4, "For Ada")
    move_slip(folder, "second")
    assert scores(folder)["bo"] == 20 and "For Ada" not in feedback(folder, "bo")
    move_slip(folder, "second", "set-aside", "downloads")
    assert scores(folder) == {"ada": 14, "bo": 20}


def test_an_extension_in_the_gradebook_outlasts_being_set_aside(folder):
    release(folder, f"due = 2030-10-10T12:00:00Z\n{FILE}")
    give(folder, "first", bo=HALF)
    give(folder, "second", ada=on(12, RIGHT))
    with gradebook(folder) as book:
        book.grant_extension("workbook", "ada", days=5)
    move_slip(folder, "second")
    move_slip(folder, "second", "set-aside", "downloads")
    assert grades(folder)["ada"]["score"] == "20.0"


@pytest.mark.parametrize("id", ["ada", "Ada Lovelace"])
def test_setting_the_only_download_aside_withdraws_its_marks(folder, id):
    give(folder, "wrong", **{id: RIGHT})
    move_slip(folder, "wrong")
    assert not scores(folder) and not list(folder.glob("feedback/*/workbook/*"))
    assert all(each["status"] == "absent" for each in grades(folder).values())
    assert all(each["total"] == "0.0" for each in read_csv(folder / "semester.csv").values())


@pytest.fixture
def answered(folder):
    release(folder, ASKING.format(5))
    give(folder, "class", ada=RIGHT | {"why.md": "Because it overflows."})
    return folder


def test_a_lost_record_is_rebuilt_only_when_asked_and_keeps_written_answers(answered):
    before, home = grades(answered), answered / "private/workbook"
    (home / "record.json").unlink()
    with pytest.raises(WorkbookError, match="record.json is missing. Restore it"):
        grade_class(None, answered)
    shutil.rmtree(home / "downloads")
    grade_class(None, answered)
    assert grades(answered) == before and "Because it overflows" in feedback(answered, "ada")


def test_a_dropped_question_waits_for_no_mark(answered):
    for points, needs_review in (0, ""), (5, "yes"):
        release(answered, ASKING.format(points))
        grade_class(None, answered)
        assert grades(answered)["ada"]["needs_review"] == needs_review


def test_a_release_says_that_it_leaves_the_gradescope_zip_as_it_was(folder):
    assert "not renewed" not in autograder("release", "--course", folder, "--gradescope")
    assert "not renewed" in autograder("release", "--course", folder)


def test_a_penalty_with_no_due_date_is_pointed_out(tmp_path):
    autograder("release", *RIGHT, "--course", folder := tmp_path / "course", "--late-penalty", 10)
    assert "no due date" in give(folder, "class", ada=on(12, RIGHT))


def test_no_exercise_takes_the_name_of_a_column(tmp_path):
    book = new("vision/score", tmp_path / "book")
    with pytest.raises(WorkbookError, match="has a column score already"):
        autograder("release", "score", "--book", book, "--course", tmp_path / "course")
