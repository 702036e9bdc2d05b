"""`autograder hint`"""

import os
from typing import Annotated

import typer

from autograder import terminal
from autograder.assignment import find_book
from autograder.book import Exercise
from autograder.student import workbook
from autograder.student.progress import Progress
from autograder.submission import read_submission


def hint(
    id: Annotated[
        str | None, typer.Argument(help="An exercise.", show_default="the one you are on")
    ] = None,
) -> None:
    """Show a hint. Each call adds one, from a nudge to a plan."""
    progress = Progress.load()
    exercise = workbook.exercise_called(id) if id else _current(progress)
    total = len(exercise.hints)
    seen = min(progress.hints_seen.get(exercise.id, 0) + 1, total)
    progress.hints_seen[exercise.id] = seen
    progress.save()
    lines = [f"{exercise.id}: {exercise.title}"]
    for number, text in enumerate(exercise.hints[:seen], start=1):
        lines += ["", f"Hint {number} of {total}", terminal.wrap(text.strip(), 2)]
    if seen < total:
        lines += ["", f"For another: {terminal.command()} hint {exercise.id}"]
    else:
        end = "That is every hint" if total else "It has no hints"
        lines += ["", f"{end}. The lesson is exercises/{exercise.chapter}/README.md"]
    terminal.show("\n".join(lines))


def _current(progress: Progress) -> Exercise:
    """The answer edited since the last grading, or else the one that it pointed to."""
    book = find_book()
    work, exercises = read_submission(book, workbook.answers_folder()), workbook.selected(book)
    times = {}
    for exercise in exercises:
        if work.is_started(exercise.id) and os.path.isfile(path := work.answers[exercise.id].path):
            times[os.path.getmtime(path)] = exercise
    if progress.current in book:
        times[progress.graded_at] = book[progress.current]
    return times[max(times)] if times else exercises[0]
