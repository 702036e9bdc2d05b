"""Written questions, provided solutions, the solutions' zip and the CSV of the whole course."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from nbconvert.filters import markdown2html

from autograder import WorkbookError
from autograder.book.stubs import plain_solution
from tests.built_in import BOOK
from tests.instructor.classroom import (
    autograder,
    feedback,
    grade_class,
    gradebook,
    grades,
    read_csv,
    solution,
    words,
    write_answers,
)
from tests.instructor.test_terms import at_home, on_gradescope, release

pytestmark = pytest.mark.heavy
FILE = """
name = "workbook"
due = 2030-10-31T12:00:00-08:00
provide = ["scaled_attention", "causal_mask"]
[exercises]
attention_head = 10
[questions.why_scale]
points = 5
text = "Why divide by √dk?"
[extensions]
unwell = 2030-11-03T12:00:00-08:00
"""
HEAD = {"attention_head": solution("attention_head")}
MARKUP = "For $x_1$ and *y*:\n\n</pre><script>alert(1)</script>"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("semester") / "course"
    return folder, " ".join(release(folder, FILE, "--gradescope").split())


@pytest.fixture
def course(released, tmp_path):
    return shutil.copytree(released[0], tmp_path / "course")


def hand_in(download, student, prose=None, answers=HEAD):
    folder = write_answers(download / student, answers)
    if prose:
        (folder / "why_scale.md").write_text(prose, "utf-8")
    return download


def mark(course, student, score):
    """As the formgrader does."""
    with gradebook(course) as book:
        grade = book.find_grade("why_scale", "workbook", "workbook", student)
        grade.manual_score, grade.needs_manual_grade = score, False
        book.db.commit()


def test_an_answer_goes_from_home_to_a_mark_and_an_upload(course, tmp_path):
    with at_home(course, tmp_path, HEAD):
        shown = autograder("grade")
        assert "Score 10/15" in shown and "A person marks" in shown and "not answered" in shown
        with Path("questions/why_scale.md").open("a", encoding="utf-8") as file:
            file.write(MARKUP)
        assert "why_scale  written, worth 5, answered" in autograder("submit")
    (download := tmp_path / "download").mkdir()
    shutil.copy(tmp_path / "home/submission/workbook.ipynb", download / "ada_7_1_workbook.ipynb")
    shutil.copy(tmp_path / "home/workbook.ipynb", download / "bo_8_2_workbook.ipynb")
    (download / "cy_9_3_attention_head.py").write_text(HEAD["attention_head"], "utf-8")
    (download / "cy_9_4_why_scale.md").write_text("At first.")
    (download / "cy_9_5_why_scale-1.md").write_text("On reflection.", "utf-16")

    shown = grade_class(download, course)
    assert "2 written answers to mark" in shown and "short for 2 students" in shown
    rows = [(e["score"], e["max_score"], e["needs_review"]) for e in grades(course).values()]
    assert rows == [("10.0", "15", "yes"), ("0.0", "15", ""), ("10.0", "15", "yes")]
    with gradebook(course) as book:
        assert book.find_assignment("workbook").max_score == 15
        assert [book.find_submission("workbook", id).needs_manual_grade for id in "78"] == [1, 0]
    cell = json.loads((course / "autograded/7/workbook/workbook.ipynb").read_bytes())["cells"][-1]
    assert cell["metadata"]["nbgrader"]["grade"] and cell["metadata"]["nbgrader"]["points"] == 5
    for page in markdown2html(cell["source"]), feedback(course, "7"):
        assert "<script>" not in page and " ".join(MARKUP.split()) in words(page)
    assert "not marked yet" in feedback(course, "7") and "not answered" in feedback(course, "8")
    assert "On reflection." in feedback(course, "9") and "At first." not in feedback(course, "9")

    mark(course, "7", 4), mark(course, "9", 0)
    shown = grade_class(None, course)
    assert "written answer" not in shown and "to review" not in shown
    assert grades(course)["7"]["why_scale"] == "4.0"
    upload = read_csv(course / "workbook-canvas.csv", "ID")
    assert [upload[id]["workbook"] for id in ("", "7")] == ["15", "14.0"]


def test_a_changed_answer_keeps_its_mark_is_flagged_and_runs_no_code(course, tmp_path, graded):
    grade_class(hand_in(tmp_path / "one", "ada", "# Because"), course)
    mark(course, "ada", 3)
    file = hand_in(tmp_path / "two", "ada", "# Since") / "ada/attention_head.py"
    file.rename(file.with_stem("attention_head-1"))  # as Canvas does
    for download in tmp_path / "two", None:
        assert "has changed since it was marked by hand" in grade_class(download, course)
    assert (grades(course)["ada"]["score"], len(graded)) == ("13.0", 1)
    assert "# Since" in feedback(course, "ada")
    assert "# Since" in autograder("explain", "ada", "why_scale", "--course", course)
    mark(course, "ada", 3)
    assert "to review" not in grade_class(None, course)


def test_rival_answers_are_flagged_until_they_are_marked(course, tmp_path):
    download = hand_in(tmp_path / "download", "ada", "One.")
    notebook = (course / "release/workbook/workbook.ipynb").read_text("utf-8")
    (download / "ada/workbook.ipynb").write_text(
        notebook.replace("YOUR ANSWER HERE", "Two."), "utf-8"
    )
    assert "answer why_scale, and they differ" in grade_class(download, course)
    mark(course, "ada", 2)
    assert "to review" not in grade_class(None, course)


def test_a_provided_file_that_is_missing_or_broken_costs_nothing(course, tmp_path):
    broken = plain_solution(BOOK["scaled_attention"]).replace("dim=-1", "dim=-2")
    download = hand_in(tmp_path / "download", "without")
    hand_in(download, "edited", answers=HEAD | {"scaled_attention": broken})
    hand_in(download, "garbled", answers=HEAD | {"causal_mask": "def ("})
    grade_class(download, course)
    assert {(e["score"], e["needs_review"]) for e in grades(course).values()} == {("10.0", "")}


def test_gradescope_has_the_same_maximum(course, tmp_path):
    hand_in(tmp_path, "submission", "Because.")
    outcome = on_gradescope(course, tmp_path, HEAD)
    assert [(e["score"], e["max_score"]) for e in outcome["tests"]] == [(10, 10), (0, 5)]
    assert "A person marks" in outcome["tests"][1]["output"]


def test_each_zip_holds_only_its_own_solutions(released):
    course, said = released
    assert "workbook-solutions.zip Hand that out after the last extension, 2030-11-03" in said
    with zipfile.ZipFile(course / "workbook-solutions.zip") as archive:
        assert archive.namelist() == ["workbook-solutions/attention/attention_head.py"]
    with zipfile.ZipFile(course / "workbook-student.zip") as archive:
        texts = {
            id: archive.read(f"exercises/attention/{id}.py").decode()
            for id in (*HEAD, "scaled_attention")
        }
        cells = {e["id"]: e["source"] for e in json.loads(archive.read("workbook.ipynb"))["cells"]}
    assert texts["attention_head"] == BOOK["attention_head"].stub
    for text in texts["scaled_attention"], cells["scaled_attention"]:
        assert "weights @ v" in text and "SOLUTION" not in text


def test_a_plain_solution_has_no_starter_code_and_nothing_private(tmp_path):
    exercise = type(BOOK["softmax"])(**vars(BOOK["softmax"]) | {"root": tmp_path})
    exercise.solution.parent.mkdir(parents=True)
    exercise.solution.write_text(
        "### BEGIN SOLUTION\nx = 1\n### STARTER\n# x = 2\n### END SOLUTION\n"
        "### BEGIN HIDDEN TESTS\nassert x\n### END HIDDEN TESTS\ny = x\n"
    )
    assert plain_solution(exercise) == "x = 1\ny = x\n"


def test_what_is_graded_cannot_be_provided(course):
    with pytest.raises(WorkbookError, match="grades attention_head, so it cannot provide it"):
        release(course, FILE.replace('"causal_mask"', '"attention_head"'))


def test_the_courses_csv_follows_every_grading(course, tmp_path):
    said = autograder("release", "causal_mask", "--name", "hw0", "--course", course)
    assert "once you take no more work" in said
    with gradebook(course) as book:
        book.add_student("bo", last_name="=1+1")
    grade_class(hand_in(tmp_path / "one", "ada", "Because."), course)
    assert read_csv(course / "semester.csv")["ada"]["hw0"] == ""
    download = hand_in(tmp_path / "two", "ada", answers={"causal_mask": solution("causal_mask")})
    hand_in(download, "bo", answers={"causal_mask": BOOK["causal_mask"].stub})
    grade_class(download, course, "--name", "hw0")
    assert (course / "semester.csv").read_text().splitlines() == [
        "student_id,name,workbook,hw0,total,needs_review",
        "ada,,10.0,10.0,20.0,workbook",
        "bo,'=1+1,absent,0.0,0.0,",
    ]
    (course / "private/hw0/groups.toml").write_text("format = 1")
    grade_class(None, course, "--name", "workbook")
    assert read_csv(course / "semester.csv")["bo"]["needs_review"] == "hw0"
