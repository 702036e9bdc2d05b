import io
import sys

import pytest

from autograder import terminal
from autograder.report import CheckResult, ExerciseResult, Report
from tests.built_in import BOOK


def failed(*causes, **fields):
    checks = [
        CheckResult(f"check {number}", "failed", f"message {number}", cause=cause)
        for number, cause in enumerate(causes)
    ]
    return ExerciseResult("layer_norm", "failed", 10 / 3, checks=checks, path="a.py", **fields)


def test_each_cause_is_explained_once_and_only_the_first_three():
    assert terminal.format_exercise(failed(*"aabcad")).splitlines() == [
        "✗ layer_norm  3.33/10   a.py",
        "  check 0",
        "    message 0",
        "  2 more checks fail for the same reason.",
        "  check 2",
        "    message 2",
        "  check 3",
        "    message 3",
        "  Also fails: check 5",
    ]


def test_a_blocked_exercise_points_to_the_earlier_one_instead_of_failing_again():
    text = terminal.format_exercise(failed("a", blocked_by=["softmax", "rope"]))
    assert "Fix softmax and rope first: this answer builds on them." in text
    assert "may rise or fall" in text and "check 0" not in text
    assert "builds on it." in terminal.format_exercise(failed("a", blocked_by=["rope"]))


def test_a_run_with_a_solution_in_it_shows_verdicts_only():
    text = terminal.format_exercise(failed("a", blocked_by=["rope"], replaced=["rope"]))
    assert "solution in place of your rope" in text and "check 0" in text and "message" not in text


def test_sentences_wrap_at_80_columns_and_columns_stay_aligned():
    result = failed("a")
    result.checks[0].message = "got       [1,  2]\n" + "A long sentence. " * 12
    lines = terminal.format_exercise(result).splitlines()
    assert "    got       [1,  2]" in lines
    assert len(lines) == 6 and max(map(len, lines)) <= 80


def test_a_reason_to_skip_is_given_once_a_run():
    skipped = [CheckResult("On CUDA", "skipped", "No CUDA device.")]
    results = [ExerciseResult(id, "passed", 10, checks=skipped) for id in ("rope", "alibi")]
    assert (
        terminal.format_report(Report(results), BOOK).count("2 checks skipped: No CUDA device.")
        == 1
    )


def test_students_text_cannot_drive_the_terminal(capsys):
    terminal.show("[red]a[/] :smile: \x1b[2J\r\u202e")
    assert capsys.readouterr().out == "[red]a[/] :smile: \\x1b[2J\\r\\u202e\n"


@pytest.mark.parametrize(
    ("encoding", "shown"), [("ascii", "+ x n - 1 Zoe ?"), ("cp1252", "+ x n - 1 Zoë ?")]
)
def test_a_console_gets_only_what_it_can_print(monkeypatch, encoding, shown):
    console = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", console)
    terminal.show("✓ ✗ n − 1 Zoë 字")
    assert console.buffer.getvalue().decode(encoding).strip() == shown


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_no_color_is_respected(monkeypatch, capsys, no_color, coloured):
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": no_color}.items():
        monkeypatch.setenv(name, value)
    terminal.show("✓ rope")
    assert ("\x1b[32m" in capsys.readouterr().out) == coloured


def test_an_edited_answer_that_is_not_started_says_why_under_its_name():
    note = CheckResult("The answer is written", "skipped", "Line 9 still raises.", "started")
    edited = ExerciseResult("rope", "not_started", checks=[note], path="rope.py")
    report = terminal.format_report(Report([edited, ExerciseResult("alibi", "not_started")]), BOOK)
    assert report.splitlines()[:4] == [
        "· rope  not started   rope.py",
        "  Line 9 still raises.",
        "· positions, not started: alibi",
        "",
    ]


@pytest.mark.parametrize(
    ("found", "started_as", "spelled"),
    [
        ("/bin/autograder", ".venv/bin/autograder", "autograder"),
        (None, ".venv/bin/autograder", ".venv/bin/autograder"),
        (None, "my work/autograder", '"my work/autograder"'),
        (None, "autograder/__main__.py", "python3 -m autograder"),
        (None, "-c", "python3 -m autograder"),
    ],
)
def test_advice_spells_a_command_that_runs(monkeypatch, found, started_as, spelled):
    monkeypatch.setattr("shutil.which", lambda _: found)
    monkeypatch.setattr(sys, "argv", [started_as, "grade"])
    monkeypatch.setattr(sys, "executable", "python3")
    assert terminal.command() == spelled
