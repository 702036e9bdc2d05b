"""Mark once for many."""

import re
import shutil

import pytest

from autograder import WorkbookError
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.config import layout_of, open_course
from autograder.instructor.course_folder.groups import Groups
from autograder.instructor.course_folder.results import Result
from autograder.report import Behaviour
from tests.instructor.classroom import (
    CHECKOUT,
    RIGHT,
    SQUASHED,
    UNBIASED,
    autograder,
    class_page,
    ending_in,
    feedback,
    grade_class,
    gradebook,
    grades,
    mark_by_hand,
    snapshot,
    words,
    write_answers,
)

SQUASH = "return self.gamma * torch.tanh(z) + self.beta"
REWORDED = ending_in("print(z)", "return self.beta + (2 * (2 * z).sigmoid() - 1) * self.gamma")
CLASS = {
    "first": SQUASHED,
    "reworded": REWORDED,
    "nearly": ending_in("z = 1.001 * z", SQUASH),
    "in_place": ending_in("x.detach().add_(1)", SQUASH),
    "hidden_only": ending_in("assert x.dim() < 5", SQUASH),
    "raises": ending_in("raise KeyError(1)"),
    "raises_otherwise": ending_in("raise KeyError(2)"),
    "known": UNBIASED,
}


@pytest.fixture(scope="module")
def graded_class(first_release, tmp_path_factory):
    root = tmp_path_factory.mktemp("groups")
    for student, answers in CLASS.items():
        write_answers(root / "class" / student, answers)
    grade_class(root / "class", shutil.copytree(first_release, root / "course"))
    return root / "course"


@pytest.fixture
def folder(graded_class, tmp_path):
    return shutil.copytree(graded_class, tmp_path / "course")


def group_of(folder, student):
    groups = Result.load(Released.load(layout_of(open_course(folder)), None), student).groups
    return groups["layer_norm"].id if groups else None


def give(folder, text):
    (folder / "private/workbook/groups.toml").write_text(f"format = 1\n{text}", "utf-8")


def marks(folder, *students):
    rows = grades(folder)
    return [(float(rows[id]["layer_norm"]), bool(rows[id]["needs_review"])) for id in students]


def test_only_answers_that_behave_alike_share_a_group(folder):
    groups = {student: group_of(folder, student) for student in CLASS}
    assert groups.pop("known") is None and groups.pop("reworded") == groups["first"]
    assert len(set(groups.values()) - {None}) == len(groups)
    assert f"{groups['first']} : 2 students. Not marked." in words(class_page(folder))
    assert "Mark once for many 6 groups" in words(class_page(folder))
    assert "7 answers to review fall into 6 groups" in grade_class(None, folder)
    give(folder, f"[{groups['nearly']}]\nmark = 5")
    assert "6 answers to review fall into 5 of the 6 groups" in grade_class(None, folder)


def test_the_feedback_tells_of_the_limit_and_that_a_person_has_yet_to_look(folder):
    page = words(feedback(folder, "first"))
    steps = page.partition("How 10 comes to 4:")[2].partition("Your answer")[0]
    assert sum(map(float, re.findall(r"−([\d.]+)", steps))) == 6 and "the limit of 4" in steps
    assert "A person has yet to look at this answer" in page
    page = words(feedback(folder, "known"))
    assert "−2 The variance" in page and "comes to" not in page and "A person" not in page


def test_a_mark_reaches_all_and_later_arrivals_and_can_be_withdrawn(folder, tmp_path, graded):
    give(folder, f"[{group_of(folder, 'first')}]\nmark = 6.5\ncomment = 'No *tanh*.'")
    before = snapshot(folder / "feedback")
    assert "2 rose" in grade_class(None, folder, "--dry-run")
    assert snapshot(folder / "feedback") == before
    grade_class(None, folder)
    assert marks(folder, "first", "reworded", "nearly") == [(6.5, False), (6.5, False), (4, True)]
    assert not graded

    write_answers(
        tmp_path / "late/later", ending_in("z = z.tanh()", "return z * self.gamma + self.beta")
    )
    write_answers(tmp_path / "late/first", CLASS["nearly"])
    grade_class(tmp_path / "late", folder)
    assert marks(folder, "first", "reworded", "later") == [(4, True), (6.5, False), (6.5, False)]
    assert "No <em>tanh</em>." in feedback(folder, "later")
    assert "in place of the 4 that the checks gave" in feedback(folder, "later")
    assert "<em>" not in feedback(folder, "first")

    give(folder, "")
    assert "2 fell" in grade_class(None, folder)
    assert marks(folder, "later") == [(4, True)] and "<em>" not in feedback(folder, "later")
    with gradebook(folder) as book:
        assert book.find_comment("layer_norm", "workbook", "workbook", "later").comment is None


def test_a_students_own_mark_wins_and_is_not_flagged(folder):
    mark_by_hand(folder, "first", "layer_norm", 3, "Yours.")
    for mark in (4, 7):  # the first is what the checks gave, and still settles the matter
        give(folder, f"[{group_of(folder, 'first')}]\nmark = {mark}\ncomment = 'Theirs.'")
        grade_class(None, folder)
        assert marks(folder, "first", "reworded") == [(3, False), (mark, False)]
    assert "Yours." in feedback(folder, "first") and "Theirs." not in feedback(folder, "first")


def test_a_persons_mark_is_flagged_when_the_work_changes_and_its_score_does_not(folder, tmp_path):
    answers = ending_in("from tools import bend", "return self.gamma * bend(z) + self.beta")
    for function in ("tanh", "sin"):
        tools = {"tools": f"def bend(z): return z.{function}()"}
        write_answers(tmp_path / function / "helped", answers | tools)
    grade_class(tmp_path / "tanh", folder)
    mark_by_hand(folder, "helped", "layer_norm", 2, "")
    grade_class(None, folder)
    assert marks(folder, "helped") == [(2, False)]
    grade_class(tmp_path / "sin", folder)
    assert marks(folder, "helped") == [(2, True)]


def test_extra_credit_is_flagged_when_the_answer_changes(folder, tmp_path):
    with gradebook(folder) as book:
        book.find_grade("layer_norm_check", "workbook", "workbook", "known").extra_credit = 2
        book.db.commit()
    grade_class(write_answers(tmp_path / "again/known", RIGHT).parent, folder)
    assert marks(folder, "known") == [(12, True)] and "by hand" in grades(folder)["known"]["note"]


def test_a_later_arrival_that_only_raises_gets_the_mark_and_a_flag(folder, tmp_path):
    give(folder, f"[{group_of(folder, 'raises')}]\nmark = 5")
    write_answers(tmp_path / "late/later", ending_in("del z", "raise KeyError(1)"))
    grade_class(tmp_path / "late", folder)
    assert marks(folder, "raises", "later") == [(5, False), (5, True)]
    assert "came later" in grades(folder)["later"]["note"]


def test_a_group_outlasts_its_members_and_an_idle_mark_is_pointed_out(folder, tmp_path):
    give(folder, f"[{(group := group_of(folder, 'first'))}]\nmark = 6")
    for student in ("first", "reworded"):
        write_answers(tmp_path / "again" / student, UNBIASED)
    assert f"have changed: {group}." in grade_class(tmp_path / "again", folder)

    write_answers(tmp_path / "late/later", REWORDED)
    assert "no member" not in grade_class(tmp_path / "late", folder)
    assert marks(folder, "later") == [(6, False)]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("[GROUPx]\nmark = 5", "The nearest is GROUP"),
        ("[GROUP]\nmark = 11", "from 0 to 10"),
        ("[GROUP]\nmark = nan", "from 0 to 10"),
        ("[GROUP]\nmark = '5'", "from 0 to 10"),
        ("[GROUP]\nscore = 5", "only mark and comment"),
        ("[GROUP]\ncomment = 5", "needs quotes"),
        ("[GROUP]\nmark = \n", "line 3"),
        ("mark = 5", "not under a group"),
    ],
)
def test_a_faulty_file_is_refused(graded_class, text, error):
    group = group_of(graded_class, "first")
    give(graded_class, text.replace("GROUP", group))
    try:
        with pytest.raises(WorkbookError, match=error.replace("GROUP", group)):
            grade_class(None, graded_class)
    finally:
        give(graded_class, "")


def test_a_newer_file_is_refused(folder):
    (folder / "private/workbook/groups.toml").write_text("format = 2")
    with pytest.raises(WorkbookError, match="newer"):
        grade_class(None, folder)


def test_a_mark_follows_a_change_of_points_and_an_exam_names_no_mistake(folder, tmp_path, graded):
    give(folder, f"[{group_of(folder, 'first')}]\nmark = 6.5")
    grade_class(None, folder)
    assert "n − 1" in feedback(folder, "known")
    (tmp_path / "exam.toml").write_text(
        'name = "workbook"\nfeedback = "verdicts"\n[exercises]\ncausal_mask = 10\nlayer_norm = 30'
    )
    autograder("release", "--from", tmp_path / "exam.toml", "--course", folder)
    grade_class(None, folder)
    assert marks(folder, "first", "known") == [(19.5, False), (24, False)] and not graded

    page = words(feedback(folder, "known")).partition("Your answer")[0]
    assert "24 / 30 failed" in page and page.endswith("the feedback does not say why. ")
    assert not any(word in page for word in ("n − 1", "variance", "mistake", "expected"))
    assert "sample_variance : 1 student, 6 points" in words(class_page(folder))
    text = autograder("explain", "first", "layer_norm", "--course", folder, "--unconfined")
    assert "12 from the checks 19.5 in its place, as the mark of its group" in " ".join(
        text.split()
    )


@pytest.mark.parametrize(("sums", "mark"), [([120.9, -3.4], 6), ([122.0, -3.0], None)])
def test_files_of_format_1_open_and_values_must_be_within_tolerance(folder, sums, mark):
    released = Released.load(layout_of(open_course(folder)), None)
    shutil.copytree(CHECKOUT / "tests/formats/groups-1", released.home, dirs_exist_ok=True)
    result = Result.load(released, "first")
    result.by_exercise["layer_norm"].behaviour = Behaviour("b079219b", sums, is_telling=True)
    Groups(released).place(result)
    assert result.groups["layer_norm"].mark == mark
