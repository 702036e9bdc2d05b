"""`autograder explain`: one answer is judged again, with nothing held back. No mark changes."""

import difflib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from autograder.errors import WorkbookError
from autograder.grading import grade_submission
from autograder.instructor.batch.jobs import here
from autograder.instructor.course_folder.assignment import Released
from autograder.instructor.course_folder.config import layout_of, open_course
from autograder.instructor.course_folder.gradebook import Ledger, open_gradebook
from autograder.instructor.course_folder.migration import ready
from autograder.instructor.course_folder.record import Attempt, Record
from autograder.instructor.course_folder.results import Result
from autograder.instructor.course_folder.verdicts import Verdicts
from autograder.instructor.reports import appeal
from autograder.report import ExerciseResult
from autograder.terminal import wrap


def explain(student: str, id: str, folder: Path, name: str | None, *, confined: bool) -> str:
    course = open_course(folder)
    released = Released.load(layout_of(course), name)
    if id not in released.points:
        raise WorkbookError(
            f"{released.name} has no exercise {id!r}. It has: {', '.join(released.points)}."
        )
    with released.lock(), open_gradebook(course) as gradebook:
        released = ready(released)
        ledger = Ledger(gradebook, released, course.config)
        standing = ledger.standing(_known(student, ledger.names()))
        result = Result.load(released, student)
    if not (standing.marks and standing.has_mark):
        state = "handed in nothing" if standing.status == "absent" else "is not graded yet"
        raise WorkbookError(
            f"{standing.label} {state} for {released.name}, so there is no mark to explain. "
            f"{standing.reason or 'If there is new work, run: autograder grade-class'}"
        )
    blocks = [appeal.heading(released, standing, id)]
    if stored := result.by_exercise.get(id):
        if confined:
            here().require_confinement([released.layout.root], "add --unconfined.")
        blocks += _judged_again(released, result, stored, confined)
    return "\n\n".join([*blocks, appeal.recorded(released, standing, result, id)])


def _known(student: str, names: dict[str, str]) -> str:
    if student in names:
        return student
    near = [id for id, name in names.items() if student.casefold() in f"{id} {name}".casefold()]
    near = near[:5] or difflib.get_close_matches(student, names, 3)
    listed = ", ".join(f"{id} ({names[id]})" if names[id] else id for id in near)
    advice = f"The nearest: {listed}." if near else "Give an id from the CSV of grades."
    raise WorkbookError(f"The gradebook has no student {student!r}. {advice}")


def _judged_again(
    released: Released, result: Result, stored: ExerciseResult, confined: bool
) -> Iterator[str]:
    verdicts = Verdicts(released, released.checks_hash())
    attempt = _attempt_behind(result, verdicts)
    work = released.to_run(attempt.read(released))
    private = replace(released.private(), workings=True)
    exercises, packages = [released.book[stored.id]], released.terms.packages
    report = grade_submission(
        work, exercises, private=private, confined=confined, packages=packages
    )
    [found] = released.marked(report).exercises
    if _gist(found) != _gist(stored):
        yield wrap(
            f"Warning: this run differs from the stored verdict, on which the mark rests. That "
            f"one {_gist(stored)}, and this one {_gist(found)}. The release, its prices, the time "
            "limit or torch may have changed since, or the answer may not do the same on each "
            "run. To store a new verdict: "
            f"autograder grade-class --name {released.name} --student {result.id}"
        )
    yield from appeal.failures(found)
    yield appeal.addition(found)


def _attempt_behind(result: Result, verdicts: Verdicts) -> Attempt:
    """By its verdict's key; or by its answers, if the checks have been frozen anew since."""
    released, record = verdicts.released, Record.load(verdicts.released)
    attempts = [each for each in reversed(record.attempts + record.set_aside) if each.work]
    for attempt in attempts:
        if verdicts.key(attempt) == result.key:
            return attempt
    for attempt in attempts:
        if record.students.get(attempt.key) == result.id:
            answers = attempt.read(released).answers
            if result.answers == {
                id: answers[id].text for id in answers if id in released.selection
            }:
                return attempt
    raise WorkbookError(
        f"The marks are older than the release. Run: autograder grade-class --name {released.name}"
    )


def _gist(verdict: ExerciseResult) -> str:
    clauses = ", ".join(sorted({each.clause for each in verdict.failures})) or "nothing"
    mistakes = ", ".join(sorted(each.id for each in verdict.mistakes))
    return f"gives {verdict.score:g}{f' for {mistakes}' if mistakes else ''} and fails {clauses}"
