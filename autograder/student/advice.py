"""What to do next, after a grading."""

import subprocess
from pathlib import Path

from autograder.assignment import find_assignment
from autograder.report import ExerciseResult, Report
from autograder.student import workbook
from autograder.submission import Submission
from autograder.terminal import command


def next_exercise(report: Report, work: Submission, focus: str = "") -> str | None:
    """The focus if it fails, or else the first failure, or else the first one not started."""
    found = {*work.answers, *work.problems}

    def precedence(result: ExerciseResult) -> tuple[bool, ...]:
        return result.id == focus, result.id in found, bool(result.failures)

    if unfinished := [result for result in report.exercises if result.status != "passed"]:
        first = max(unfinished, key=precedence)
        if first.id in found or not work.partial:
            return first.blocked_by[0] if first.blocked_by else first.id
    for exercise in workbook.selected(work.book):
        if exercise.id in work.answers and not work.is_started(exercise.id):
            return exercise.id
    return None


def next_step(report: Report, work: Submission, id: str | None, path: Path | None = None) -> str:
    """The report's last lines, given the exercise to turn to, and any `--submission`."""
    if id is None:
        passed = {result.id for result in report.exercises if result.status == "passed"}
        done = all(exercise.id in passed for exercise in workbook.covered(work))
        if unanswered := [each.id for each in report.questions if done and not each.answered]:
            return f"Every exercise passes.\nNext: answer questions/{unanswered[0]}.md"
        return f"Everything passes. To hand it in: {command()} submit" if done else "Nothing fails."
    if id in find_assignment().provided:
        return f"Next: put the provided {id} back, with: {command()} reset {id}"
    if id in work.problems:
        return f"Next: sort out the file for {id}"
    if id not in work.answers:
        return f"Next: {command()} reset {id}"
    stuck = f"Stuck? {command()} hint {id}\n" if work.is_started(id) and work.book[id].hints else ""
    if any(result.id == id and _is_unexplained(result) for result in report.exercises):
        call = ["grade", id, "--trace", *(["--submission", str(path)] if path else [])]
        stuck = (
            f"To see what each line computed: {command()} {subprocess.list2cmdline(call)}\n{stuck}"
        )
    return f"{stuck}Next: open {work.answers[id].path}"


def _is_unexplained(result: ExerciseResult) -> bool:
    """A check that waits on another repeats that one's cause, as not named."""
    if result.mistakes or result.is_withheld:
        return result.other_cost > 0
    named = {check.cause for check in result.failures if check.named}
    return bool(result.timed_out) or any(check.cause not in named for check in result.failures)
