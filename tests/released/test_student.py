"""What 0.1.0 gave to students, and what they made with it, still grades."""

import json
import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from autograder import grade
from tests.released.stored import HW1, STORED, autograder, stored_course, unpack

pytestmark = pytest.mark.heavy
# `generate` stays as the stub that was handed out.
ANSWERS = {
    "softmax": STORED / "answers/right/softmax.py",
    "scaled_attention": STORED / "answers/right/scaled_attention.py",
    "attention_head": STORED / "answers/right/attention_head.py",
    "layer_norm": STORED / "answers/wrong/layer_norm.py",
}


def assert_the_answers_are_graded(report):
    results = {each["id"]: each for each in report["exercises"]}
    assert {id: each["status"] for id, each in results.items()} == {
        "softmax": "passed",
        "scaled_attention": "passed",
        "attention_head": "passed",
        "layer_norm": "failed",
        "generate": "not_started",
    }
    assert [results[id]["score"] for id in HW1[:3]] == [10, 10, 10]
    assert results["layer_norm"]["score"] < 10
    assert any("n − 1" in check["cause"] for check in results["layer_norm"]["checks"])
    assert not report["warnings"]


def fields(value, path="report"):
    """Each place in a JSON value, with its type."""
    found = {(path, "number" if type(value) in (int, float) else type(value).__name__)}
    if isinstance(value, dict):
        found.update(*(fields(each, f"{path}.{name}") for name, each in value.items()))
    if isinstance(value, list):
        found.update(*(fields(each, f"{path}[]") for each in value))
    return found


@pytest.fixture
def workbook(tmp_path):
    return unpack(stored_course(tmp_path) / "hw1-student.zip", tmp_path / "workbook")


@pytest.fixture
def answered(workbook):
    for answer in ANSWERS.values():
        [stub] = workbook.glob(f"exercises/*/{answer.name}")
        shutil.copy(answer, stub)
    return workbook


def test_the_installed_command_grades_the_assignment_in_the_unpacked_zip(answered):
    autograder("grade", "--json", "report.json", cwd=answered, exits=1)
    assert_the_answers_are_graded(json.loads((answered / "report.json").read_text("utf-8")))


def test_the_zip_is_handed_in_whole_with_its_own_grader(answered, tmp_path):
    whole = shutil.make_archive(tmp_path / "whole", "zip", answered)
    assert_the_answers_are_graded(grade(whole, HW1).to_dict())


def test_the_released_notebook_runs_and_grades_with_answers_typed_in(workbook, tmp_path):
    notebook = nbformat.read(workbook / "hw1.ipynb", as_version=4)
    for cell in notebook.cells:
        heading = cell.source.partition("\n")[0]
        if answer := ANSWERS.get(heading.removeprefix("# exercise: ")):
            cell.source = f"{heading}\n{answer.read_text('utf-8')}"

    # Away from the zip's grader, the cells call the installed one.
    NotebookClient(
        notebook, allow_errors=True, resources={"metadata": {"path": tmp_path}}
    ).execute()
    shown = {
        cell.metadata.nbgrader.grade_id: json.dumps(cell.outputs, ensure_ascii=False)
        for cell in notebook.cells
        if cell.metadata.get("nbgrader", {}).get("grade")
    }
    assert "10/10" in shown["softmax_check"] and "n − 1" in shown["layer_norm_check"]

    nbformat.write(notebook, tmp_path / "hw1.ipynb")
    assert_the_answers_are_graded(grade(tmp_path / "hw1.ipynb", HW1).to_dict())


def test_the_notebook_that_submit_made_earns_full_marks():
    report = grade(STORED / "submitted.ipynb", HW1).to_dict()
    assert {each["id"]: each["score"] for each in report["exercises"]} == dict.fromkeys(HW1, 10)


def test_a_new_report_has_every_field_of_the_stored_one(tmp_path):
    for answer in ("right/softmax", "late/scaled_attention", "late/attention_head"):
        shutil.copy(STORED / f"answers/{answer}.py", tmp_path)
    shutil.copy(STORED / "answers/wrong/layer_norm.py", tmp_path)
    (tmp_path / "broken.ipynb").write_text("{")

    old = json.loads((STORED / "report.json").read_text("utf-8"))
    new = json.loads(json.dumps(grade(tmp_path, HW1).to_dict()))
    assert new["format"] == old["format"] == 1
    paths = {path for path, _ in fields(old)}
    assert {(path, kind) for path, kind in fields(new) if path in paths} == fields(old)
