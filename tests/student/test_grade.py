import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from autograder.assignment import FILE, Assignment


def test_untouched_stubs_fit_one_screen_that_ends_with_the_file_to_open(student):
    code, output = student.run("grade")
    lines = output.splitlines()
    assert code == 0 and len(lines) < 24 and max(map(len, lines)) <= 80
    assert lines[-1] == "Next: open exercises/tensors/linear_projection.py"
    assert student.run("grade", "--strict")[0] == 1


@pytest.mark.parametrize("command", ["grade", "hint", "reset softmax", "--help"])
def test_no_command_imports_torch_and_only_grade_starts_a_judge(student, command):
    program = (
        "import atexit, sys; from autograder import cli, judge;"
        "atexit.register(lambda: print({'torch', 'pytest'} & {*sys.modules}, not judge._process));"
        "cli.main()"
    )
    output = subprocess.check_output([sys.executable, "-c", program, *command.split()], text=True)
    assert output.endswith(f"set() {command != 'grade'}\n")


def test_a_failure_is_explained_and_is_what_to_open_next(student):
    student.solve("causal_mask")
    student.get_layer_norm_wrong()
    code, output = student.run("grade", "core", "--json", "out/report.json")
    assert code == 1
    assert "✓ causal_mask  10/10" in output and "✗ layer_norm" in output
    assert max(map(len, output.splitlines())) <= 80
    assert output.endswith("hint layer_norm\nNext: open exercises/transformer/layer_norm.py\n")
    report = json.loads(Path("out/report.json").read_text())
    assert report["max_score"] == 70 and 10 < report["score"] < 20


def test_a_failure_shows_what_the_answer_printed(student):
    student.solve("layer_norm", "return self.gamma", "print('[b]so', 'far'); return 2 * self.gamma")
    assert "[b]so far" in student.run("grade", "layer_norm")[1]


def test_a_pass_points_on_to_the_next_stub_and_at_last_to_submit(student):
    Path(FILE).write_text(Assignment("hw", ["causal_mask", "weight_tying"]).to_text())
    student.solve("causal_mask")
    assert student.run("grade", "causal_mask")[1].endswith("weight_tying.py\n")
    student.solve("weight_tying")
    code, output = student.run("grade", "--strict")
    assert code == 0 and "Score 20/20" in output and output.endswith("autograder submit\n")


def test_the_file_to_open_is_a_path_from_the_current_folder(student):
    os.chdir("exercises/attention")
    assert os.path.isfile(student.run("grade")[1].rpartition("Next: open ")[2].strip())


def test_missing_files_take_one_line(student):
    for id in ("rope", "alibi"):
        student.file(id).unlink()
    code, output = student.run("grade", "rope", "alibi")
    assert code == 1 and output.startswith("✗ missing: rope, alibi.") and output.count("✗") == 1
    assert output.endswith("Next: autograder reset rope\n")


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ("layernorm", "Did you mean layer_norm?"),
        ("--submission nowhere", "no folder or file"),
        ("--json exercises", "Cannot write exercises"),
        ("core --debug", "Name one exercise"),
    ],
)
def test_a_bad_call_exits_with_2_and_says_why(student, arguments, error):
    code, output = student.run("grade", *arguments.split())
    assert code == 2 and error in output


def test_outside_a_workbook_the_error_says_how_to_get_one(student):
    os.chdir("..")
    code, output = student.run("grade")
    assert code == 2 and "autograder init DIR" in " ".join(output.split())


def test_debug_opens_a_debugger_inside_the_answer(student):
    student.get_layer_norm_wrong()
    command = [sys.executable, "-m", "autograder", "grade", "layer_norm", "--debug"]
    session = subprocess.run(command, input="where\nquit\n", capture_output=True, text=True)
    assert "(Pdb)" in session.stdout and "exercises/transformer/layer_norm.py(" in session.stdout


def test_a_failure_with_no_named_cause_points_to_a_trace(student):
    assert "is not started" in student.run("grade", "layer_norm", "--trace")[1]
    student.get_layer_norm_wrong()
    assert "--trace" not in student.run("grade", "layer_norm")[1]
    student.solve("layer_norm", "centred.square()", "2 * centred.square()")
    assert "grade layer_norm --trace\n" in student.run("grade", "layer_norm")[1]
    code, output = student.run("grade", "layer_norm", "--trace")
    assert code == 1 and "→ centred: float32 (1, 2)  [[-2., 2.]]" in output
    student.solve("layer_norm")
    code, output = student.run("grade", "layer_norm", "--trace")
    assert code == 0 and "passes every check" in output


def test_a_chapter_covers_the_assignment_and_the_optional_files_that_are_there(student):
    Path(FILE).write_text(Assignment("hw", ["causal_mask"]).to_text())
    shutil.rmtree("exercises/attention")
    shutil.rmtree("exercises/positions")
    assert student.run("grade", "attention")[1].startswith("✗ causal_mask")
    for id in ("causal_mask", "merge_heads"):
        student.run("reset", id)
    code, output = student.run("grade", "attention")
    assert code == 0 and "not started: causal_mask, merge_heads\n" in output
    code, output = student.run("grade", "positions")
    assert code == 2 and "nothing from positions" in output
    assert "rope.py is missing" in student.run("grade", "rope")[1]


@pytest.mark.parametrize("command", ["grade", "submit", "lab plots"])
def test_a_notebook_that_cannot_be_read_is_not_left_out_in_silence(student, command):
    student.solve("causal_mask")
    Path("exercises/mine.ipynb").write_text('{"cells": [')
    code, output = student.run(*command.split())
    assert code == 0 and "Warning: exercises/mine.ipynb cannot be read" in output


@pytest.mark.parametrize(
    ("folder", "arguments", "advice"),
    [
        (".", "grade core --debug", "grade one_hot_embedding --debug"),
        (".", "grade positions", "reset ID"),
        ("..", "grade", "init DIR"),
        (".", "init elsewhere", "watch"),
    ],
)
def test_advice_runs_without_the_command_on_the_path(
    student, monkeypatch, folder, arguments, advice
):
    Path(FILE).write_text(Assignment("hw", ["causal_mask", "layer_norm"]).to_text())
    shutil.rmtree("exercises/positions")
    os.chdir(folder)
    monkeypatch.setenv("PATH", "")
    output = student.run(*arguments.split(), program=".venv/bin/autograder")[1]
    assert f".venv/bin/autograder {advice}" in " ".join(output.replace('"', "").split())
